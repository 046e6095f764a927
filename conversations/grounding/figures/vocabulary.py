"""The words in which figures are written. Lists are comma-separated and in lower case."""

from conversations.grounding.wording import by_phrase

# The currencies that a sign or a word may stand for.
CURRENCIES = by_phrase(
    {
        "CNY JPY": "¥",
        "CNY": "cny, rmb, yuan, cn¥, 人民币",
        "CNY TWD HKD": "元, 圆, 块, 块钱",
        "USD CAD AUD NZD SGD HKD TWD MXN": "$, dollar, dollars, bucks",
        "USD": "usd, us$, us dollars, 美元, 美金",
        "EUR": "€, eur, euro, euros, 欧元",
        "GBP": "£, gbp, pounds, 英镑",
        "JPY": "jpy, yen, 日元",
        "HKD": "hkd, hk$, 港元, 港币",
        "CAD": "cad",
        "AUD": "aud",
        "SGD": "sgd",
    }
)

MONTHS = by_phrase(
    {
        1: "jan, january",
        2: "feb, february",
        3: "mar, march",
        4: "apr, april",
        5: "may",
        6: "jun, june",
        7: "jul, july",
        8: "aug, august",
        9: "sep, sept, september",
        10: "oct, october",
        11: "nov, november",
        12: "dec, december",
    }
)

DAY = 24 * 60
UNIT_MINUTES = by_phrase(
    {
        1: "minute, minutes, min, mins, 分钟",
        60: "hour, hours, hr, hrs, h, 小时",
        DAY: "day, days, 天, 自然日, 工作日, business day, business days, business-day,"
        " working day, working days, working-day, workday, workdays, work days",
        7 * DAY: "week, weeks, 周, 星期, 礼拜",
        30 * DAY: "month, months, 月",
        360 * DAY: "year, years, 年",
    }
)

# Days from today.
RELATIVE_DAYS = by_phrase(
    {
        -2: "day before yesterday, 前天",
        -1: "yesterday, last night, 昨天, 昨日, 昨晚",
        0: "today, tonight, this morning, this afternoon, this evening, 今天, 今日, 今晚, 今早",
        1: "tomorrow, 明天, 明日, 明早, 明晚",
        2: "day after tomorrow, 后天",
        3: "大后天",
    }
)
WEEKDAYS = by_phrase(
    {
        0: "monday, 周一, 星期一, 礼拜一",
        1: "tuesday, 周二, 星期二, 礼拜二",
        2: "wednesday, 周三, 星期三, 礼拜三",
        3: "thursday, 周四, 星期四, 礼拜四",
        4: "friday, 周五, 星期五, 礼拜五",
        5: "saturday, 周六, 星期六, 礼拜六",
        6: "sunday, 周日, 周天, 星期日, 星期天, 礼拜天",
    }
)

CARRIERS = by_phrase(
    {
        "SF": "sf, sf express, shunfeng, 顺丰",
        "ZTO": "zto, zhongtong, 中通快递, 中通",
        "YTO": "yto, yuantong, 圆通",
        "STO": "sto, shentong, 申通",
        "Yunda": "yunda, 韵达",
        "JD": "jd, jdl, jd logistics, 京东物流, 京东快递",
        "J&T": "j&t, 极兔",
        "Deppon": "deppon, 德邦",
        "EMS": "ems, china post, 邮政",
        "UPS": "ups",
        "USPS": "usps",
        "FedEx": "fedex, 联邦快递",
        "DHL": "dhl",
        "DPD": "dpd",
        "Royal Mail": "royal mail",
    }
)
