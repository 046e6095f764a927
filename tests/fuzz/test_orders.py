from contextlib import suppress
from decimal import Decimal

import pytest
from django.test import override_settings
from hypothesis import example, given
from hypothesis import strategies as st

from tests.fuzz.inputs import altered, damaged, fuzz, phrases
from tests.orders import sources
from tools.connectors.spreadsheets.cells import Spelling
from tools.errors import InvalidInput
from tools.models import InboundDelivery, InboundStatus, Order

pytestmark = pytest.mark.django_db

CELLS = phrases([*"0129.,-/: ¥$€T+年月日时点'\"=", "2027", "12", "000", "Jan", "PM", "GMT", "下午"])
LINE = {"sku": "K1", "title": "Kettle", "quantity": "1", "unit_price": "100.00"}
PLAIN = sources.plain_row(currency="CNY", refunded="0", delivered_at="", discount="0", **LINE)
ROWS = [PLAIN, sources.shopify_row(), sources.taobao_row()]
WORKBOOK = sources.workbook([list(PLAIN), list(PLAIN.values())])
PARCEL = {"status": "success", "tracking_number": "SF1", "updated_at": "2027-01-03T09:00:00Z"}
SHOPIFY = sources.shopify_order(refunds=[sources.shopify_refund("5.00")], fulfillments=[PARCEL])
WOO = sources.woo_order(refunds=[{"id": 1, "total": "-5.00"}], shipping_total="0.00")


def is_imported_or_explained(data):
    Order.objects.all().delete()
    try:
        report = sources.import_file(data)
    except InvalidInput as refusal:
        return bool(str(refusal))
    return report["created"] == Order.objects.count()


@fuzz
@given(
    cents=st.integers(0, 10**11),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    form=st.sampled_from(["{}", "¥{}", "{} 元", "CNY {}"]),
)
def test_an_amount_is_read_back_however_it_is_spelled(cents, marks, form):
    amount = Decimal(cents).scaleb(-2)
    text = form.format(f"{amount:,.2f}".translate(str.maketrans(",.", marks)))

    assert Spelling(amounts=list, times=list, day_first=None).amount(text, "CNY") == amount


@fuzz
@given(CELLS)
def test_any_cell_is_read_or_refused(text):
    spelling = Spelling(amounts=lambda: [text], times=lambda: [text], day_first=None)

    with suppress(InvalidInput):
        assert spelling.amount(text, "CNY") >= 0
    with suppress(InvalidInput):
        assert spelling.time(text).isoformat()


@fuzz
@given(st.sampled_from(ROWS), st.data())
def test_a_row_with_any_cell_is_imported_or_explained(row, data):
    cells = data.draw(st.dictionaries(st.sampled_from(list(row)), CELLS, min_size=1, max_size=2))

    assert is_imported_or_explained(sources.csv_file(row | cells))


@fuzz
@given(damaged(sources.csv_file(PLAIN, PLAIN | {"order_id": "1002"})) | damaged(WORKBOOK))
@example(WORKBOOK.replace(b"PK\1\2\x14\3\x14", b"PK\1\2\x14\3\x40"))  # A future version of ZIP.
def test_a_damaged_file_is_imported_or_explained(data):
    assert is_imported_or_explained(data)


@pytest.mark.parametrize(
    ("send", "order"), [(sources.from_shopify, SHOPIFY), (sources.from_woo, WOO)]
)
@override_settings(
    SHOPAGENT_SHOPIFY_SECRET=sources.SECRET, SHOPAGENT_WOOCOMMERCE_SECRET=sources.SECRET
)
@fuzz
@given(data=st.data())
def test_any_payload_of_a_platform_is_stored_or_explained(send, order, data):
    Order.objects.all().delete()
    InboundDelivery.objects.all().delete()

    assert send(data.draw(altered(order))).status_code == 200

    delivery = InboundDelivery.objects.get()
    assert delivery.status != InboundStatus.QUEUED
    assert Order.objects.exists() or delivery.remark
