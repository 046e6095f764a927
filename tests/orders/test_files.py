import json
from datetime import datetime

import pytest
from django.core.management import CommandError

from tests.commands import output_of
from tests.factories import call_tool
from tests.orders.sources import (
    csv_file,
    import_file,
    import_rows,
    order,
    plain_row,
    shopify_row,
    taobao_row,
    workbook,
)
from tools.connectors.spreadsheets import tables
from tools.errors import InvalidInput
from tools.models import Order

TAOBAO_NUMBER = "3210987654321098765"


def command(tmp_path, data, *options):
    (file := tmp_path / "orders.csv").write_bytes(data)
    output = output_of("import_orders", str(file), "--json", *options)
    return json.loads(output)


def only_error(result):
    [error] = result["errors"]
    return error["message"]


def test_the_command_reports_each_order_and_changes_nothing_the_second_time(tmp_path):
    first, second = (command(tmp_path, csv_file(shopify_row())) for _ in range(2))

    listed = {"order_id": "#1001", "status": "shipped", "total": "100.00", "currency": "CNY"}
    assert (first["created"], first["errors"], first["orders"]) == (1, [], [listed])
    assert (second["created"], second["updated"], second["unchanged"]) == (0, 0, 1)


def test_a_dry_run_stores_nothing(tmp_path):
    import_rows(plain_row())
    data = csv_file(plain_row(status="shipped"), plain_row(order_id="1002"))

    result = command(tmp_path, data, "--dry-run")

    assert (result["created"], result["updated"]) == (1, 1)
    assert [each.status for each in Order.objects.all()] == ["paid"]


def test_the_command_fails_for_a_refused_row_and_keeps_the_others(tmp_path):
    with pytest.raises(CommandError, match=r"1 of 2 orders refused\. Row 3: total"):
        command(tmp_path, csv_file(plain_row(), plain_row(order_id="1002", total="lots")))

    assert Order.objects.count() == 1


@pytest.mark.parametrize("number", [f'="{TAOBAO_NUMBER}"', f"\t{TAOBAO_NUMBER}\t"])
def test_a_gbk_export_with_guarded_numbers(number):
    import_file(csv_file(taobao_row(订单编号=number), encoding="gbk"))

    stored = order(TAOBAO_NUMBER)
    assert (stored.buyer_id, stored.status, stored.total) == ("小林的店", "shipped", 95_00)
    assert stored.placed_at.isoformat() == "2027-01-02T02:00:00+00:00"
    assert [(x["quantity"], x["unit_price"]) for x in stored.lines] == [(2, 45_00)]
    assert stored.shipments[0]["tracking_number"] == "SF1234567890"


def test_a_rounded_order_number_refuses_its_row():
    result = import_rows(taobao_row(订单编号="3.21E+18"), taobao_row())

    assert (result["created"], result["errors"][0]["row"]) == (1, 2)
    assert "rounded it to 3.21E+18" in only_error(result)


def test_numbers_whose_lost_digits_all_became_zeros_are_refused():
    zeroed = taobao_row(订单编号="3210987654321100000")

    assert "rounded" in only_error(import_rows(zeroed))
    assert import_rows(zeroed, taobao_row())["created"] == 2


@pytest.mark.parametrize("number", ["1,001", "1001.0", "'1001", "＃１００１"])
def test_spellings_of_an_order_number(number):
    import_rows(plain_row(), plain_row(order_id=number))

    assert [each.key for each in Order.objects.all()] == ["1001"]


def test_a_workbook_with_a_title_and_typed_cells():
    placed = datetime.fromisoformat("2027-01-02 10:00")
    rows = [[], ["Orders"], list(plain_row()), [1001, 7, "paid", 0.1 + 0.2, placed], []]

    result = import_file(workbook([["Notes"]], [*rows, [3.21e18, 7, "paid", 1, placed]]))

    assert (order().buyer_id, order().total, order().placed_at.hour) == ("7", 30, 2)
    assert result["errors"][0]["row"] == 6
    assert "rounded" in only_error(result)


def test_taobao_takes_refunds_off_the_amount_paid():
    import_rows(taobao_row(总金额="95.00", 买家实际支付金额="65.00", 退款金额="30.00"))

    assert (order(TAOBAO_NUMBER).total, order(TAOBAO_NUMBER).balance) == (95_00, 65_00)


def test_products_without_prices_are_one_line():
    import_rows(taobao_row(宝贝标题="电热水壶，茶杯"))

    assert [(x["quantity"], x["unit_price"]) for x in order(TAOBAO_NUMBER).lines] == [(1, 90_00)]


def test_a_shopify_order_spans_rows_and_keeps_each_discount_on_its_line():
    mug = {
        "Name": "#1001",
        "Lineitem name": "Mug",
        "Lineitem price": "20",
        "Lineitem discount": "5",
    }
    rows = [shopify_row(Total="115.00"), mug]

    import_rows(*rows, *rows)

    assert [(x["sku"], x["paid"]) for x in order().lines] == [("K1", 100_00), ("Mug", 15_00)]
    assert (order().buyer_id, order().delivered_at) == ("ann@example.com", None)


@pytest.mark.parametrize(
    ("cells", "status", "balance"),
    [
        ({"Financial_Status": "pending"}, "unpaid", 0),
        ({"Financial_Status": "voided", "Cancelled_at": "2027-01-02"}, "cancelled", 0),
        ({"Financial_Status": "refunded"}, "shipped", 0),
        ({"Financial_Status": "partially_paid", "Outstanding_Balance": "60"}, "shipped", 40_00),
        ({"Fulfillment_Status": "unfulfilled", "Refunded_Amount": "10"}, "paid", 90_00),
    ],
)
def test_only_money_that_the_shop_holds_is_refundable(cells, status, balance):
    import_rows(shopify_row(**cells))

    assert (order().status, order().balance) == (status, balance)


@pytest.mark.parametrize("buyer_id", ["", "t**8"])
def test_an_order_with_no_buyer_id_is_kept_and_shown_to_no_buyer(buyer_id):
    import_rows(plain_row(buyer_id=buyer_id))

    assert order().buyer_id == ""
    assert not any(call_tool("get_order", buyer=b, order_id="1001").ok for b in ("", buyer_id))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_encoding_separator_case_title_and_empty_rows_make_no_difference(separator, encoding):
    row = plain_row(status="PAID", title="Théière émaillée, grande", unit_price="100")
    table = csv_file({k.upper().replace("_", " "): v for k, v in row.items()}, separator=separator)

    import_file(f"Orders, January\r\n\r\n{table.decode()}{separator * 6}\r\n".encode(encoding))

    assert (order().total, order().lines[0]["title"]) == (100_00, "Théière émaillée, grande")


@pytest.mark.parametrize(
    "total",
    ["1,234.50", "1.234,50", "1 234,5", "1'234.50", "¥1234.5", "１２３４．５元", "1234.500"],
)
def test_spellings_of_an_amount(total):
    import_rows(plain_row(total=total))

    assert order().total == 1234_50


@pytest.mark.parametrize(
    "placed_at",
    [
        "2027/1/25 14:30",
        "2027年1月25日 下午2:30",
        "25.01.2027 14:30",
        "1/25/27 2:30 PM",
        "Jan 25, 2027 2:30pm",
        "2027-01-25 01:30:00 -0500",
        "25 January 2027 14:30 GMT+8",
        "46412.6041666667",
    ],
)
def test_spellings_of_a_time(placed_at):
    import_rows(plain_row(placed_at=placed_at))

    assert order().placed_at.isoformat() == "2027-01-25T06:30:00+00:00"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"total": "1.234"}, "decimals or thousands"),
        ({"total": "-5"}, "not an amount"),
        ({"total": "#DIV/0!"}, "not an amount"),
        ({"total": "$5"}, "not in CNY"),
        ({"total": ""}, "total: It is empty"),
        ({"placed_at": "01/02/2027"}, "day or the month"),
        ({"placed_at": "January 2027"}, "not a time"),
        ({"placed_at": "2027-01-02 10:00 CST"}, "not a time"),
        ({"status": "lost"}, "“lost” is not a known status"),
        ({"currency": "yuan"}, "not a currency code"),
        ({"title": "Mug", "quantity": "1.5"}, "whole number"),
    ],
)
def test_a_doubtful_cell_refuses_its_order(cells, cause):
    assert cause in only_error(import_rows(plain_row(**cells)))
    assert not Order.objects.exists()


def test_the_other_rows_settle_an_ambiguous_spelling():
    doubtful = plain_row(total="1.234", placed_at="01/02/2027 12:00")

    import_rows(doubtful, plain_row(order_id="1002", total="9,50", placed_at="25/01/2027"))

    assert (order().total, order().placed_at.month) == (1234_00, 2)


def test_an_option_settles_the_dates(tmp_path):
    command(tmp_path, csv_file(plain_row(placed_at="01/02/2027 12:00")), "--dates=month-first")

    assert order().placed_at.month == 1


def test_rows_of_one_order_must_agree():
    assert "differs from row 2" in only_error(import_rows(plain_row(), plain_row(total="5")))


def test_a_stray_separator_refuses_its_row():
    data = b"order_id,status,placed_at,total\n1001,paid,2027-01-02,1,234.00\n"

    assert "more cells" in only_error(import_file(data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a CSV"),
        (b"PK\x03\x04 cut short", "cannot be opened"),
        (b"<html><table>", "web page"),
        (
            "订单编号,买家实际支付金额,订单创建时间\n1,2,2027-01-02".encode(),
            "no column for: 订单状态",
        ),
        (csv_file(plain_row(TOTAL="1")), "Two columns"),
        (csv_file(plain_row()) + b'1002,"B2,paid,1,2027-01-02\n1003', "Row 3 opens a quotation"),
        (workbook([list(plain_row())], [list(plain_row())]), "Several sheets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        import_file(data)

    assert not Order.objects.exists()


def test_the_parts_of_an_order_may_be_named_as_in_the_api():
    line = {"lines.sku": "K1", "lines.unit_price": "100", "lines.returnable": "false"}

    import_rows(plain_row() | line | {"shipments.tracking_number": "SF1"})

    assert [(x["sku"], x["returnable"]) for x in order().lines] == [("K1", False)]
    assert order().shipments[0]["tracking_number"] == "SF1"


@pytest.mark.parametrize("header", ["Order Refund Amount", "refunds", "已退款金额"])
def test_a_column_of_refunds_is_never_passed_over(header):
    with pytest.raises(InvalidInput, match=header):
        import_rows(plain_row() | {header: "30"})


def test_a_partial_refund_must_give_its_amount():
    partly = {"Financial_Status": "partially_refunded"}

    assert "how much" in only_error(import_rows(shopify_row(**partly)))
    import_rows(shopify_row(**partly, Refunded_Amount="30"))
    assert order().balance == 70_00


def test_one_products_price_is_not_taken_for_the_total_of_a_taobao_order():
    rows = [taobao_row(子订单编号=part, 宝贝标题=part) for part in ("11", "12")]

    assert "子订单编号" in only_error(import_rows(*rows))


@pytest.mark.parametrize("placeholder", ["0", "Guest", "N/A", "-"])
def test_what_an_export_writes_for_a_guest_is_no_buyer(placeholder):
    import_rows(plain_row(buyer_id=placeholder))

    assert order().buyer_id == ""


@pytest.mark.parametrize(
    "cells", [{"total": "2" * 28, "title": "Mug"}, {"placed_at": "2027/1/2 10:00 +9900"}]
)
def test_an_impossible_cell_refuses_only_its_own_order(cells):
    result = import_rows(plain_row(**cells), plain_row(order_id="1002"))

    assert (result["created"], len(result["errors"])) == (1, 1)


def test_a_workbook_with_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 9)

    with pytest.raises(InvalidInput, match="Save it as CSV"):
        import_file(workbook([list(plain_row()), list(plain_row().values())]))


def test_a_repeated_count_of_products_does_not_stop_the_import():
    assert import_rows(taobao_row(宝贝种类="1") | {"宝贝种类 ": ""})["created"] == 1


def test_a_taobao_refund_that_cannot_be_added_back_is_pointed_out():
    result = import_rows(taobao_row(买家实际支付金额="65.00", 退款金额="30.00"))

    assert "总金额" in result["warnings"][0]["message"]
