import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SetAsideTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("call", models.CharField(max_length=200, unique=True)),
                ("path", models.CharField(max_length=200)),
                ("at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("storage_full", "The database's volume is full"),
                            ("worker_stopped", "The workers or the database have stopped"),
                            ("storage_low", "The database's volume is nearly full"),
                            ("task_set_aside", "A task kept killing its worker, and was set aside"),
                            ("model_failing", "The model is failing"),
                            ("budget_spent", "Today's model budget is spent"),
                            ("payout_failed", "A payout has failed"),
                            ("discrepancy", "A refund has a discrepancy"),
                            ("approval_overdue", "A refund has waited too long for approval"),
                            ("new_ticket", "A buyer is waiting for a person"),
                        ],
                        max_length=24,
                    ),
                ),
                ("key", models.CharField(max_length=80)),
                ("subject", models.CharField(max_length=200)),
                ("path", models.CharField(max_length=200)),
                ("opened_at", models.DateTimeField()),
                ("mail_due_at", models.DateTimeField(null=True)),
                ("webhook_due_at", models.DateTimeField(null=True)),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "key"), name="one_incident_at_once")
                ],
            },
        ),
    ]
