from pydantic import BaseModel

REMEMBERED_ORDERS = 5


class Focus(BaseModel):
    """What the conversation is about. It outlasts the window of recent turns."""

    # The order under discussion comes first.
    order_ids: list[str] = []

    @property
    def order_id(self) -> str | None:
        return self.order_ids[0] if self.order_ids else None

    def turn_to(self, order_id: str) -> None:
        others = [other for other in self.order_ids if other != order_id]
        self.order_ids = [order_id, *others][:REMEMBERED_ORDERS]
