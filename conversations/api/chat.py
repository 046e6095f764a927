from collections.abc import Iterable
from urllib.parse import quote

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django_q.tasks import async_task
from pydantic import BaseModel, ConfigDict, Field
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from conversations import tasks, turns
from conversations.api.access import BuyerView
from conversations.api.capacity import leave_place, take_place
from conversations.api.sse import EventStreamRenderer, event_stream
from conversations.bodies import message_body
from conversations.intake import ChatRequest, accept_message, access_session
from conversations.models import Message, Session, Turn
from conversations.news import tell_news
from tools.models import Shop
from tools.pacing import paced
from tools.prepared import Prepared

PAGE_SIZE = 200


class ChatBody(ChatRequest):
    model_config = ConfigDict(
        json_schema_extra={
            "oneOf": [
                {"required": [name], "properties": {name: {"type": "string"}}}
                for name in ("question", "confirm", "decline")
            ],
            "examples": [{"question": "Where is my order?"}],
        }
    )

    buyer_id: str | None = None
    background: bool = False


class MessageFilter(BaseModel):
    after: int = Field(0, ge=0, lt=2**63)
    buyer_id: str | None = None


class ChatView(BuyerView):
    def post(self, request: Request) -> HttpResponseBase:
        body = ChatBody.model_validate(request.data)
        if not body.background:
            return self.admit(body)
        with transaction.atomic():
            turn = self.accept(body)
            async_task(tasks.answer_turn, turn.pk)
        return Response({"session_id": turn.session.public_id, "trace_id": str(turn)}, status=202)

    def admit(self, body: ChatBody) -> HttpResponseBase:
        """Accept a message if there is room to run it. `answer` gives the place up."""
        take_place()
        with paced():
            try:
                turn = self.accept(body)
            except BaseException:
                leave_place()
                raise
            return self.answer(turn)

    def accept(self, body: ChatBody) -> Turn:
        return accept_message(
            shop=Shop.live(),
            sender=self.sender(body.buyer_id),
            request=body,
            claim=not body.background,
            limited=True,
        )

    def answer(self, turn: Turn) -> HttpResponseBase:
        try:
            return Response(turns.finish(turn))
        finally:
            leave_place()


class ChatStreamView(ChatView):
    renderer_classes = [JSONRenderer, EventStreamRenderer]

    def answer(self, turn: Turn) -> HttpResponseBase:
        response = event_stream(turns.run_turn(turn, stream=True), when_over=leave_place)
        response["ShopAgent-Session"] = quote(turn.session.public_id)
        return response


class MessagesView(BuyerView):
    def get(self, request: Request, session_id: str) -> Response:
        wanted = MessageFilter.model_validate(request.query_params.dict())
        buyer_id = self.sender(wanted.buyer_id).buyer_id
        session = access_session(shop=Shop.live(), buyer_id=buyer_id, session_id=session_id)
        tell_news(session)
        results = [message_body(row, session.shop) for row in _page(session, wanted.after)]
        following = None
        if len(results) == PAGE_SIZE:
            following = replace_query_param(
                request.build_absolute_uri(), "after", results[-1]["id"]
            )
        return Response(
            {"results": results, "next": following}, headers={"Cache-Control": "no-store"}
        )


def _page(session: Session, after: int) -> Iterable[Message]:
    # Nearly every poll finds nothing.
    if not _any_message(session.key, after):
        return []
    messages = session.messages.filter(pk__gt=after).select_related("turn", "proposal")
    return messages.order_by("pk")[:PAGE_SIZE]


@Prepared
def _any_message(session_key: str, after: int) -> QuerySet[Message, tuple[int]]:
    return Message.objects.filter(session=session_key, pk__gt=after).values_list("pk")[:1]
