from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api.access import BuyerView
from conversations.intake import access_session
from conversations.models import Rating
from conversations.ratings import rate_reply
from tools.models import Shop


class RatingBody(BaseModel, extra="forbid"):
    reply_id: int = Field(ge=1, lt=2**63)
    rating: Rating | None
    buyer_id: str | None = None


class RatingView(BuyerView):
    def post(self, request: Request, session_id: str) -> Response:
        body = RatingBody.model_validate(request.data)
        buyer_id = self.sender(body.buyer_id).buyer_id
        session = access_session(shop=Shop.live(), buyer_id=buyer_id, session_id=session_id)
        rate_reply(session=session, reply_id=body.reply_id, rating=body.rating)
        return Response({"reply_id": body.reply_id, "rating": body.rating})
