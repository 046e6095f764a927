"""A new model, or a new column of one that outlives an erasure, has to be thought about here."""

from django.apps import apps
from django.db import models

# An erasure deletes the person's rows. `tests/privacy/markers.py` should plant one in each.
DELETED = """
    conversations.Buyer conversations.IntentExample conversations.Message conversations.Session
    conversations.Trace conversations.Turn conversations.UnansweredQuestion django_q.Task
    conversations.GuestCode evals.Sandbox evals.SpotCheck tools.ImportFile tools.Photo
"""
# The rows stay. Each has its text columns that are scrubbed, then those that name no buyer.
SCRUBBED = {
    "admin.LogEntry": ("object_repr", "object_id change_message"),
    "evals.Attempt": ("checks traces", "name tags figures"),
    "evals.Task": ("content", "name source"),
    "evals.TaskVersion": ("content", "digest source"),
    "tools.AuditEntry": ("note details", "session_key action old_status new_status actor_name"),
    "tools.InboundDelivery": ("payload remark", "key topic order_number"),
    "tools.Order": (
        "buyer_id email recipient note shipments",
        "number key currency lines payment_reference reported_refunds",
    ),
    "tools.OrderChange": ("address", "session_key"),
    "tools.OrderImport": ("file_name header problem summary", "uploaded_by language"),
    "tools.OutboundEvent": ("buyer_id data", "type session_key order_key attempts"),
    "tools.Payout": ("cause", "gateway currency payment_reference reference"),
    "tools.Proposal": ("buyer_id request terms", "session_key"),
    "tools.Refund": (
        "buyer_id reason return_tracking",
        "session_key started_by currency decision payout_reference",
    ),
    "tools.Ticket": ("buyer_id summary contact", "session_key assignee"),
}
# Nothing of a buyer's is ever stored in these. Keyed hashes and staff accounts may be.
IMPERSONAL = """
    auth.Group auth.Permission auth.User axes.AccessAttempt axes.AccessAttemptExpiration
    axes.AccessFailureLog axes.AccessLog contenttypes.ContentType conversations.Release
    conversations.ReplyWording conversations.Rollout conversations.TokenCount django_q.OrmQ
    django_q.Schedule evals.Run evals.Suite rest_framework_api_key.APIKey sessions.Session
    shopagent_site.Heartbeat shopagent_site.Incident tools.ApiKey tools.ColumnMapping
    tools.Discrepancy tools.Erasure tools.Shop tools.StockItem conversations.WidgetSettings
    shopagent_site.SetAsideTask conversations.DailyFigures
"""
TEXT = (models.CharField, models.TextField, models.JSONField, models.BinaryField)


def test_every_model_is_classified():
    # `policies` lies below the app that knows of buyers.
    metas = [model._meta for model in apps.get_models()]
    stored = [meta.label for meta in metas if not meta.proxy and meta.app_label != "policies"]

    assert sorted(stored) == sorted([*DELETED.split(), *SCRUBBED, *IMPERSONAL.split()])


def test_every_text_column_that_outlives_an_erasure_is_classified():
    for label, columns in SCRUBBED.items():
        fields = apps.get_model(label)._meta.fields
        text = [each.name for each in fields if isinstance(each, TEXT) and not each.choices]

        assert sorted(text) == sorted(" ".join(columns).split()), label
