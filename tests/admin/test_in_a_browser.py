import pytest
from playwright.sync_api import expect

from tests.factories import make_order, make_refund
from tools.models import Refund, Shop

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("transactional_db", "shop")]


def test_ticked_refunds_are_rejected_together(staff_page):
    for order_id in ("A1", "A2"):
        make_order(order_id, total="600.00")
        make_refund(order_id)
    staff_page.goto("/admin/tools/refund/")

    staff_page.get_by_label("Select all").check()
    staff_page.get_by_role("button", name="Reject").click()
    staff_page.get_by_role("dialog").get_by_label("Reason").fill("It was used.")
    staff_page.get_by_role("button", name="Confirm").click()

    expect(staff_page.get_by_text("No refund is waiting for a decision.")).to_be_visible()
    assert [refund.status for refund in Refund.objects.all()] == ["rejected"] * 2


def test_a_search_looks_beyond_the_open_tab(staff_page):
    make_order()
    refund = make_refund()
    staff_page.goto("/admin/tools/refund/")

    staff_page.get_by_role("searchbox").fill("A1")
    staff_page.keyboard.press("Enter")

    expect(staff_page.get_by_role("link", name=str(refund))).to_be_visible()


def test_the_mode_is_switched(staff_page):
    staff_page.goto("/admin/tools/shop/")

    staff_page.get_by_label("Read only").check()
    staff_page.get_by_role("button", name="Save").click()

    expect(staff_page.get_by_text("The settings are saved")).to_be_visible()
    assert Shop.live().mode == "read_only"
