import datetime
import uuid

import django.core.serializers.json
import django.db.models.deletion
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("policies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.CharField(
                        editable=False,
                        max_length=150,
                        primary_key=True,
                        serialize=False,
                        unique=True,
                    ),
                ),
                ("prefix", models.CharField(editable=False, max_length=8, unique=True)),
                ("hashed_key", models.CharField(editable=False, max_length=150)),
                ("created", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "name",
                    models.CharField(
                        default=None,
                        help_text="A free-form name for the API key. Need not be unique. 50 characters max.",
                        max_length=50,
                    ),
                ),
                (
                    "revoked",
                    models.BooleanField(
                        blank=True,
                        default=False,
                        help_text="If the API key is revoked, clients cannot use it anymore. (This cannot be undone.)",
                    ),
                ),
                (
                    "expiry_date",
                    models.DateTimeField(
                        blank=True,
                        help_text="Once API key expires, clients cannot use it anymore.",
                        null=True,
                        verbose_name="Expires",
                    ),
                ),
                ("scopes", models.JSONField(default=list, verbose_name="scopes")),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
                "ordering": ["-created"],
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("erased_at", models.DateTimeField()),
            ],
            options={
                "verbose_name": "privacy request",
                "verbose_name_plural": "privacy requests",
                "permissions": [
                    ("export_buyer", "Can export all of a buyer's data"),
                    ("erase_buyer", "Can erase all of a buyer's data"),
                ],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OrderImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_name", models.CharField(max_length=255, verbose_name="file")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("checking", "Being checked"),
                            ("unmapped", "Columns to map"),
                            ("previewed", "Ready to import"),
                            ("importing", "Importing"),
                            ("imported", "Imported"),
                            ("failed", "Failed"),
                            ("discarded", "Discarded"),
                        ],
                        default="checking",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("uploaded_by", models.CharField(max_length=150)),
                ("language", models.CharField(max_length=16)),
                ("created_at", models.DateTimeField(db_index=True)),
                ("active_at", models.DateTimeField()),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("header", models.JSONField(default=list)),
                ("problem", models.TextField(blank=True)),
                ("summary", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name": "order file",
                "verbose_name_plural": "order files",
                "default_permissions": ("view", "add"),
            },
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.CharField(max_length=64, verbose_name="order number")),
                ("key", models.CharField(editable=False, max_length=64)),
                ("buyer_id", models.CharField(blank=True, max_length=128, verbose_name="buyer")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("unpaid", "Unpaid"),
                            ("paid", "Awaiting shipment"),
                            ("shipped", "Shipped"),
                            ("delivered", "Delivered"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("cancelled_unpaid", models.BooleanField(default=False, editable=False)),
                ("currency", models.CharField(max_length=3, verbose_name="currency")),
                ("total", models.PositiveBigIntegerField(verbose_name="total")),
                ("discount", models.PositiveBigIntegerField(default=0, verbose_name="discount")),
                (
                    "shipping_fee",
                    models.PositiveBigIntegerField(default=0, verbose_name="shipping fee"),
                ),
                ("tax", models.PositiveBigIntegerField(default=0, verbose_name="tax")),
                (
                    "refunded_outside",
                    models.PositiveBigIntegerField(
                        default=0, verbose_name="refunded by the shop itself"
                    ),
                ),
                ("refunded_stated", models.PositiveBigIntegerField(default=0, editable=False)),
                ("reported_refunds", models.JSONField(default=list, editable=False)),
                ("refunded_presumed", models.PositiveBigIntegerField(default=0, editable=False)),
                ("reserved", models.PositiveBigIntegerField(default=0, editable=False)),
                ("ceiling", models.PositiveBigIntegerField(editable=False)),
                ("placed_at", models.DateTimeField(verbose_name="placed")),
                (
                    "delivered_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="delivered"),
                ),
                (
                    "updated_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="updated by the shop"),
                ),
                ("lines", models.JSONField(default=list)),
                ("shipments", models.JSONField(default=list)),
                ("recipient", models.JSONField(default=dict)),
                ("email", models.CharField(blank=True, max_length=254, verbose_name="e-mail")),
                (
                    "payment_reference",
                    models.CharField(blank=True, max_length=255, verbose_name="payment reference"),
                ),
                ("note", models.TextField(blank=True, verbose_name="note")),
                ("erased", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "verbose_name": "order",
                "verbose_name_plural": "orders",
            },
        ),
        migrations.CreateModel(
            name="Shop",
            fields=[
                (
                    "id",
                    models.CharField(
                        editable=False, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                (
                    "currency",
                    models.CharField(default="CNY", max_length=3, verbose_name="currency"),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default="Asia/Shanghai", max_length=64, verbose_name="time zone"
                    ),
                ),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("read_only", "Read only"),
                            ("review", "Review everything"),
                            ("auto", "Automatic within limits"),
                        ],
                        default="read_only",
                        max_length=16,
                        verbose_name="mode",
                    ),
                ),
                (
                    "order_limit",
                    models.PositiveBigIntegerField(
                        default=50000, verbose_name="automatic limit per order"
                    ),
                ),
                (
                    "buyer_daily_limit",
                    models.PositiveBigIntegerField(
                        default=100000, verbose_name="automatic limit per buyer and day"
                    ),
                ),
                (
                    "daily_limit",
                    models.PositiveBigIntegerField(
                        default=1000000, verbose_name="automatic limit per day"
                    ),
                ),
                (
                    "return_address",
                    models.TextField(blank=True, max_length=500, verbose_name="return address"),
                ),
                ("opening_days", models.JSONField(default=list, verbose_name="opening days")),
                (
                    "opens_at",
                    models.TimeField(default=datetime.time(9, 0), verbose_name="opens at"),
                ),
                (
                    "closes_at",
                    models.TimeField(default=datetime.time(18, 0), verbose_name="closes at"),
                ),
                ("restored_at", models.DateTimeField(editable=False, null=True)),
                (
                    "trace_days",
                    models.PositiveSmallIntegerField(
                        default=90, verbose_name="days to keep traces"
                    ),
                ),
                (
                    "transcript_days",
                    models.PositiveSmallIntegerField(
                        default=365, verbose_name="days to keep transcripts"
                    ),
                ),
                (
                    "photo_days",
                    models.PositiveSmallIntegerField(
                        default=180, verbose_name="days to keep photos"
                    ),
                ),
                (
                    "log_days",
                    models.PositiveSmallIntegerField(
                        default=30, verbose_name="days to keep delivery logs"
                    ),
                ),
                ("frozen_at", models.DateTimeField(editable=False, null=True)),
                ("policy_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name": "shop",
                "verbose_name_plural": "shop",
                "permissions": [
                    ("reveal_details", "Can show buyers' personal details"),
                    ("stop_shop", "Can switch the shop to read-only"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ImportFile",
            fields=[
                (
                    "upload",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tools.orderimport",
                    ),
                ),
                ("compressed", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OutboundEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("webhook_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("type", models.CharField(max_length=32, verbose_name="type")),
                ("data", models.JSONField()),
                (
                    "buyer_id",
                    models.CharField(
                        blank=True, db_index=True, max_length=128, verbose_name="buyer"
                    ),
                ),
                ("session_key", models.CharField(blank=True, db_index=True, max_length=32)),
                ("order_key", models.CharField(blank=True, db_index=True, max_length=64)),
                ("created_at", models.DateTimeField(db_index=True, verbose_name="time")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "To be sent"),
                            ("accepted", "Accepted"),
                            ("failed", "Given up"),
                        ],
                        default="queued",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                ("attempts", models.JSONField(default=list)),
                ("next_attempt_at", models.DateTimeField()),
                ("give_up_at", models.DateTimeField()),
                ("blocks_until", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name": "outgoing event",
                "verbose_name_plural": "outgoing events",
                "permissions": [("resend_outboundevent", "Can resend an outgoing event")],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(
                        fields=["status", "next_attempt_at"], name="tools_outbo_status_d4bfc6_idx"
                    ),
                    models.Index(
                        condition=models.Q(("blocks_until__isnull", False)),
                        fields=["blocks_until"],
                        name="events_that_block",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("buyer_id", models.CharField(db_index=True, max_length=128)),
                ("session_key", models.CharField(db_index=True, max_length=32)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("refund", "Refund"),
                            ("cancel", "Cancellation"),
                            ("address", "New address"),
                            ("withdraw", "Withdrawal of a refund"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("confirmed", "Confirmed"),
                            ("declined", "Declined"),
                            ("void", "Void"),
                            ("expired", "Expired"),
                        ],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("request", models.JSONField()),
                ("terms", models.JSONField()),
                ("created_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="tools.order",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OrderChange",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("session_key", models.CharField(db_index=True, max_length=32)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("refund", "Refund"),
                            ("cancel", "Cancellation"),
                            ("address", "New address"),
                            ("withdraw", "Withdrawal of a refund"),
                        ],
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("address", models.TextField(blank=True, verbose_name="new address")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("requested", "Requested"),
                            ("applied", "Applied"),
                            ("rejected", "Rejected"),
                        ],
                        default="requested",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("created_at", models.DateTimeField(verbose_name="requested")),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="changes",
                        to="tools.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "proposal",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="change",
                        to="tools.proposal",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "order change",
                "verbose_name_plural": "order changes",
            },
        ),
        migrations.CreateModel(
            name="Refund",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("buyer_id", models.CharField(blank=True, max_length=128, verbose_name="buyer")),
                ("session_key", models.CharField(blank=True, db_index=True, max_length=32)),
                (
                    "started_by",
                    models.CharField(blank=True, max_length=150, verbose_name="started by"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("in_review", "In review"),
                            ("awaiting_cancellation", "Awaiting cancellation"),
                            ("awaiting_return", "Awaiting return"),
                            ("approved", "Approved, to pay"),
                            ("paying", "Paying"),
                            ("paid", "Paid"),
                            ("failed", "Payout failed"),
                            ("unknown", "Payout unknown"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=24,
                        verbose_name="status",
                    ),
                ),
                ("currency", models.CharField(max_length=3, verbose_name="currency")),
                ("amount", models.PositiveBigIntegerField(verbose_name="amount")),
                (
                    "requested_amount",
                    models.PositiveBigIntegerField(verbose_name="requested amount"),
                ),
                (
                    "reason_code",
                    models.CharField(
                        choices=[
                            ("changed_mind", "Changed their mind"),
                            ("quality", "Quality problem"),
                            ("wrong_item", "Wrong item"),
                            ("not_received", "Not received"),
                            ("other", "Other reason"),
                        ],
                        max_length=16,
                        verbose_name="reason",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="in the buyer's words")),
                ("decision", models.JSONField()),
                (
                    "automatic",
                    models.BooleanField(default=False, verbose_name="granted automatically"),
                ),
                ("needs_return", models.BooleanField(verbose_name="goods must come back")),
                (
                    "return_tracking",
                    models.CharField(
                        blank=True, max_length=64, verbose_name="return tracking number"
                    ),
                ),
                ("returned_at", models.DateTimeField(null=True, verbose_name="goods received")),
                (
                    "payout_reference",
                    models.CharField(blank=True, max_length=255, verbose_name="payout reference"),
                ),
                ("created_at", models.DateTimeField(verbose_name="requested")),
                ("status_since", models.DateTimeField(verbose_name="in this status since")),
                (
                    "cancellation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="refund",
                        to="tools.orderchange",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="refunds",
                        to="tools.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "policy_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.policyversion",
                    ),
                ),
                (
                    "proposal",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="refund",
                        to="tools.proposal",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "refund",
                "verbose_name_plural": "refunds",
                "permissions": [
                    ("decide_refund", "Can approve or reject refunds"),
                    ("receive_refund", "Can mark returned goods as received"),
                    ("pay_refund", "Can pay refunds"),
                ],
                "default_permissions": ("view", "add"),
            },
        ),
        migrations.CreateModel(
            name="Payout",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("gateway", models.CharField(max_length=16, verbose_name="gateway")),
                ("refunded_outside", models.PositiveBigIntegerField(default=0)),
                ("amount", models.PositiveBigIntegerField(verbose_name="amount")),
                ("currency", models.CharField(max_length=3, verbose_name="currency")),
                (
                    "payment_reference",
                    models.CharField(blank=True, max_length=255, verbose_name="payment reference"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("sending", "Being sent"),
                            ("pending", "Accepted, not yet paid"),
                            ("unknown", "No clear answer"),
                            ("paid", "Paid"),
                            ("failed", "Failed"),
                        ],
                        default="sending",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                (
                    "settled_by_hand",
                    models.BooleanField(default=False, verbose_name="settled by hand"),
                ),
                (
                    "reference",
                    models.CharField(blank=True, max_length=255, verbose_name="payout reference"),
                ),
                ("cause", models.CharField(blank=True, max_length=500, verbose_name="cause")),
                ("checks", models.PositiveIntegerField(default=0)),
                (
                    "next_check_at",
                    models.DateTimeField(null=True, verbose_name="next check"),
                ),
                ("created_at", models.DateTimeField(verbose_name="first sent")),
                (
                    "refund",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payouts",
                        to="tools.refund",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "payout",
                "verbose_name_plural": "payouts",
                "ordering": ["created_at"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("buyer_id", models.CharField(db_index=True, max_length=128, verbose_name="buyer")),
                ("session_key", models.CharField(db_index=True, max_length=32)),
                ("created_at", models.DateTimeField(verbose_name="sent")),
                ("jpeg", models.BinaryField()),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "photo",
                "verbose_name_plural": "photos",
                "default_permissions": ("view",),
            },
        ),
        migrations.AddField(
            model_name="orderimport",
            name="shop",
            field=models.ForeignKey(
                default="live",
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tools.shop",
            ),
        ),
        migrations.AddField(
            model_name="order",
            name="shop",
            field=models.ForeignKey(
                default="live",
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tools.shop",
            ),
        ),
        migrations.CreateModel(
            name="InboundDelivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "platform",
                    models.CharField(
                        choices=[("shopify", "Shopify"), ("woocommerce", "WooCommerce")],
                        max_length=16,
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("topic", models.CharField(max_length=64)),
                ("payload", models.BinaryField(default=b"")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("created", "Order added"),
                            ("updated", "Order updated"),
                            ("unchanged", "Nothing new"),
                            ("ignored", "Ignored"),
                            ("failed", "Refused"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("order_number", models.CharField(blank=True, db_index=True, max_length=64)),
                ("remark", models.TextField(blank=True)),
                ("received_at", models.DateTimeField()),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "order webhook",
                "verbose_name_plural": "order webhooks",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Discrepancy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("paid_after_all", "The gateway has paid a payout recorded as failed."),
                            (
                                "failed_after_all",
                                "The gateway has failed a payout recorded as paid.",
                            ),
                            (
                                "no_record",
                                "The gateway has no record of a payout that it had accepted.",
                            ),
                            ("unsettled", "The gateway has given no clear answer for an hour."),
                            (
                                "slow",
                                "The gateway accepted this payout over a week ago, and has not paid it.",
                            ),
                            ("gateway_gone", "This payout's gateway is no longer configured."),
                            (
                                "not_cancelled",
                                "The order was refunded as cancelled, and no longer is.",
                            ),
                            (
                                "overdrawn",
                                "With the shop's own refunds, more has gone back than was paid.",
                            ),
                            (
                                "restored",
                                "This refund is from a backup, and may have been paid since.",
                            ),
                        ],
                        max_length=16,
                        verbose_name="what disagrees",
                    ),
                ),
                ("created_at", models.DateTimeField(verbose_name="found")),
                ("resolved_at", models.DateTimeField(null=True, verbose_name="resolved")),
                (
                    "payout",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="discrepancies",
                        to="tools.payout",
                    ),
                ),
                (
                    "refund",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="discrepancies",
                        to="tools.refund",
                        verbose_name="refund",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "discrepancy",
                "verbose_name_plural": "discrepancies",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="ColumnMapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("signature", models.CharField(max_length=64)),
                ("profile", models.JSONField()),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StockItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sku", models.CharField(max_length=200, verbose_name="SKU")),
                ("title", models.CharField(max_length=500, verbose_name="title")),
                ("quantity", models.PositiveIntegerField(verbose_name="quantity")),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "stock item",
                "verbose_name_plural": "stock",
            },
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("session_key", models.CharField(db_index=True, max_length=32)),
                (
                    "buyer_id",
                    models.CharField(
                        blank=True, db_index=True, max_length=128, verbose_name="buyer"
                    ),
                ),
                ("summary", models.TextField(verbose_name="summary")),
                (
                    "urgency",
                    models.CharField(
                        choices=[("normal", "Normal"), ("high", "High")],
                        default="normal",
                        max_length=8,
                        verbose_name="urgency",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Waiting"),
                            ("claimed", "With staff"),
                            ("closed", "Closed"),
                        ],
                        default="open",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                ("assignee", models.CharField(blank=True, max_length=150, verbose_name="assignee")),
                ("contact", models.CharField(blank=True, max_length=500)),
                ("waiting_since", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(verbose_name="opened")),
                (
                    "orders",
                    models.ManyToManyField(
                        related_name="tickets", to="tools.order", verbose_name="orders"
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
            ],
            options={
                "verbose_name": "ticket",
                "verbose_name_plural": "tickets",
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("session_key", models.CharField(blank=True, db_index=True, max_length=32)),
                ("action", models.CharField(max_length=32, verbose_name="action")),
                ("old_status", models.CharField(blank=True, max_length=24)),
                ("new_status", models.CharField(blank=True, max_length=24)),
                (
                    "actor_kind",
                    models.CharField(
                        choices=[
                            ("buyer", "Buyer"),
                            ("staff", "Staff"),
                            ("api", "API key"),
                            ("system", "ShopAgent itself"),
                        ],
                        max_length=8,
                    ),
                ),
                ("actor_name", models.CharField(blank=True, max_length=150, verbose_name="by")),
                ("note", models.TextField(blank=True, verbose_name="note")),
                (
                    "details",
                    models.JSONField(
                        default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                ("created_at", models.DateTimeField(verbose_name="time")),
                (
                    "change",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="tools.orderchange",
                    ),
                ),
                (
                    "refund",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="tools.refund",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        default="live",
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.shop",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="tools.ticket",
                    ),
                ),
            ],
            options={
                "verbose_name": "audit entry",
                "verbose_name_plural": "audit trail",
                "ordering": ["id"],
                "default_permissions": ("view",),
            },
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(
                fields=["shop", "status", "status_since"], name="tools_refun_shop_id_70fc5b_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(
                fields=["shop", "created_at"], name="tools_refun_shop_id_fe2fdd_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(
                fields=["buyer_id", "created_at"], name="tools_refun_buyer_i_dc4fb6_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="refund",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("amount__gt", 0), ("amount__lte", models.F("requested_amount"))
                ),
                name="refund_within_request",
            ),
        ),
        migrations.AddConstraint(
            model_name="refund",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("proposal__isnull", False),
                    models.Q(("started_by", ""), _negated=True),
                    _connector="OR",
                ),
                name="refund_has_a_person_behind_it",
            ),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(
                fields=["shop", "created_at"], name="tools_photo_shop_id_f5af37_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="payout",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "failed"), _negated=True),
                fields=("refund",),
                name="refund_paid_once",
            ),
        ),
        migrations.AddIndex(
            model_name="orderchange",
            index=models.Index(
                fields=["shop", "created_at"], name="tools_order_shop_id_05e0e6_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="orderchange",
            index=models.Index(
                fields=["shop", "status", "created_at"], name="tools_order_shop_id_08fce4_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="orderchange",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "requested")),
                fields=("order", "kind"),
                name="one_requested_change_of_a_kind",
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                fields=["buyer_id", "shop", "-placed_at"], name="tools_order_buyer_i_37d711_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                fields=["shop", "-placed_at"], name="tools_order_shop_id_69059d_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.UniqueConstraint(fields=("key", "shop"), name="one_order_per_number"),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(("reserved__lte", models.F("ceiling"))),
                name="order_never_overdrawn",
            ),
        ),
        migrations.AddIndex(
            model_name="inbounddelivery",
            index=models.Index(
                fields=["status", "received_at"], name="tools_inbou_status_bf1d5e_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="inbounddelivery",
            constraint=models.UniqueConstraint(
                fields=("key", "platform"), name="one_inbound_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="columnmapping",
            constraint=models.UniqueConstraint(
                fields=("signature", "shop"), name="one_mapping_per_header"
            ),
        ),
        migrations.AddConstraint(
            model_name="stockitem",
            constraint=models.UniqueConstraint(fields=("sku", "shop"), name="one_item_per_sku"),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                fields=["shop", "created_at"], name="tools_ticke_shop_id_851fd7_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                fields=["shop", "status", "created_at"], name="tools_ticke_shop_id_02610c_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="ticket",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "closed"), _negated=True),
                fields=("session_key",),
                name="one_open_ticket_per_session",
            ),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["action"], name="tools_audit_action_31a7a2_idx"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["actor_name"], name="tools_audit_actor_n_d6abc8_idx"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(
                fields=["shop", "created_at"], name="tools_audit_shop_id_670bca_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="inbounddelivery",
            index=models.Index(
                fields=["shop", "received_at"], name="tools_inbou_shop_id_cf656c_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                django.db.models.functions.text.Lower("email"),
                models.F("shop"),
                models.F("buyer_id"),
                condition=models.Q(("buyer_id", "")),
                name="guest_orders_by_email",
            ),
        ),
        migrations.AddIndex(
            model_name="refund",
            index=models.Index(
                fields=["shop", "status", "created_at"], name="tools_refun_shop_id_cc5f53_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="payout",
            index=models.Index(
                condition=models.Q(("next_check_at__isnull", False)),
                fields=["shop", "next_check_at"],
                name="payouts_to_check",
            ),
        ),
    ]
