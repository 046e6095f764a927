from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.utils import timezone

from policies.clauses import find_clause
from policies.models import PolicyVersion
from policies.versions import current_version
from shopagent_site.demo.loading import load_shop, renew_admin_password
from tests.factories import make_refund
from tools.models import Order, OrderStatus, Refund, StockItem

pytestmark = pytest.mark.django_db


def test_it_has_orders_in_every_state_and_none_from_the_future():
    load_shop()

    assert set(Order.objects.values_list("status", flat=True)) == set(OrderStatus.values)
    assert not Order.objects.filter(placed_at__gt=timezone.now()).exists()


def test_loading_again_later_moves_the_dates_and_duplicates_nothing(time_machine):
    def counts():
        return [model.objects.count() for model in (Order, StockItem, PolicyVersion, Refund)]

    load_shop()
    make_refund("PW4003", buyer="emma")
    before, delivered_at = counts(), Order.objects.get(number="PW4002").delivered_at
    time_machine.move_to(timezone.now() + timedelta(days=40))

    load_shop()

    assert counts() == before
    assert Order.objects.get(number="PW4002").delivered_at - delivered_at == timedelta(days=40)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_clauses_cited_agree_with_the_rules(language):
    load_shop()
    version = current_version(timezone.now())

    assert f" {version.rules.return_days} " in find_clause(version, "return_window", language).text
    assert (
        f" {version.rules.quality_days} " in find_clause(version, "quality_window", language).text
    )


def test_only_the_newest_admin_password_works():
    old, new = renew_admin_password(), renew_admin_password()

    admin = User.objects.get(username="admin")
    assert admin.check_password(new) and not admin.check_password(old)


def test_the_demo_never_touches_a_real_shop(client):
    with pytest.raises(CommandError, match="shopagent demo"):
        call_command("demo")

    assert not Order.objects.exists()
    assert client.get("/demo/token/emma").status_code == 404
