"""The stock list that the shop keeps up to date."""

from collections.abc import Iterable

from django.db.models import Case, IntegerField, Value, When
from pydantic import Field

from policies.ranking.thesaurus import shipped_thesaurus
from policies.ranking.tokens import tokenize
from tools.models import Shop, StockItem
from tools.order_data import Part
from tools.validation import Text

MAX_MATCHES = 5
MAX_TERMS = 12


class StockData(Part):
    sku: Text = Field(min_length=1, max_length=200)
    title: Text = Field(min_length=1, max_length=500)
    quantity: int = Field(ge=0, lt=2**31)


def update_stock(*, shop: Shop, items: Iterable[StockData]) -> None:
    latest = {item.sku: StockItem(shop=shop, **item.model_dump()) for item in items}
    StockItem.objects.bulk_create(
        latest.values(),
        update_conflicts=True,
        unique_fields=["sku", "shop"],
        update_fields=["title", "quantity"],
    )


def find_stock(*, shop: Shop, query: str) -> list[StockItem]:
    """The products whose SKU the query names, or else whose titles share most of its words."""
    items = StockItem.objects.of(shop)
    words = [word.strip("?？,，.。") for word in [query, *query.split()[:MAX_TERMS]]]
    if by_sku := list(items.filter(sku__in={*words, *map(str.upper, words)})[:MAX_MATCHES]):
        return by_sku

    # The stem of "batteries" is "batteri", which "battery" does not contain.
    terms = {
        "".join(t.phrase).removesuffix("i") for t in shipped_thesaurus().terms(tokenize(query))
    }
    shared = sum(
        (
            Case(When(title__icontains=term, then=len(term)), default=0)
            for term in sorted(terms, key=len, reverse=True)[:MAX_TERMS]
            if len(term) > 2 or not term.isascii()
        ),
        start=Value(0, IntegerField()),
    )
    ranked = items.annotate(shared=shared).filter(shared__gt=0).order_by("-shared", "title")
    best = list(ranked[:MAX_MATCHES])
    return [item for item in best if item.shared == best[0].shared]
