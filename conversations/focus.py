"""What a conversation is about. It is saved with each turn, and outlasts the recent ones."""

from typing import Literal, Self

from pydantic import BaseModel

from conversations.intents import Topic

REMEMBERED_ORDERS = 5
REMEMBERED_MESSAGES = 4

Detail = Literal["order", "items", "amount", "address", "tracking_number", "product"]


class Request(BaseModel, frozen=True):
    """One thing that the buyer wants, which may take several messages to spell out."""

    topic: Topic
    # The buyer's messages about it, oldest first. A later one overrides an earlier one.
    said: tuple[str, ...] = ()
    order_ids: tuple[str, ...] = ()
    # The orders that fit the buyer's description, when more than one does.
    candidates: tuple[str, ...] = ()
    address: str = ""
    tracking_number: str = ""

    @property
    def words(self) -> str:
        return " / ".join(self.said)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def adding(self, message: str) -> Self:
        first, later = self.said[:1], (*self.said[1:], message)
        return self.but(said=first + later[1 - REMEMBERED_MESSAGES :])


class Focus(BaseModel):
    # The order under discussion comes first.
    order_ids: list[str] = []
    # The orders last listed, by the agent or the buyer, in that order.
    listed: list[str] = []
    # The latest request, and the detail of it that the buyer was asked for.
    subject: Request | None = None
    asked: Detail | None = None
    # What a "yes" would accept, and what each button under the latest reply stands for.
    offer: Request | None = None
    buttons: dict[str, Request] = {}
    # Replies in a row that did not help.
    failures: int = 0

    @property
    def order_id(self) -> str | None:
        return self.order_ids[0] if self.order_ids else None

    def turn_to(self, order_id: str) -> None:
        others = [other for other in self.order_ids if other != order_id]
        self.order_ids = [order_id, *others][:REMEMBERED_ORDERS]

    def take_up(self, subject: Request | None, *, asked: Detail | None = None) -> None:
        """Move on to a request, or to none. The last reply's offers lapse."""
        self.subject, self.asked, self.offer, self.buttons = subject, asked, None, {}
