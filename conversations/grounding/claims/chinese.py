"""The mood of a Chinese verb, from the markers on either side of it."""

import re

from conversations.grounding.claims.mood import Mood, Use, is_conditional
from conversations.grounding.claims.vocabulary import STATES
from conversations.grounding.wording import any_of, cue, split_list

# What may stand between a marker and its verb: 已[为您成功]退款, 已[于1月5日]签收.
_ADVERBS = (
    '(?:[为帮给替]?[您你]|[ "“「]|'
    + any_of(
        "经, 成功, 全额, 全部, 部分, 原路, 正式, 顺利, 被, 都, 也, 均, 直接, 重新, 优先, 同步",
        "进行, 尽快, 本人, 审核, 破例, 特别, 紧急, 自动, 正常, 安全, 第一时间, 额外, 免费, 立即",
        "确认",
    )
    + ")*+"
)
_BETWEEN = rf"{_ADVERBS}(?:[于在由将把按从向随跟和与通][^已未]{{1,40}}|[¥$]?[\d.,]{{1,16}} ?元?)?\Z"
_DONE = re.compile(rf"(?:已|刚刚?)(?:[^已未将会]{{1,20}}并且?)?{_BETWEEN}")
_BEGUN = re.compile(rf"已经?(?:在|开始){_ADVERBS}\Z")
_DENIED = re.compile(rf"(?:未|没有?){_ADVERBS}\Z")
_UNDERWAY = re.compile(
    rf"(?:正在?|马上|这就|即将|我们?(?:[来先会将]|现在就?|立[即刻]|稍后)"
    rf"|(?:我|这边|现在就?|立[即刻]|稍后)(?=[帮为给])){_BETWEEN}"
)
_EXPECTED = re.compile(rf"(?:将|会|预计){_BETWEEN}")
_JOINED = re.compile(rf"[^已未]{{0,12}}(?:并且?|且|、){_ADVERBS}\Z")
_BY_THE_BUYER = re.compile(r"(?<![为帮给替])[您你]已经?\Z")
_ON_A_DATE = re.compile(r"(?:\d ?[日号]|\d:\d\d|[昨前今]天|-\d\d)(?:[上下]午| |就|由.{1,8})?\Z")
_MODAL = re.compile(
    r"可|能|需|(?<!不)要(?!求)|想|(?<!申)请(?![求稍放])|建议|希望|支持|应|须|不(?![好用要])"
)

_DONE_AFTER = re.compile(r"[^了]{0,14}(?<![不为])了(?!解)|成功|完成|完毕|好?啦")
_DONE_CLOSE_AFTER = re.compile(
    r"(?:[给到至过好掉][^了]{0,12}|[^了]{0,2}|[¥$]?[\d.,]{1,16}元?)(?<![不为])了(?!解)|成功|完成|完毕|好?啦"
)
_UNREAL_AFTER = re.compile(
    r"(?:成功|完成|完毕|通过)?(?:[之以]?[后前](?!台)|时(?!间)|之日|日起|起|即|才|的(?![。.!]|$)|不了|条件)"
    r"|.*(?:的话|(?<![售稍随])后|(?<![小及暂同])时)$|.{0,8}的(?:订单|商品)."
)
_NOUN_AFTER = re.compile("订单|商品|状态下")
_STATES = frozenset(split_list(STATES))

# These are nouns as often as verbs: 退款 in 已提交退款申请.
_NOUNS = frozenset(
    split_list("退款, 申请, 取消, 修改, 变更, 补发, 支付, 付款, 发货, 通知, 联系, 反馈")
)
_NOUN_MARK_BEFORE = cue("的, 笔, 该, 次, 退款, 退货, 售后")
_NOUN_MARK_AFTER = re.compile(
    r"(?:订单|地址)?的?(?:申请|请求)|金额|流程|政策|规则|方式|进度|状态|记录|原因|单|渠道|账户|需求"
    r"|地址[已是为:]|已|将|会|正在|提交"
)
_OTHER_WORDS = re.compile(
    r"退[货换出]|待?支付[宝渠平机]|转运|转账|通过(?![了。.!, 啦]|审[核批]|$)"
    r"|运输途?中(?:[被受出发造丢磕]|破损|损坏)"
)


def is_chinese_verb(text: str, start: int, end: int) -> bool:
    if _OTHER_WORDS.match(text, start):
        return False
    if text[start:end] not in _NOUNS:
        return True
    marks = _NOUN_MARK_BEFORE.finditer(text, max(start - 2, 0), start)
    return not any(mark.end() == start for mark in marks) and not _NOUN_MARK_AFTER.match(text, end)


def chinese_mood(use: Use) -> Mood | None:
    lead, after = use.lead, use.after
    if _UNREAL_AFTER.match(after):
        return None
    if _NOUN_AFTER.match(after) and lead.lstrip("-• ") in ("已", "未", ""):
        # 已发货订单 is "orders that have shipped", but 已取消订单 is mostly "I have cancelled it".
        return "done" if use.word == "取消" and "已" in lead and not _MODAL.search(after) else None
    if _DENIED.search(lead):
        return "denied"
    if _BEGUN.search(lead) and use.word.startswith(("退", "打")):
        return "underway"
    if _DONE.search(lead):
        return None if _BY_THE_BUYER.search(lead) and use.word != "收到" else "done"
    if use.earlier and _JOINED.match(lead):
        return use.earlier
    if _MODAL.search(use.before):
        return None
    if use.word not in _STATES:
        if _UNDERWAY.search(lead):
            return None if _MODAL.match(after) else "underway"
        if _EXPECTED.search(lead):
            return "expected"
    # 退款让您久等了 has its 了 on another verb.
    done_after = _DONE_CLOSE_AFTER if use.word in _NOUNS else _DONE_AFTER
    stated = use.word in _STATES or done_after.match(after) or _ON_A_DATE.search(lead)
    return "done" if stated and not is_conditional(use.sentence, use.start) else None
