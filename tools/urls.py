from django.urls import path

from tools.api import orders, refunds

urlpatterns = [
    path("orders/<path:order_id>", orders.OrderView.as_view()),
    path("refunds", refunds.RefundListView.as_view()),
    path("refunds/<uuid:refund_id>/approve", refunds.ApproveView.as_view()),
    path("refunds/<uuid:refund_id>/reject", refunds.RejectView.as_view()),
    path("refunds/<uuid:refund_id>/receive", refunds.ReceiveView.as_view()),
    path("refunds/<uuid:refund_id>/paid", refunds.PaidView.as_view()),
]
