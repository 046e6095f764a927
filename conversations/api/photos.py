from io import BytesIO
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from pydantic import BaseModel
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api.access import BuyerView
from conversations.attachments import attach_photo
from conversations.bodies import message_body
from conversations.intake import SessionId
from tools.locales import active_language
from tools.models import Photo, Shop
from tools.photos import photo_response


class PhotoAddress(BaseModel):
    session_id: SessionId


class SignedInView(BuyerView):
    def perform_content_negotiation(self, request: Request, force: bool = False):  # type: ignore[no-untyped-def]
        # A client that accepts only images still gets a refusal as JSON.
        return super().perform_content_negotiation(request, force=True)

    @property
    def buyer_id(self) -> str:
        if buyer_id := self.sender(self.request.query_params.get("buyer_id")).buyer_id:
            return buyer_id
        raise NotAuthenticated


class PhotoUploadView(SignedInView):
    def post(self, request: Request, session_id: str) -> Response:
        """The body is the image itself."""
        shop = Shop.live()
        message = attach_photo(
            shop=shop,
            buyer_id=self.buyer_id,
            session_id=PhotoAddress(session_id=session_id).session_id,
            language=active_language(),
            file=request.stream or BytesIO(),
        )
        return Response(message_body(message, shop), status=201)


class PhotoView(SignedInView):
    def get(self, request: Request, photo_id: UUID) -> HttpResponse:
        return photo_response(get_object_or_404(Photo, pk=photo_id, buyer_id=self.buyer_id))
