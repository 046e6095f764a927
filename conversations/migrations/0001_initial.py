import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import conversations.models.sessions


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tools", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DailyFigures",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("figures", models.JSONField()),
                ("counted_at", models.DateTimeField()),
            ],
            options={
                "verbose_name": "daily figures",
                "verbose_name_plural": "daily figures",
                "permissions": [("view_refund_totals", "Can view the amounts refunded each day")],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(editable=False, max_length=64, unique=True)),
                ("prompt", models.TextField(verbose_name="prompt")),
                ("base_url", models.CharField(blank=True, max_length=500, verbose_name="endpoint")),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                (
                    "parameters",
                    models.JSONField(blank=True, default=dict, verbose_name="parameters"),
                ),
                ("tools", models.JSONField(verbose_name="tools")),
                ("schema_hash", models.CharField(editable=False, max_length=64)),
                ("note", models.CharField(blank=True, max_length=200, verbose_name="note")),
                ("author", models.CharField(blank=True, max_length=150, verbose_name="by")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
            options={
                "verbose_name": "release",
                "verbose_name_plural": "releases",
                "permissions": [
                    ("promote_release", "Can promote a release that has passed its evals"),
                    ("override_release", "Can promote a release that has not passed its evals"),
                    ("rollback_release", "Can roll back a release"),
                ],
                "default_permissions": ("view", "add"),
            },
        ),
        migrations.CreateModel(
            name="ReplyWording",
            fields=[
                (
                    "name",
                    models.CharField(
                        editable=False,
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                        verbose_name="reply",
                    ),
                ),
                ("en", models.TextField(blank=True, max_length=1000, verbose_name="English")),
                ("zh", models.TextField(blank=True, max_length=1000, verbose_name="Chinese")),
                ("edited_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "verbose_name": "reply",
                "verbose_name_plural": "replies",
                "ordering": ["name"],
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "trace_id",
                    models.UUIDField(default=uuid.uuid4, unique=True, verbose_name="trace"),
                ),
                ("number", models.PositiveIntegerField()),
                ("message_id", models.CharField(blank=True, max_length=128)),
                ("sender", models.CharField(max_length=32)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("ask", "Ask"),
                            ("confirm", "Confirm"),
                            ("decline", "Decline"),
                            ("verify", "Verify"),
                        ],
                        default="ask",
                        max_length=8,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done")],
                        max_length=8,
                    ),
                ),
                ("received_at", models.DateTimeField(verbose_name="received")),
                ("started_at", models.DateTimeField(null=True)),
                ("engine", models.CharField(blank=True, max_length=8, verbose_name="engine")),
                (
                    "intent",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("order_status", "Order status"),
                            ("track_shipping", "Track a parcel"),
                            ("list_orders", "List orders"),
                            ("policy", "Policy question"),
                            ("refund", "Refund request"),
                            ("refund_status", "Refund progress"),
                            ("cancel_order", "Cancel an order"),
                            ("change_address", "Change the address"),
                            ("stock", "Stock question"),
                            ("handoff", "Ask for a person"),
                            ("smalltalk", "Small talk"),
                            ("other", "Something else"),
                        ],
                        max_length=16,
                        verbose_name="intent",
                    ),
                ),
                (
                    "stop_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("final_answer", "Answered"),
                            ("max_steps", "Step limit reached"),
                            ("empty_answer", "Empty answer"),
                            ("model_error", "Model error"),
                            ("with_staff", "With staff"),
                        ],
                        max_length=16,
                        verbose_name="stop reason",
                    ),
                ),
                (
                    "awaiting",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("details", "Details from the buyer"),
                            ("confirmation", "The buyer's confirmation"),
                            ("staff", "A person"),
                        ],
                        max_length=16,
                        verbose_name="awaiting",
                    ),
                ),
                (
                    "model_calls",
                    models.PositiveSmallIntegerField(default=0, verbose_name="model calls"),
                ),
                (
                    "prompt_tokens",
                    models.PositiveIntegerField(default=0, verbose_name="prompt tokens"),
                ),
                (
                    "completion_tokens",
                    models.PositiveIntegerField(default=0, verbose_name="completion tokens"),
                ),
                ("cost", models.PositiveBigIntegerField(default=0, verbose_name="cost")),
                ("latency_ms", models.PositiveIntegerField(default=0, verbose_name="latency")),
                (
                    "rating",
                    models.CharField(
                        blank=True,
                        choices=[("up", "Helpful"), ("down", "Not helpful")],
                        max_length=4,
                        verbose_name="rating",
                    ),
                ),
                ("order_key", models.CharField(blank=True, max_length=64)),
                ("tools", models.TextField(blank=True)),
                ("errors", models.TextField(blank=True)),
                ("guards", models.TextField(blank=True)),
                (
                    "answered_proposal",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tools.proposal",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="conversations.release",
                        verbose_name="release",
                    ),
                ),
            ],
            options={
                "verbose_name": "turn",
                "verbose_name_plural": "turns",
            },
        ),
        migrations.CreateModel(
            name="WidgetSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("color", models.CharField(default="#2f5bd8", max_length=7, verbose_name="colour")),
                (
                    "greeting_en",
                    models.TextField(
                        blank=True, max_length=300, verbose_name="greeting in English"
                    ),
                ),
                (
                    "greeting_zh",
                    models.TextField(
                        blank=True, max_length=300, verbose_name="greeting in Chinese"
                    ),
                ),
                ("origins", models.JSONField(default=list, verbose_name="allowed sites")),
                ("edited_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "verbose_name": "chat widget",
                "verbose_name_plural": "chat widget",
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="IntentExample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(verbose_name="message")),
                ("fingerprint", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("order_status", "Order status"),
                            ("track_shipping", "Track a parcel"),
                            ("not_received", "Parcel not received"),
                            ("list_orders", "List orders"),
                            ("policy", "Policy question"),
                            ("refund", "Refund request"),
                            ("refund_quote", "What a refund would come to"),
                            ("refund_status", "Refund progress"),
                            ("withdraw_refund", "Withdraw a refund request"),
                            ("return_tracking", "Goods sent back"),
                            ("cancel_order", "Cancel an order"),
                            ("change_address", "Change the address"),
                            ("stock", "Stock question"),
                            ("handoff", "Ask for a person"),
                            ("complaint", "Anger or a complaint"),
                            ("greeting", "Greeting"),
                            ("thanks", "Thanks"),
                            ("goodbye", "Goodbye"),
                            ("acknowledgement", "Acknowledgement"),
                            ("never_mind", "Never mind"),
                            ("smalltalk", "Small talk"),
                            ("other", "Something else"),
                        ],
                        max_length=20,
                        verbose_name="read as",
                    ),
                ),
                (
                    "filed_at",
                    models.DateTimeField(auto_now=True, db_index=True, verbose_name="filed at"),
                ),
                (
                    "filed_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="filed by",
                    ),
                ),
            ],
            options={
                "verbose_name": "example message",
                "verbose_name_plural": "example messages",
                "ordering": ["-filed_at"],
            },
        ),
        migrations.CreateModel(
            name="Rollout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stamp", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("configured", "Taken from the settings"),
                            ("promoted", "Promoted"),
                            ("canary", "Canary"),
                            ("canary_ended", "Canary rolled back"),
                            ("rolled_back", "Rolled back"),
                        ],
                        max_length=16,
                    ),
                ),
                ("shares", models.JSONField(default=list)),
                ("actor_name", models.CharField(blank=True, max_length=150, verbose_name="by")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("report", models.PositiveBigIntegerField(null=True)),
                ("overridden", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "canary",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="conversations.release",
                    ),
                ),
                (
                    "configured",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="conversations.release",
                        to_field="fingerprint",
                    ),
                ),
                (
                    "fallback",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="conversations.rollout",
                    ),
                ),
                (
                    "live",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="conversations.release",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "key",
                    models.CharField(
                        default=conversations.models.sessions.new_key,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("public_id", models.CharField(max_length=64, verbose_name="session")),
                ("buyer_id", models.CharField(blank=True, max_length=128, verbose_name="buyer")),
                ("language", models.CharField(max_length=2, verbose_name="language")),
                ("accepted", models.PositiveIntegerField(default=0, verbose_name="turns")),
                ("finished", models.PositiveIntegerField(default=0)),
                ("focus", models.JSONField(default=dict)),
                ("summary", models.JSONField(default=dict)),
                ("summarised", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(verbose_name="started")),
                ("last_active_at", models.DateTimeField(verbose_name="last active")),
                (
                    "offer",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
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
                "verbose_name": "session",
                "verbose_name_plural": "sessions",
            },
        ),
        migrations.CreateModel(
            name="GuestCode",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sender", models.CharField(db_index=True, max_length=32)),
                ("order_key", models.CharField(db_index=True, max_length=64)),
                ("created_at", models.DateTimeField(db_index=True)),
                ("mailbox", models.CharField(blank=True, db_index=True, max_length=32)),
                ("digest", models.CharField(blank=True, db_index=True, max_length=32)),
                ("mail_due_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("verified_at", models.DateTimeField(null=True)),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.order",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guest_codes",
                        to="conversations.session",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="TokenCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("sender", models.CharField(blank=True, max_length=32)),
                ("tokens", models.PositiveBigIntegerField()),
            ],
            options={
                "verbose_name": "model usage",
                "verbose_name_plural": "model usage",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("day", "sender"), name="one_count_a_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="Trace",
            fields=[
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="trace",
                        serialize=False,
                        to="conversations.turn",
                    ),
                ),
                ("steps", models.JSONField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="turn",
            name="session",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="turns",
                to="conversations.session",
            ),
        ),
        migrations.AddField(
            model_name="turn",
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
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("turn_number", models.PositiveIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[("buyer", "Buyer"), ("agent", "Agent"), ("staff", "Staff")],
                        max_length=8,
                    ),
                ),
                ("author", models.CharField(blank=True, max_length=150)),
                (
                    "notice",
                    models.CharField(
                        blank=True, choices=[("joined", "Joined"), ("left", "Left")], max_length=8
                    ),
                ),
                ("text", models.TextField()),
                ("citations", models.JSONField(default=list)),
                ("choices", models.JSONField(default=list)),
                ("tool_calls", models.JSONField(default=list)),
                ("proposal_summary", models.TextField(blank=True)),
                ("vendor_fields", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField()),
                (
                    "news",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="told_in",
                        to="tools.auditentry",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tools.photo",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tools.proposal",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="conversations.session",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="conversations.turn",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="UnansweredQuestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(verbose_name="question")),
                ("fingerprint", models.CharField(db_index=True, max_length=64)),
                ("asked_at", models.DateTimeField(auto_now_add=True, verbose_name="last asked")),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="conversations.session",
                        verbose_name="session",
                    ),
                ),
            ],
            options={
                "verbose_name": "unanswered question",
                "verbose_name_plural": "unanswered questions",
                "default_permissions": ("view", "delete"),
            },
        ),
        migrations.CreateModel(
            name="Buyer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("buyer_id", models.CharField(max_length=128, verbose_name="buyer")),
                ("profile", models.JSONField(default=dict)),
                ("last_seen_at", models.DateTimeField(verbose_name="last active")),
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
                "verbose_name": "buyer",
                "verbose_name_plural": "buyers",
                "permissions": [("forget_buyer", "Can erase what the agent remembers of a buyer")],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(
                        fields=["shop", "-last_seen_at"], name="conversatio_shop_id_1b118b_idx"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("buyer_id", "shop"), name="one_profile_per_buyer"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("buyer_id", ""), _negated=True),
                        name="guests_have_no_profile",
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                fields=["shop", "-last_active_at"], name="conversatio_shop_id_4a11ee_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                fields=["buyer_id", "-created_at"], name="conversatio_buyer_i_0f5da5_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("offer__isnull", False)),
                fields=["offer"],
                name="session_by_offer",
            ),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(
                fields=("public_id", "buyer_id", "shop"), name="session_id_scoped_to_buyer"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                fields=["sender", "received_at"], name="conversatio_sender_312764_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                fields=["shop", "received_at"], name="conversatio_shop_id_ee68b6_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("errors__gt", "")),
                fields=["shop", "received_at"],
                name="turns_with_errors",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("guards__gt", "")),
                fields=["shop", "received_at"],
                name="turns_with_guards",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("answered_proposal__isnull", False)),
                fields=["answered_proposal"],
                name="turn_by_proposal",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("release__isnull", False)),
                fields=["release"],
                name="turns_by_release",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("rating__gt", "")),
                fields=["shop", "rating", "received_at"],
                name="turns_by_rating",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("order_key__gt", "")),
                fields=["order_key"],
                name="turns_by_order",
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("session", "number"), name="turns_in_order"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "running")),
                fields=("session",),
                name="one_running_turn",
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(
                condition=models.Q(("message_id__gt", "")),
                fields=("session", "message_id"),
                name="one_turn_per_message_id",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                fields=["session", "turn_number"], name="conversatio_session_3f435e_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("photo__isnull", False)),
                fields=["photo"],
                name="message_by_photo",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("proposal__isnull", False)),
                fields=["proposal"],
                name="message_by_proposal",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("news__isnull", False)), fields=("news",), name="news_told_once"
            ),
        ),
    ]
