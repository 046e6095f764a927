"""What the API answers. Views build plain dictionaries, which the tests hold to these shapes."""

from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field

from conversations.intents.labels import Intent
from conversations.models import Awaiting, Notice, Rating, Role, StopReason
from conversations.tracing import StepType
from tools import models
from tools.order_data import OrderData

Row = TypeVar("Row")
Amount = Annotated[str, Field(pattern=r"^[0-9]+(\.[0-9]+)?$", examples=["54.00"])]
Engine = Literal["builtin", "llm"]


class Shape(BaseModel, extra="forbid"):
    pass


class Refusal(Shape):
    code: str = Field(examples=["invalid"])
    detail: str


class Page(Shape, Generic[Row]):
    results: list[Row]
    next: str | None = Field(description="The URL of the following page.")


class Health(Shape):
    status: Literal["ok", "unavailable"]
    tools: list[str]
    mode: models.Mode | None
    write_enabled: bool
    engine: Engine
    worker: Literal["running", "stopped"]
    storage: Literal["ok", "low", "full"] | None


class Citation(Shape):
    id: str = Field(examples=["returns.md#2"])
    document: str
    heading: str
    text: str
    version: int


class Passage(Citation):
    score: float


class Proposal(Shape):
    """What the buyer is asked to confirm. Nothing is done until they have."""

    id: UUID
    kind: models.ProposalKind
    order_id: str
    amount: Amount | None
    currency: str | None
    summary: str
    expires_at: datetime
    status: models.ProposalStatus


class Attachments(Shape):
    citations: list[Citation]
    choices: list[str] = Field(description="Buttons. Send the chosen text as the next `question`.")
    proposal: Proposal | None


class ToolCall(Shape):
    name: str
    arguments: dict[str, Any]
    ok: bool
    error: str | None


class Usage(Shape):
    model_calls: int
    prompt_tokens: int
    completion_tokens: int


class Accepted(Shape):
    session_id: str
    trace_id: str


class Reply(Attachments, Accepted):
    answer: str = Field(description="Empty only while staff have the conversation.")
    finished: bool
    stop_reason: StopReason
    awaiting: Awaiting | None
    intent: Intent
    engine: Engine
    language: Literal["zh", "en"]
    tool_calls: list[ToolCall]
    usage: Usage
    reply_id: int | None


class Message(Attachments):
    id: int
    role: Role
    text: str
    created_at: datetime
    message_id: str | None
    notice: Notice | None
    can_rate: bool
    rating: Rating | None
    photo: str | None = Field(description="The photo's path.")


class Rated(Shape):
    reply_id: int
    rating: Rating | None


class Order(OrderData, json_schema_serialization_defaults_required=True):
    order_id: str
    currency: str


class RowNote(Shape):
    row: int
    message: str


class OrderSummary(Shape):
    order_id: str
    status: models.OrderStatus
    total: Amount
    currency: str


class OrdersStored(Shape):
    created: int
    updated: int
    unchanged: int
    errors: list[RowNote]
    warnings: list[RowNote]
    orders: list[OrderSummary]


class StockStored(Shape):
    stored: int


class Refund(Shape):
    id: UUID
    order_id: str
    amount: Amount
    currency: str
    status: models.RefundStatus
    reason_code: models.ReasonCode
    needs_return: bool
    return_tracking: str
    reference: str
    created_at: datetime


class Change(Shape):
    id: UUID
    order_id: str
    kind: Literal["cancel", "address"]
    address: str | None
    status: models.ChangeStatus
    created_at: datetime


class Ticket(Shape):
    id: int
    session_id: str | None
    summary: str
    urgency: models.Urgency
    status: models.TicketStatus
    created_at: datetime


class Step(BaseModel, extra="allow"):
    """Its other fields depend on its type."""

    type: StepType


class Trace(Shape):
    trace_id: str
    release: int | None
    steps: list[Step]


class Delivered(Shape):
    queued: bool


class StripeEventSeen(Shape):
    ours: bool
