"""The reply being put together, and the handlers' way to the tools.

A handler is plain code that is run from its start at every step. Asking for a result that is not
there yet raises `Needs`, the agent makes the call, and the next run gets past that point.
"""

from collections.abc import Sequence
from operator import itemgetter

from conversations.engines.base import Observation, Situation
from conversations.focus import Detail, Request
from conversations.intents import Topic
from conversations.replies import phrases, say
from tools.facts import Facts
from tools.results import ToolCall, ToolResult

# A second passage is given when it fits nearly as well as the best.
CLOSE_SECOND = 0.95
# How well a passage must fit if nobody asked for it, and if the message seems to be off topic.
UNASKED_FROM, OFF_TOPIC_FROM = 0.4, 0.5


class Needs(Exception):
    def __init__(self, calls: Sequence[ToolCall]) -> None:
        self.calls = tuple(calls)


class Refused(Exception):
    def __init__(self, seen: Observation) -> None:
        self.result = seen.result
        self.order_id = str((seen.call.arguments or {}).get("order_id", ""))


class Draft:
    def __init__(self, situation: Situation) -> None:
        self.situation, self.reading = situation, situation.reading
        self.shop, self.language = situation.ctx.shop, situation.language
        self.paragraphs: list[str] = []
        # Said only if the next call does come to a proposal.
        self.preface: list[str] = []
        self.subject = situation.focus.subject
        self.asked: Detail | None = None
        self.offer: Request | None = None
        self.buttons: dict[str, Request] = {}
        self.listed: list[str] = []
        self.unsure = self.failed = self.wants_person = False

    def results(self, calls: Sequence[ToolCall]) -> list[Observation]:
        seen = [self.situation.observed(call) for call in calls]
        if None in seen:
            raise Needs([call for call, its in zip(calls, seen, strict=True) if not its])
        return list(filter(None, seen))

    def result(self, call: ToolCall) -> ToolResult:
        return self.results([call])[0].result

    def facts(self, call: ToolCall) -> Facts:
        [seen] = self.results([call])
        if not seen.result.ok:
            raise Refused(seen)
        return seen.result.data

    def call(self, tool: str, /, **arguments: object) -> Facts:
        return self.facts(ToolCall.of(tool, **arguments))

    def done(self, fact: str) -> list[Facts]:
        """The results that hold this fact, whichever engine made the call."""
        return [
            seen.result.data for seen in self.situation.observations if fact in seen.result.data
        ]

    def word(self, name: str, /, **facts: object) -> str:
        return say(name, self.language, **facts)

    def say(self, name: str, /, **facts: object) -> None:
        self.add(self.word(name, **facts))

    def add(self, paragraph: str) -> None:
        if paragraph and paragraph not in self.paragraphs:
            self.paragraphs.append(paragraph)

    def cite(self, call: ToolCall, *, least: float = 0) -> bool:
        """Give what a policy search finds, if its score is at `least` this."""
        hits = self.result(call).data.get("passages", [])
        if not hits or hits[0]["score"] < least:
            return False
        best = hits[0]
        place = itemgetter("document", "heading")
        section = [hit for hit in hits if place(hit) == place(best)]
        if any(hit["text"].endswith((":", "：")) for hit in section):
            # A list is of no use without the line that leads into it, nor that without the list.
            given = sorted(section, key=lambda hit: int(hit["id"].rpartition("#")[2]))
        else:
            given = [hit for hit in hits[:2] if hit["score"] >= best["score"] * CLOSE_SECOND]
        for hit in self.situation.applicable({"passages": given})["passages"]:
            self.add(phrases.passage(hit, self.language))
        return True

    def ask_for(self, detail: Detail, request: Request) -> None:
        self.subject, self.asked = request, detail

    def button(self, request: Request) -> None:
        topic = Topic.REFUND if request.topic == Topic.REFUND_QUOTE else request.topic
        self.buttons[self.word(f"{topic}_button")] = request

    def propose_next(self, request: Request) -> None:
        """Offer a request, which a "yes" or its button accepts."""
        self.offer = request
        self.button(request)
