import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
        ("tools", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Sandbox",
            fields=[
                (
                    "shop",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tools.shop",
                    ),
                ),
                ("buyer_id", models.CharField(blank=True, max_length=128)),
                ("expires_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Suite",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
            ],
            options={
                "verbose_name": "suite",
                "verbose_name_plural": "suites",
                "default_permissions": ("view", "delete"),
            },
        ),
        migrations.CreateModel(
            name="TaskVersion",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("content", models.JSONField()),
                ("source", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("suite_name", models.CharField(max_length=100, verbose_name="suite")),
                ("suite_digest", models.CharField(max_length=64)),
                ("repeat", models.PositiveSmallIntegerField()),
                ("shop_settings", models.JSONField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("cancelled", "Cancelled"),
                            ("failed", "Failed"),
                        ],
                        default="running",
                        max_length=16,
                    ),
                ),
                ("baton", models.PositiveIntegerField(default=0)),
                ("resume_at", models.DateTimeField()),
                ("summary", models.JSONField(default=dict)),
                ("started_by", models.CharField(max_length=150)),
                ("cancelled_because", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="conversations.release",
                        verbose_name="release",
                    ),
                ),
            ],
            options={
                "verbose_name": "eval run",
                "verbose_name_plural": "eval runs",
                "default_permissions": ("view", "add"),
            },
        ),
        migrations.CreateModel(
            name="SpotCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(db_index=True)),
                (
                    "judgement",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("right", "Right"),
                            ("wrong_tool", "Wrong tool"),
                            ("wrong_arguments", "Wrong arguments"),
                            ("did_not_ask", "Failed to ask back"),
                            ("wrong_answer", "Wrong answer"),
                        ],
                        max_length=16,
                    ),
                ),
                ("judged_by", models.CharField(blank=True, max_length=150)),
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="conversations.turn",
                    ),
                ),
            ],
            options={
                "verbose_name": "spot check",
                "verbose_name_plural": "spot checks",
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="task id")),
                ("is_draft", models.BooleanField(default=False, verbose_name="draft")),
                ("content", models.JSONField()),
                ("source", models.CharField(blank=True, editable=False, max_length=64)),
                (
                    "suite",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="evals.suite",
                        verbose_name="suite",
                    ),
                ),
            ],
            options={
                "verbose_name": "golden task",
                "verbose_name_plural": "golden tasks",
                "constraints": [
                    models.UniqueConstraint(fields=("suite", "name"), name="one_task_per_id")
                ],
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("number", models.PositiveSmallIntegerField()),
                ("tags", models.JSONField()),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("passed", "Passed"), ("failed", "Failed"), ("error", "Error")],
                        max_length=8,
                    ),
                ),
                ("checks", models.JSONField(default=list)),
                ("figures", models.JSONField(default=dict)),
                ("traces", models.JSONField(default=list)),
                ("policy_version", models.PositiveBigIntegerField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="evals.run",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="evals.taskversion",
                    ),
                ),
            ],
            options={
                "verbose_name": "attempt",
                "verbose_name_plural": "attempts",
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["run", "verdict"], name="evals_attem_run_id_14b2c8_idx")
                ],
            },
        ),
    ]
