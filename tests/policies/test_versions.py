from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from policies.errors import PolicyError
from policies.models import PolicyVersion
from policies.publishing import publish, withdraw
from policies.rules import Rules
from policies.versions import current_version, version_for_order

pytestmark = pytest.mark.django_db


def day(offset):
    return timezone.now() + timedelta(days=offset)


def test_a_new_shop_has_default_rules_and_no_text(ask):
    assert current_version(day(0)).rules == Rules(return_days=7, quality_days=15)
    assert ask("Who pays the postage?") == []


def test_an_order_is_judged_by_the_version_it_was_placed_under():
    old = publish(documents={"a.md": "Thirty days."}, effective_at=day(-10))
    publish(rules=Rules(return_days=3), effective_at=day(-2))
    assert version_for_order(placed_at=day(-5), now=day(0)) == old


def test_an_order_older_than_the_first_text_is_judged_by_the_current_version():
    publish(documents={"a.md": "Thirty days."}, effective_at=day(-10))
    newest = publish(rules=Rules(return_days=3))
    assert version_for_order(placed_at=day(-50), now=day(0)) == newest


def test_a_clock_frozen_before_the_first_text_sees_todays(version):
    assert current_version(day(-300)) == version


def test_a_scheduled_version_waits_for_its_date(ask):
    scheduled = publish(documents={"a.md": "Postage is free."}, effective_at=day(3))
    assert ask("postage") == []
    assert current_version(day(4)) == scheduled


def test_a_change_outlasts_a_version_scheduled_before_it(version):
    publish(rules=Rules(return_days=30), effective_at=day(3))
    publish(documents={"new.md": "Hello.", "退货.md": None}, rules=Rules(quality_days=60))
    later = current_version(day(4)).contents()
    assert later.rules == Rules(return_days=30, quality_days=60)
    assert set(later.documents) == {"new.md", "returns.md"}


def test_withdrawing_a_scheduled_version_takes_its_changes_out_of_later_ones():
    first = publish(rules=Rules(return_days=30), effective_at=day(3))
    publish(documents={"a.md": "Hello."}, effective_at=day(5))
    withdraw(version=first)
    assert current_version(day(6)).rules == Rules()
    assert current_version(day(6)).has_text


def test_a_version_in_force_cannot_be_withdrawn(version):
    with pytest.raises(PolicyError, match="already in force"):
        withdraw(version=version)


def test_publishing_the_same_text_makes_no_version(version, texts):
    assert publish(documents={n: t.replace("\n", "\r\n") for n, t in texts.items()}) == version


def test_one_empty_document_stops_the_whole_publication(version):
    with pytest.raises(PolicyError, match=r"b\.md: it is empty"):
        publish(documents={"a.md": "Fine.", "b.md": "# Only a title"})
    assert current_version(day(0)) == version


def test_citation_ids_survive_an_edit(version, texts, ask):
    edited = texts["returns.md"].replace("## Changing", "## Invoices\n\nOn request.\n\n## Changing")
    publish(documents={"returns.md": edited.replace("mistake was ours", "parcel was late")})
    assert ask("postage") == ["returns.md#3"]
    assert ask("invoice") == ["returns.md#5"]


def test_a_name_cannot_break_out_of_a_citation(ask):
    publish(documents={"our [new] terms#1.md": "Postage is free."})
    assert ask("postage") == ["our-new-terms-1.md#1"]


@pytest.mark.django_db(transaction=True)
def test_publishing_at_once_loses_no_document():
    def add(number):
        publish(documents={f"{number}.md": "Some text."})
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(6)))
    assert PolicyVersion.objects.first().documents.count() == 6


@pytest.mark.parametrize(
    ("sku", "agreed", "excluded"),
    [
        ("food-1", False, True),
        ("SEAFOOD-1", False, False),
        ("A[1]", False, True),
        ("A1", False, False),
        ("SWIM", False, False),
        ("SWIM", True, True),
    ],
)
def test_excluded_goods(sku, agreed, excluded):
    rules = Rules(excluded_skus=("FOOD-*", "A[1]"), excluded_if_agreed_skus=("SWIM",))
    assert rules.excludes(sku, agreed=agreed) is excluded
