import pytest
from django.utils import timezone

from policies.publishing import publish
from policies.retrieval import search

RETURNS = """\
# Returns

## Changing your mind

You can return anything within 7 days of delivery, for any reason.

## Faulty goods

Faulty goods can be returned within 15 days.

## Postage

You pay the postage unless the mistake was ours.

## What we cannot take back

These cannot be returned: food and engraved goods.
"""

RETURNS_ZH = """\
# 退货政策

## 无理由退货

签收后七天内可以无理由退货。

## 质量问题

有质量问题的商品，十五日内可以退换。

## 运费

退货运费由买家承担，发错货的除外。

## 不能退的商品

食品和定制商品不支持退货。
"""


@pytest.fixture
def texts():
    return {"returns.md": RETURNS, "退货.md": RETURNS_ZH}


@pytest.fixture
def version(db, texts):
    return publish(documents=texts)


@pytest.fixture
def ask(db):
    """The ids of the passages that a question finds now."""

    def ask(question, **options):
        return [hit.id for hit in search(question, now=timezone.now(), **options)]

    return ask
