import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("markdown", models.TextField()),
                ("passage_values", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="PolicyVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("effective_at", models.DateTimeField(verbose_name="in force from")),
                ("has_text", models.BooleanField(default=False)),
                ("rule_values", models.JSONField(default=dict)),
                ("note", models.CharField(blank=True, max_length=200, verbose_name="note")),
                (
                    "published_at",
                    models.DateTimeField(auto_now_add=True, verbose_name="published at"),
                ),
                ("revision", models.UUIDField(default=uuid.uuid4, editable=False)),
                (
                    "documents",
                    models.ManyToManyField(related_name="versions", to="policies.document"),
                ),
                (
                    "published_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="published by",
                    ),
                ),
            ],
            options={
                "verbose_name": "policy version",
                "verbose_name_plural": "policy versions",
                "ordering": ["-effective_at", "-pk"],
                "permissions": [("publish_policyversion", "Can publish policies and rules")],
                "default_permissions": ["view"],
            },
        ),
    ]
