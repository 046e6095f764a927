from django.urls import path

from tools.api import changes, inbound, orders, refunds, stock, stripe
from tools.changes import apply_change, reject_change
from tools.models import Platform

urlpatterns = [
    path("orders", orders.OrdersView.as_view()),
    path("orders/<path:order_id>", orders.OrderView.as_view()),
    path("refunds", refunds.RefundListView.as_view()),
    path("refunds/<uuid:refund_id>/approve", refunds.ApproveView.as_view()),
    path("refunds/<uuid:refund_id>/reject", refunds.RejectView.as_view()),
    path("refunds/<uuid:refund_id>/receive", refunds.ReceiveView.as_view()),
    path("refunds/<uuid:refund_id>/paid", refunds.PaidView.as_view()),
    path("refunds/<uuid:refund_id>/check", refunds.CheckView.as_view()),
    path("changes", changes.ChangeListView.as_view()),
    path(
        "changes/<uuid:change_id>/apply",
        changes.ChangeAnswerView.as_view(),
        {"answer": apply_change},
    ),
    path(
        "changes/<uuid:change_id>/reject",
        changes.ChangeAnswerView.as_view(),
        {"answer": reject_change},
    ),
    path("stock", stock.StockView.as_view()),
    path("webhooks/stripe", stripe.StripeEventView.as_view()),
    *(
        path(f"webhooks/{platform}", inbound.OrderWebhookView.as_view(), {"platform": platform})
        for platform in Platform
    ),
]
