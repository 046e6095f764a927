"""What a message's grammar and details say of its request, which the classifier cannot see."""

import re

from conversations.focus import Request
from conversations.intents import Topic, classify
from conversations.understanding.stance import has_misgivings
from conversations.understanding.terms import Term, Terms, read_terms

QUESTION = re.compile(
    r"[?？吗么呢]|能不能|可不可以|^(?:can|could|do|does|is|will)\b", re.IGNORECASE
)
SUPPOSITION = re.compile(
    r"\bif (?:i|we) cancel|(?:如果|要是)我?取消|取消.{0,12}的话", re.IGNORECASE
)
DOUBLE_CHARGE = re.compile(
    r"\b(?:charged|billed|debited|paid|(?:took|taken)(?: \w+)? (?:money|payment))"
    r"(?: [\w#-]+){0,4} (?:twice|two times)\b"
    r"|\b(?:double|duplicated?|(?<!in )(?<!into )two)[ -](?:charge|bill|payment|debit)"
    r"|重复(?:扣|付|支付|收费)|(?:扣|付)[款费钱]?了?我?[两2二][次遍笔回]",
    re.IGNORECASE,
)
PAST_QUESTION = ("did", "has", "have", "was", "were")
LAST_CLAUSES = 3


def is_borne_out(request: Request) -> bool:
    """Whether a guess that the classifier is unsure of comes with all that its request needs."""
    if not request.order_ids:
        return False
    if request.topic == Topic.CHANGE_ADDRESS:
        return bool(request.address)
    terms = read_terms(request.words)
    if request.topic != Topic.REFUND or has_misgivings(request.words):
        return False
    asked_for = any(map(terms.affirms, ("refund", "return", "exchange"))) or _sends_back(terms)
    return (asked_for or reports_a_fault(terms)) and not terms.has("progress", "when", "how")


def reports_a_fault(terms: Terms) -> bool:
    """True of "two came chipped", and false of "is it easily broken?" and "tracking is broken"."""
    faulty = any(map(terms.affirms, ("quality", "wrong_item", "short")))
    return faulty and not is_question(terms) and not terms.has("tracking", "late", "address")


def reports_a_double_charge(terms: Terms) -> bool:
    """No return of goods puts that right. With two orders, though, one can be cancelled."""
    return bool(DOUBLE_CHARGE.search(terms.text)) and not terms.has("stop")


def asks_how_refunds_are_paid(terms: Terms) -> bool:
    """True of "where does the money go once you refund it?", and false of "where is my refund?"."""
    if terms.has("figure", "mine", "negation", "late"):
        return False
    if terms.has("paid_to"):
        return terms.has("in_general") or "了" not in terms.text
    return terms.has("when") and terms.has("in_general") and _speaks_of_money(terms)


def refund_topic(terms: Terms) -> Topic:
    """Asking whether a refund was made, or how much it would be, is not asking for one."""
    mentions = [
        _is_past(terms, clause, place)
        for clause in terms.clauses()
        for place, term in enumerate(clause)
        if term.is_a("refund", "return")
    ]
    if mentions and all(mentions):
        return Topic.REFUND_STATUS
    return Topic.REFUND_QUOTE if terms.has("how_much") else Topic.REFUND


def wonders_about_cancelling(terms: Terms) -> bool:
    return bool(SUPPOSITION.search(terms.text)) and (is_question(terms) or terms.has("how"))


def is_question(terms: Terms) -> bool:
    return bool(QUESTION.search(terms.text))


def asks_for_a_person(terms: Terms) -> bool:
    """In an angry message, the anger outweighs the one clause that says what to do."""
    clauses = (terms.written(clause[0], clause[-1]) for clause in terms.clauses()[-LAST_CLAUSES:])
    return any(guess.sure and guess.topic == Topic.HANDOFF for guess in map(classify, clauses))


def _speaks_of_money(terms: Terms) -> bool:
    return any(term.key in ("refund", "moneyback", "退款", "钱", "到账") for term in terms.row)


def _is_past(terms: Terms, clause: list[Term], place: int) -> bool:
    following = "".join(term.key for term in clause[place + 1 : place + 3])
    opening = terms.written(clause[0]).lower()
    asked = opening in PAST_QUESTION and terms.text[clause[-1].end :].lstrip()[:1] in ("?", "？")
    return asked or following.startswith(("过", "了多少"))


def _sends_back(terms: Terms) -> bool:
    """The goods may stand between the two words."""
    return any(
        term.key == "send"
        and not terms.before(index, "filler").is_a("negation")
        and any(later.key == "back" for later in terms.row[index + 1 : index + 5])
        for index, term in enumerate(terms.row)
    )
