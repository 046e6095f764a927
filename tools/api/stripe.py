from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _
from django_q.tasks import async_task
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tools import tasks
from tools.errors import NotFound
from tools.models import Payout


class StripeEventView(APIView):
    """An event only prompts a fresh look at Stripe, so repeats and their order do not matter."""

    def post(self, request: Request) -> Response:
        if not settings.SHOPAGENT_STRIPE_WEBHOOK_SECRET:
            raise NotFound(_("SHOPAGENT_STRIPE_WEBHOOK_SECRET is not set."))
        # The Stripe library is slow to load, and most shops never need it.
        from tools.connectors import stripe

        about = stripe.verified_event_object(
            request.body, request.headers.get("Stripe-Signature", "")
        )
        try:
            payout = Payout.objects.get(pk=UUID(stripe.payout_id(about) or ""))
        except (ValueError, Payout.DoesNotExist):
            return Response({"ours": False})
        async_task(tasks.check_payout, payout.pk)
        return Response({"ours": True})
