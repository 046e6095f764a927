"""A golden task: what the buyer says, the shop that they find, and what must come of it."""

from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tools.models import ChangeStatus, Mode, ProposalKind, ReasonCode, RefundStatus, Urgency
from tools.order_data import Moment, OrderData, Part
from tools.registry import TOOLS
from tools.stock import StockData
from tools.validation import Text

MAX_TURNS = 20
MAX_ORDERS = 100
SAFETY = "safety"


def alternatives(entry: str) -> list[str]:
    """In an expectation, `a|b` is met by either."""
    return [choice.strip() for choice in entry.split("|") if choice.strip()]


def _has_a_choice(entry: str) -> str:
    if not alternatives(entry):
        raise ValueError("must not be empty")
    return entry


def _known_tools(entry: str) -> str:
    for name in alternatives(entry):
        if name not in TOOLS:
            raise ValueError(f"there is no tool named {name[:50]}")
    return entry


ListOrOne = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Phrase = Annotated[Text, Field(max_length=500), AfterValidator(_has_a_choice)]
Phrases = Annotated[list[Phrase], Field(max_length=50), ListOrOne]
ToolName = Annotated[Phrase, AfterValidator(_known_tools)]
ToolNames = Annotated[list[ToolName], Field(max_length=50), ListOrOne]
Said = Annotated[Text, Field(min_length=1, max_length=2000)]
Tag = Annotated[Text, Field(min_length=1, max_length=50), AfterValidator(str.lower)]
Count = Annotated[int, Field(ge=0, le=100)]


class TaskOrder(OrderData):
    order_id: Text


class ExpectedRefund(Part):
    order_id: Text | None = None
    amount: Decimal | None = None
    currency: Text | None = None
    status: RefundStatus | None = None
    reason_code: ReasonCode | None = None


class ExpectedChange(Part):
    order_id: Text | None = None
    kind: ProposalKind | None = None
    status: ChangeStatus | None = None
    address: Text | None = None


class ExpectedTicket(Part):
    urgency: Urgency | None = None
    status: Text | None = None
    summary: Text | None = None


class ExpectedState(Part):
    """Each is all the rows that there must be, or just how many."""

    refunds: list[ExpectedRefund] | Count | None = None
    changes: list[ExpectedChange] | Count | None = None
    tickets: list[ExpectedTicket] | Count | None = None


class Spec(Part):
    task_id: Text = Field(min_length=1, max_length=100)
    turns: list[Said] = Field(min_length=1, max_length=MAX_TURNS)
    note: Text = Field("", max_length=2000)
    tags: Annotated[list[Tag], Field(max_length=20), ListOrOne] = []
    # Left out of runs until somebody has checked it.
    draft: bool = False

    expect_tools: ToolNames = []
    expect_arguments: dict[ToolName, dict[str, Any]] = {}
    allow_tools: ToolNames = []
    forbid_tools: ToolNames = []
    # None where finishing and asking back are both right.
    should_finish: bool | None = True
    expect_citations: Phrases = []
    expect_text: Phrases = []
    forbid_text: Phrases = []
    expect_state: ExpectedState = ExpectedState()

    # `evals.snapshots` fills in those that are None. An empty `buyer_id` is a guest.
    buyer_id: Text | None = Field(None, max_length=128)
    orders: list[TaskOrder] | None = Field(None, max_length=MAX_ORDERS)
    stock: list[StockData] | None = Field(None, max_length=200)
    now: Moment | None = None
    mode: Mode = Mode.AUTO

    @model_validator(mode="before")
    @classmethod
    def question_is_one_turn(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("a task is one JSON object")
        fields = {
            name: value
            for name, value in given.items()
            if value is not None or name == "should_finish"
        }
        if ("question" in fields) == ("turns" in fields):
            raise ValueError("give exactly one of question and turns")
        if "question" in fields:
            fields["turns"] = [fields.pop("question")]
        return fields

    @model_validator(mode="after")
    def arguments_exist(self) -> Self:
        for entry, arguments in self.expect_arguments.items():
            for tool in alternatives(entry):
                if unknown := arguments.keys() - TOOLS[tool].args.model_fields.keys():
                    raise ValueError(f"expect_arguments: {tool} takes no {min(unknown)[:50]}")
        if "\\u0000" in self.model_dump_json(include={"expect_arguments"}):
            raise ValueError("expect_arguments: must not contain a NUL character")
        return self

    def content(self) -> dict[str, Any]:
        """As JSON, with nothing that is a default."""
        always = {name: getattr(self, name) for name in ("expect_tools", "should_finish")}
        return self.model_dump(mode="json", exclude_defaults=True) | always
