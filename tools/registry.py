"""The one way to declare a tool and to run one, whoever asks."""

import inspect
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from django.db.models import QuerySet
from pydantic import BaseModel, ValidationError

from tools import facts
from tools.access import buyer_orders, find_order_or_parcel, own_order
from tools.errors import InvalidInput, NotEligible, NotFound
from tools.models import Mode, Order, Shop
from tools.results import ErrorCode, ToolCall, ToolResult
from tools.schemas import plain_schema
from tools.ticket_summaries import summarise
from tools.tickets import open_ticket
from tools.time_limits import run_in_thread, run_watched
from tools.validation import describe

logger = logging.getLogger(__name__)

Args = TypeVar("Args", bound="ToolArgs")
Handler = Callable[["ToolContext", Args], ToolResult]

VALIDATION_CODES = {
    "missing": ErrorCode.MISSING_ARGUMENT,
    "string_too_short": ErrorCode.MISSING_ARGUMENT,
    "extra_forbidden": ErrorCode.UNKNOWN_ARGUMENT,
    "enum": ErrorCode.BAD_ENUM,
    "literal_error": ErrorCode.BAD_ENUM,
}
REFUSAL_CODES = {
    NotFound: ErrorCode.NOT_FOUND,
    NotEligible: ErrorCode.NOT_ELIGIBLE,
    InvalidInput: ErrorCode.BAD_TYPE,
}
MAY_PASS = (ErrorCode.TIMEOUT, ErrorCode.TOOL_ERROR)


class ToolArgs(BaseModel, extra="forbid", str_strip_whitespace=True):
    """A tool's arguments. One model gives both the JSON schema and the validation."""


@dataclass(frozen=True)
class ToolContext:
    """What the server knows and a model cannot choose. A guest's `buyer_id` is empty."""

    shop: Shop
    buyer_id: str
    session_key: str
    language: str = "en"
    # The order under discussion, which a ticket is linked to.
    current_order_id: str | None = None
    # The one order that a guest has proved to be theirs.
    guest_order: Order | None = None

    @property
    def is_anonymous(self) -> bool:
        return not self.buyer_id and self.guest_order is None

    def orders(self) -> QuerySet[Order]:
        if self.guest_order:
            return Order.objects.of(self.shop).filter(pk=self.guest_order.pk)
        return buyer_orders(shop=self.shop, buyer_id=self.buyer_id)

    def order(self, order_id: str) -> Order:
        own = own_order(shop=self.shop, buyer_id=self.buyer_id, order_id=order_id)
        return own or find_order_or_parcel(self.orders(), shop=self.shop, number=order_id)


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    args: type[ToolArgs]
    handler: Handler[Any]
    writes: bool
    any_mode: bool
    needs_buyer: bool
    timeout: float
    local: bool
    verified_guests: bool = False

    @property
    def shipped(self) -> bool:
        return self.handler.__module__.startswith("tools.catalog.")

    def admits(self, ctx: ToolContext) -> bool:
        if ctx.buyer_id or not self.needs_buyer:
            return True
        # A shop's tool may look things up by `buyer_id`, which is the same for all guests.
        return not ctx.is_anonymous and (self.shipped or self.verified_guests)

    def is_left_to_staff(self, shop: Shop) -> bool:
        # A shop's tool writes to systems of which a sandbox has no copy.
        escapes = not shop.is_live and not self.shipped
        return self.writes and (escapes or (shop.mode == Mode.READ_ONLY and not self.any_mode))

    @cached_property
    def schema(self) -> dict[str, Any]:
        function = {
            "name": self.name,
            "description": self.description,
            "parameters": plain_schema(self.args),
        }
        return {"type": "function", "function": function}


TOOLS: dict[str, Tool] = {}


def tool(
    *,
    args: type[Args],
    writes: bool = False,
    any_mode: bool = False,
    needs_buyer: bool = True,
    verified_guests: bool = False,
    timeout: float = 5,
    local: bool = False,
) -> Callable[[Handler[Args]], Handler[Args]]:
    """Register a function under its name, with its docstring as the description for the model.

    A tool that `writes` is never retried, and in `read_only` mode becomes a ticket, unless it is
    for `any_mode`. A `local` tool waits on nothing but our database, so it needs no thread.
    """

    def register(handler: Handler[Args]) -> Handler[Args]:
        name, description = handler.__name__, " ".join((inspect.getdoc(handler) or "").split())
        if name in TOOLS:
            raise ValueError(f"There is already a tool named {name}.")
        TOOLS[name] = Tool(
            name,
            description,
            args,
            handler,
            writes,
            any_mode,
            needs_buyer,
            timeout,
            local,
            verified_guests,
        )
        return handler

    return register


def run_tool(
    *, ctx: ToolContext, call: ToolCall, offered: Collection[str] = TOOLS.keys()
) -> ToolResult:
    """Never raises: refusals and faults come back as results, so that an engine can recover."""
    if call.name not in offered or call.name not in TOOLS:
        return ToolResult.failure(ErrorCode.UNKNOWN_TOOL, "No such tool.", tools=list(offered))
    if call.arguments is None:
        return ToolResult.failure(ErrorCode.BAD_JSON, "The arguments must be one JSON object.")
    tool = TOOLS[call.name]
    try:
        given = {name: value for name, value in call.arguments.items() if value is not None}
        args = tool.args.model_validate(given)
    except ValidationError as error:
        code = VALIDATION_CODES.get(error.errors()[0]["type"], ErrorCode.BAD_TYPE)
        return ToolResult.failure(code, describe(error))
    if not tool.admits(ctx):
        return ToolResult.failure(ErrorCode.LOGIN_REQUIRED, "The buyer is not signed in.")

    result = _attempt(tool, ctx, args)
    if result.error in MAY_PASS and not tool.writes:
        result = _attempt(tool, ctx, args)
    return result


def _attempt(tool: Tool, ctx: ToolContext, args: ToolArgs) -> ToolResult:
    try:
        if tool.is_left_to_staff(ctx.shop):
            return _pass_to_staff(tool, ctx, args)
        run = run_watched if tool.local else run_in_thread
        result = run(lambda: tool.handler(ctx, args), tool.timeout)
        if not isinstance(result, ToolResult) or not isinstance(result.data, dict):
            raise TypeError("A tool must return a ToolResult that holds a dict.")
        return result
    except (NotFound, NotEligible, InvalidInput) as refusal:
        return ToolResult.failure(REFUSAL_CODES[type(refusal)], str(refusal), **refusal.facts)
    except TimeoutError:
        return ToolResult.failure(ErrorCode.TIMEOUT, f"No answer within {tool.timeout:g} seconds.")
    except Exception:
        # The exception's message may hold anything, so it goes to the masked log alone.
        logger.exception("The tool %s failed.", tool.name)
        return ToolResult.failure(ErrorCode.TOOL_ERROR, "The tool failed.")


def _pass_to_staff(tool: Tool, ctx: ToolContext, args: ToolArgs) -> ToolResult:
    given = args.model_dump(mode="json", exclude_defaults=True)
    order = ctx.order(given["order_id"]) if "order_id" in given else None
    ticket, created = open_ticket(
        shop=ctx.shop,
        session_key=ctx.session_key,
        buyer_id=ctx.buyer_id,
        summary=summarise(tool=tool.name, arguments=given, order=order, language=ctx.language),
        order=order,
    )
    return ToolResult.failure(
        ErrorCode.WRITE_NOT_ALLOWED,
        "The support team handles these requests. Nothing was changed.",
        **facts.ticket_facts(ticket, created=created),
    )
