import pytest
from playwright.sync_api import expect

from tests.factories import line, make_order
from tools.models import Refund

pytestmark = pytest.mark.browser


def test_a_takeover_with_buyer_and_staff_in_two_windows(visit, engine, staff_page):
    make_order(lines=[line("K1", "50.00", 2, title="Kettle")])
    staff_page.goto("/admin/tools/ticket/")
    buyer = visit()
    engine.calls("handoff_to_human", summary="A kettle leaks.")
    buyer.chat("A person, please")
    staff_page.get_by_role("row", name="A kettle leaks.").get_by_role("link", name="#").click()
    thread, box = staff_page.get_by_role("log"), staff_page.get_by_label("Your message")

    engine.says("Still thinking.", engine.pause, " Here it is.")
    buyer.type("Anyone there?")
    expect(buyer.log).to_contain_text("Still thinking.")
    staff_page.get_by_role("button", name="Claim").click()
    expect(thread).to_contain_text("has joined")
    engine.pause.set()
    expect(buyer.log).to_contain_text("A member of our team has joined")
    expect(buyer.log).not_to_contain_text("Still thinking.")

    box.fill("Hello, <b>which</b> kettle?")
    box.press("Enter")
    expect(buyer.bubbles.last).to_have_text("Hello, <b>which</b> kettle?")
    staff_page.get_by_text("Internal note").click()
    box.fill("Known fault.")
    buyer.type("The red one")
    expect(thread).to_contain_text("The red one")
    box.press("Enter")
    expect(thread).to_contain_text("Known fault.")

    staff_page.get_by_role("link", name="Start a refund").click()
    staff_page.get_by_label("Kettle").fill("1")
    staff_page.get_by_role("button", name="Start a refund of CN¥50.00").click()
    expect(buyer.bubbles.last).to_contain_text("50.00")

    staff_page.get_by_role("button", name="Close ticket").click()
    staff_page.get_by_role("button", name="Confirm").click()
    expect(buyer.log).to_contain_text("left the chat")
    buyer.chat("Thank you")
    for unseen in ("Known fault.", "Re: The red one"):
        expect(buyer.log).not_to_contain_text(unseen)
    assert Refund.objects.get().amount == 50_00
