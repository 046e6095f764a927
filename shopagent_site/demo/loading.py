"""Puts the demo shop in the database. Doing so again moves its dates up to today."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction

from evals.models import Suite
from evals.suites import import_tasks
from policies.publishing import publish
from policies.versions import current_version
from shopagent_site.demo.colleagues import ADMIN, hire
from shopagent_site.demo.files import FOLDER, SUITE_NAME, policies, table
from shopagent_site.demo.orders import order_data
from tools.models import Mode, Shop, StockItem
from tools.models.audit import SYSTEM
from tools.orders import upsert_order
from tools.shops import update_shop

POLICY_AGE = timedelta(days=90)


@transaction.atomic
def load_shop() -> None:
    data = table("shop")
    shop = update_shop(
        shop=Shop.live(),
        actor=SYSTEM,
        name=data["name"],
        return_address=data["return_address"],
        mode=Mode.AUTO,
    )
    # The first text is dated back, so that the demo's past can quote it.
    is_first = not current_version(shop.now()).has_text
    publish(documents=policies(), effective_at=shop.now() - POLICY_AGE if is_first else None)
    for sku, product in data["products"].items():
        values = {"title": f"{product['zh']} {product['en']}", "quantity": product["stock"]}
        StockItem.objects.update_or_create(shop=shop, sku=sku, defaults=values)
    now = shop.now().astimezone(shop.zone)
    for order_id in table("orders"):
        upsert_order(shop=shop, order_id=order_id, data=order_data(order_id, now=now))


def load_tasks() -> None:
    """Only once: each task keeps its own clock and orders, so its runs stay comparable."""
    if not Suite.objects.filter(name=SUITE_NAME).exists():
        with (FOLDER / "tasks.jsonl").open("rb") as file:
            import_tasks(file=file, suite_name=SUITE_NAME)


def renew_admin_password() -> str:
    """The account for each role gets the same one."""
    password = secrets.token_urlsafe(12)
    admin, _ = User.objects.update_or_create(
        username=ADMIN.name, defaults={"is_active": True, "is_staff": True, "is_superuser": True}
    )
    admin.set_password(password)
    admin.save(update_fields=["password"])
    hire(admin.password)
    return password
