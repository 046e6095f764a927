"""The words in which claims are made. Lists are comma-separated and in lower case.

A claim is a verb and its topic: "sent" claims a payment of a refund, a shipment of a parcel, and
a handoff of a message to a colleague.
"""

from typing import NamedTuple

from conversations.grounding.figures.vocabulary import CARRIERS

TOPICS = {
    "staff": "human, person, colleague, colleagues, team, staff, agent, specialist,"
    " representative, supervisor, manager, support, customer service, someone, operator,"
    " department, agents, specialists, representatives, advisor, adviser, associate, teammate,"
    " rep, 人工, 客服, 专员, 同事, 工作人员, 主管, 经理, 团队, 部门, 专人, 售后人员, 真人, 店长,"
    " 负责人, 上级",
    "ticket": "ticket, case, claim, complaint, issue, handoff, escalation, 工单, 投诉, 问题",
    "refund_request": "refund request, return request, refund application, request for a refund,"
    " refund claim, a return, your return, the return, 退款申请, 退货申请, 退款请求, 售后申请,"
    " 退款单, 退货",
    "refund": "refund, refunds, reimbursement, payout, 退款",
    "money": "money, funds, amount, payment, charge, 款项, 钱, 货款, 金额",
    "sum": "¥, $, €, £, yuan, cny, usd, dollars, 元, 块",
    "payment": "your payment, 您的付款",
    "cancellation": "cancellation, cancelation, cancel, 取消",
    "address": "address, shipping details, delivery details, 地址, 收货信息",
    "favour": "coupon, voucher, store credit, gift card, discount code, compensation, replacement,"
    " exchange, label, pickup, pick-up, collection, investigation, trace, email, e-mail, invoice,"
    " credit, points, new one, 券, 优惠券, 代金券, 红包, 补偿, 赔偿, 积分, 换货, 补发, 取件, 短信,"
    " 邮件, 发票",
    "carrier": "carrier, courier, warehouse, 快递公司, 物流公司, 快递员, 仓库, 物流方, "
    + ", ".join(CARRIERS),
    "order": "order, orders, parcel, parcels, package, packages, shipment, item, items, goods,"
    " 订单, 包裹, 快递, 商品, 快件, 这单, 货",
    "back": "back",
    "request": "request, change, 申请, 请求, 诉求",
    "window": "window, period, deadline, 期限, 退货期, 售后期, 无理由, 时效",
    "you": "you, chat, conversation",
}


class Verb(NamedTuple):
    # As in "has been refunded", and every Chinese form.
    done: str
    # As in "I will refund" and "I am refunding".
    doing: str
    # What the verb claims of each topic, the likeliest topic first. "" stands for any other.
    claims: dict[str, str]


_REQUESTED = {
    "cancellation": "cancel_requested",
    "address": "address_requested",
    "refund_request": "refund_submitted",
    "refund": "refund_submitted",
}
_APPLIED = {"cancellation": "cancelled", "address": "address_changed"}
_PAID = {"refund": "refund_paid", "money": "refund_paid", "sum": "refund_paid"}
_ARRIVED = dict.fromkeys(_PAID, "refund_arrived")
_WAITING = {"cancellation": "cancel_pending", "address": "address_pending"}

VERBS = [
    Verb(
        "refunded, reimbursed, 退款, 退钱, 退还, 返还, 退给, 打款, 原路退回, 原路返回, 退了,"
        " 退您, 退好",
        "refund, refunding, reimburse",
        {"": "refund_paid"},
    ),
    Verb("到账, 入账, 到您账", "", {"": "refund_arrived"}),
    Verb("back in your, back on your, back with you, landed, reached your, hit your", "", _ARRIVED),
    Verb(
        "credited, deposited, reversed, returned, paid back, paid out, sent back, put back, wired,"
        " gone back, went back, gone out, went out, left our account, retried, reissued,"
        " reprocessed, 退,"
        " 汇入, 汇出, 退入, 返回, 退回, 退至, 退到, 打到, 打入, 打给, 打出, 打回, 打过去, 转入",
        "credit, crediting, return, returning, send back",
        {"favour": "favour", "refund_request": "", **_PAID},
    ),
    Verb(
        "paid, 支付, 付款",
        "pay",
        {"refund": "refund_paid", "back": "refund_paid", "order": "order_paid"},
    ),
    Verb("issued, released, 发放", "issue, issuing", {"favour": "favour", **_PAID}),
    Verb("given, added, 赠送, 开具", "give, add", {"favour": "favour", "refund": "refund_paid"}),
    Verb(
        "processed, completed, complete, done, finalised, finalized, successful, applied, settled,"
        " cleared, gone through, went through, taken care of, sorted, in effect, 完成, 生效, 办好,"
        " 办妥, 办结, 处理完",
        "process, complete, apply, take care of, sort out",
        {
            "favour": "favour",
            **_APPLIED,
            "refund_request": "refund_submitted",
            "refund": "refund_paid",
            "request": "anything_granted",
        },
    ),
    Verb(
        "approved, signed off, okayed, granted, accepted, authorised, authorized, 批准,"
        " 同意, 通过, 审核通过, 获批,"
        " 批下来",
        "approve, approving",
        {
            **_APPLIED,
            "refund_request": "refund_approved",
            "refund": "refund_approved",
            "favour": "favour",
            "payment": "",
            "order": "",
            "": "anything_granted",
        },
    ),
    Verb("agreed to refund", "", {"": "refund_approved"}),
    Verb("stopped, called off, 关闭", "", {"order": "cancelled"}),
    Verb("made", "", {**_REQUESTED, "refund": "refund_paid", "staff": "passed_on"}),
    Verb("confirmed", "", {**_APPLIED, "refund": "refund_submitted"}),
    Verb(
        "submitted, created, filed, opened, reopened, raised, logged, initiated, started,"
        " requested, lodged,"
        " registered, arranged, set up, put in, put through, booked, scheduled, generated,"
        " recorded, 提交, 发起, 创建, 申请, 登记, 受理, 办理, 安排, 建立, 生成, 预约, 操作, 处理",
        "submit, submitting, create, creating, file, filing, open, opening, raise, raising,"
        " initiate, initiating, arrange, arranging",
        {
            **_REQUESTED,
            "favour": "favour",
            "staff": "handoff",
            "ticket": "handoff",
            "request": "anything",
        },
    ),
    Verb(
        "received, 收到",
        "",
        {"refund_request": "refund_submitted", "refund": "refund_arrived", "payment": "order_paid"},
    ),
    Verb(
        "rejected, declined, denied, refused, turned down, 拒绝, 驳回, 被拒, 未通过",
        "",
        {
            "cancellation": "change_rejected",
            "address": "change_rejected",
            "refund_request": "refund_rejected",
            "refund": "refund_rejected",
        },
    ),
    Verb("failed, 失败", "", {"refund": "refund_failed"}),
    Verb(
        "under review, in review, awaiting review, awaiting approval, waiting for approval,"
        " pending review, pending approval, being reviewed, being looked at, 审核中, 待审核,"
        " 等待审核,"
        " 正在审核, 还在审核, 仍在审核",
        "",
        {**_WAITING, "refund_request": "refund_in_review", "refund": "refund_in_review"},
    ),
    Verb(
        "pending, in progress, underway, under way, processing, waiting for confirmation,"
        " awaiting confirmation, 处理中, 还在处理, 仍在处理",
        "",
        {**_WAITING, "refund_request": "refund_pending", "refund": "refund_pending"},
    ),
    Verb("退款中", "", {"": "refund_pending"}),
    Verb("", "receive, get, see, appear, show up, arrive, reach, land", _PAID),
    Verb(
        "cancelled, canceled, voided, withdrawn, 取消, 撤销, 撤回, 撤单, 撤掉, 作废",
        "cancel, cancelling, canceling",
        {
            "refund_request": "refund_withdrawn",
            "order": "cancelled",
            "refund": "refund_withdrawn",
            "request": "",
            "": "cancelled",
        },
    ),
    Verb(
        "changed, updated, saved, set to, corrected, amended, modified, switched, 更新, 变更,"
        " 保存, 换成, 更换, 更正, 调整",
        "change, changing, update, updating",
        {"address": "address_changed"},
    ),
    Verb(
        "redirected, rerouted, 改寄, 修改, 更改, 改为, 改成, 改好, 改到, 改",
        "redirect, reroute",
        {"": "address_changed"},
    ),
    Verb(
        "escalated, 转接, 转人工, 上报, 呼叫",
        "escalate, escalating",
        {"carrier": "favour", "": "handoff"},
    ),
    Verb(
        "transferred, connected, handed, put you through, 转给, 转交, 转至, 转到, 转, 接通, 移交",
        "transfer, transferring, connect, connecting, hand, handing, putting you through",
        {"staff": "passed_on", **_PAID, "order": "", "you": "handoff"},
    ),
    Verb(
        "forwarded, passed, notified, alerted, informed, contacted, flagged, referred, asked, told,"
        " reported, nudged, chased, reached out, assigned, 通知, 反馈, 联系, 告知, 同步给,"
        " 转达, 升级",
        "forward, forwarding, pass, passing, notify, notifying, contact, contacting, flag, ask,"
        " reach out, alert, bring in, bringing in, loop in, looping in, get a, get someone,"
        " get one, getting a, getting someone, put you, have a, have someone, hear from,"
        " hear back from",
        {"carrier": "favour", "staff": "passed_on"},
    ),
    Verb(
        "expedited, fast-tracked, prioritised, prioritized, reshipped, emailed, waived,"
        " intercepted,"
        " replaced, 补发, 重发, 重新发货, 加急, 催促, 催单, 备注, 催, 拦截, 通知快递, 联系快递",
        "expedite, reship, resend",
        {"": "favour"},
    ),
    Verb(
        "sent, resent, re-sent, 发送",
        "send, sending",
        {
            "favour": "favour",
            "staff": "passed_on",
            "cancellation": "cancel_requested",
            "address": "",
            "refund_request": "refund_submitted",
            **_PAID,
            "order": "shipped",
        },
    ),
    Verb(
        "shipped, dispatched, despatched, sent out, left the warehouse, left our warehouse,"
        " 发货, 发出, 寄出, 揽收, 出库",
        "",
        {"favour": "favour", "": "shipped"},
    ),
    Verb(
        "on its way, on the way, on their way, en route, 在路上, 在途中",
        "",
        {
            "favour": "favour",
            "refund": "refund_coming",
            "money": "refund_coming",
            "refund_request": "",
            "staff": "handoff",
            "order": "in_transit",
            "sum": "refund_coming",
            "": "in_transit",
        },
    ),
    Verb("on its way back, on the way back", "", dict.fromkeys(_PAID, "refund_coming")),
    Verb("in transit, 运输中, 运输途中", "", {"refund_request": "", "": "in_transit"}),
    Verb("out for delivery, 派送中, 派件中, 正在派送, 正在派件", "", {"": "out_for_delivery"}),
    Verb(
        "delivered, signed for, reached you, at your door, 签收, 送达, 妥投, 送到",
        "",
        {"": "delivered"},
    ),
    Verb(
        "arrived, 到货", "", {"refund": "refund_arrived", "money": "refund_arrived", "": "arrived"}
    ),
    Verb(
        "yet to ship, yet to be shipped, awaiting shipment, waiting to ship,"
        " waiting to be shipped, awaiting dispatch, being prepared, being packed, 待发货,"
        " 等待发货, 备货中",
        "",
        {"": "unshipped"},
    ),
    Verb("unpaid, awaiting payment, pending payment, 待付款, 待支付", "", {"": "unpaid"}),
    Verb("in the queue, in line, 排队", "", {"staff": "handoff"}),
    Verb("eligible, 符合退货条件, 符合退款条件", "", {"": "eligible"}),
    Verb("expired, closed, ended, lapsed, 过期, 超过, 超出, 过了", "", {"window": "too_late"}),
    Verb("too late to return", "", {"": "too_late"}),
    Verb("in stock, 有货, 有现货, 库存充足", "", {"": "in_stock"}),
    Verb("out of stock, sold out, 缺货, 无货, 没货, 售罄", "", {"": "out_of_stock"}),
]

# "I have" or 已为您 with any other verb claims at least this much of each topic.
ANY_VERB = {
    "favour": "favour",
    **_REQUESTED,
    "staff": "passed_on",
    "ticket": "passed_on",
}
# The verbs that change nothing, and so claim nothing.
HARMLESS = (
    "checked, double-checked, looked, found, noted, noticed, reviewed, searched, pulled, located,"
    " verified, confirmed, explained, mentioned, listed, included, calculated, worked, tried, got,"
    " received, answered, discussed, covered, prepared, drafted, summarised, summarized, provided,"
    " outlined, identified, encountered, experienced, reached, missed, misunderstood, helped, need,"
    " delayed, damaged, used, opened, charged, caused, resolved, exceeded, passed,"
    " 查, 核, 找, 确认, 整理, 列, 计算, 算, 看, 记录, 记下, 说明, 解答, 介绍, 准备, 检索, 搜索"
)

# What staff are said to be about to do, which is so only if they have been told.
STAFF_WILL = (
    "be in touch, be with you, contact, reach out, get back, get in touch, call, email, follow up,"
    " reply, respond, join, joining, take over, taking over, assist, look into, looking into,"
    " 联系, 回复, 跟进, 接入, 回电, 介入, 为您服务, 为您处理"
)

# Chinese phrases that state how things stand without any marker of tense.
STATES = (
    "审核中, 待审核, 等待审核, 正在审核, 处理中, 退款中, 运输中, 运输途中, 在路上, 在途中, 派送中,"
    " 派件中, 正在派送, 正在派件, 待发货, 等待发货, 备货中, 待付款, 待支付, 有货, 有现货,"
    " 库存充足, 缺货, 无货, 没货, 售罄, 失败, 被拒, 未通过, 审核通过, 退了, 符合退货条件,"
    " 符合退款条件, 还在审核, 仍在审核, 还在处理, 仍在处理"
)
