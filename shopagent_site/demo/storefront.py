"""The demo's shop page. It signs anybody in as any buyer, so only the demo routes to it."""

from datetime import timedelta
from typing import Any

from babel.dates import format_date
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from conversations.identity import sign_buyer_token
from shopagent_site.demo.files import table
from tools import money
from tools.models import Order, Shop

LANGUAGES = ("zh", "en")
TOKEN_LIFETIME = timedelta(minutes=15)
GUEST_QUESTIONS = ("returns", "delivery", "invoice", "warranty", "stock", "person")
BUYER_QUESTIONS = ("returns", "stock", "person")


def storefront(request: HttpRequest) -> HttpResponse:
    language = request.GET.get("lang")
    if language not in LANGUAGES:
        language = "zh" if request.LANGUAGE_CODE.startswith("zh") else "en"
    shop = Shop.live()
    data = _in_language(table("shop"), language)
    text = _in_language(table("storefront"), language)
    buyers = data["buyers"]
    speaker = next(key for key, buyer in buyers.items() if buyer["language"] == language)
    buyer_id = request.GET.get("buyer", speaker)
    buyer = buyers.get(buyer_id)
    products = {
        sku: _product_card(product, shop, language) for sku, product in data["products"].items()
    }
    orders = Order.objects.filter(buyer_id=buyer_id, number__in=table("orders"))
    context = {
        "language": language,
        "words": text["words"],
        "buyers": buyers,
        "buyer": buyer,
        "buyer_id": buyer_id if buyer else "guest",
        "questions": [
            text["questions"][name] for name in (BUYER_QUESTIONS if buyer else GUEST_QUESTIONS)
        ],
        "orders": [
            _order_card(order, shop, products, text, language)
            for order in orders.order_by("number")
        ],
        "products": products.values(),
    }
    return render(request, "demo/storefront.html", context)


@never_cache
def token(request: HttpRequest, buyer_id: str) -> HttpResponse:
    """A real shop would take the buyer from its own session, never from the address."""
    if buyer_id not in table("shop")["buyers"]:
        raise Http404
    return JsonResponse({"token": sign_buyer_token(buyer_id, TOKEN_LIFETIME)})


def _in_language(value: Any, language: str) -> Any:
    """Replace each `{zh, en}` table by its text in one language."""
    if not isinstance(value, dict):
        return value
    if value.keys() == set(LANGUAGES):
        return value[language]
    return {key: _in_language(item, language) for key, item in value.items()}


def _product_card(product: dict[str, Any], shop: Shop, language: str) -> dict[str, Any]:
    price = money.display(money.to_minor(product["price"], shop.currency), shop.currency, language)
    return product | {"title": product[language], "price": price}


def _order_card(
    order: Order, shop: Shop, products: dict[str, Any], text: dict[str, Any], language: str
) -> dict[str, Any]:
    entry = table("orders")[order.number]
    question = text["order_questions"].get(entry.get("ask"))
    return {
        "id": order.number,
        "status": order.status,
        "status_label": text["statuses"][order.status],
        "placed": format_date(shop.day_of(order.placed_at), locale=language),
        "total": money.display(order.total, order.currency, language),
        "lines": [products[sku] | {"quantity": count} for sku, count in entry["lines"].items()],
        "question": question and question["text"].format(order=order.number),
        "hint": question and question["hint"],
    }
