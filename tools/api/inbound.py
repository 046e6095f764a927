from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tools.api.errors import refusal
from tools.connectors import woocommerce
from tools.connectors.platforms import is_signed
from tools.errors import NotFound
from tools.inbound import CONNECTORS, receive_delivery
from tools.models import Platform


class OrderWebhookView(APIView):
    def post(self, request: Request, platform: Platform) -> Response:
        connector, headers = CONNECTORS[platform], request.headers
        if platform == Platform.WOOCOMMERCE and woocommerce.PING.fullmatch(request.body):
            return Response({"queued": False})
        secret = getattr(settings, connector.SECRET)
        if not secret:
            raise NotFound(_("%s is not set.") % connector.SECRET)
        if not is_signed(request.body, headers.get(connector.SIGNATURE_HEADER, ""), secret=secret):
            return refusal("authentication_failed", _("The signature does not match."), 401)
        queued = receive_delivery(
            platform=platform,
            topic=headers.get(connector.TOPIC_HEADER, ""),
            delivery_id=connector.delivery_id(headers),
            body=request.body,
        )
        return Response({"queued": queued})
