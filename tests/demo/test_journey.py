"""The real `shopagent demo`, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.servers import Installation, wait_until

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("demo")) as installation:
        yield installation.start("demo")


def sign_in_to_admin(demo, context):
    password = wait_until(lambda: re.search(r"Password: +(\S+)\n", demo.output()))[1]
    admin = context.new_page()
    admin.goto(f"{demo.url}/admin/")
    admin.fill("[name=username]", "admin")
    admin.fill("[name=password]", password)
    admin.press("[name=password]", "Enter")
    admin.wait_for_url(f"{demo.url}/admin/")
    return admin


def test_a_buyer_is_helped_and_staff_approve_the_refund(demo, page):
    page.goto(f"{demo.url}/demo/")
    chat = page.get_by_role("log")

    page.locator("#PW4001 button").click()
    expect(chat).to_contain_text("At the local depot, awaiting delivery")

    page.get_by_role("button", name="Who pays for return postage?").click()
    chat.get_by_role("button", name="Source 1").click()
    expect(chat.get_by_role("blockquote").get_by_text("We sent the wrong item")).to_be_visible()

    page.get_by_role("textbox").fill("I want to return PW4002. My phone is 13800138000")
    page.get_by_role("textbox").press("Enter")
    card = chat.get_by_role("group", name="Refund request")
    expect(card).to_contain_text("899.00")
    card.get_by_role("button", name="Confirm").click()
    expect(card).to_contain_text("Confirmed")
    expect(chat).not_to_contain_text("88 Sample Road")

    admin = sign_in_to_admin(demo, page.context)
    admin.goto(f"{demo.url}/admin/tools/refund/")
    admin.get_by_role("row", name="PW4002").locator(".opens a").click()
    admin.get_by_role("button", name="Approve", exact=True).click()

    page.bring_to_front()
    expect(chat.locator(".agent").last).to_contain_text(
        re.compile("approved.*88 Sample Road", re.S)
    )

    admin.goto(f"{demo.url}/admin/conversations/turn/")
    admin.get_by_role("row", name="I want to return PW4002").locator(".opens a").click()
    expect(admin.locator("body")).to_contain_text("create_refund")
    expect(admin.locator(".timeline")).to_contain_text("My phone is [phone]")
    assert "13800138000" not in admin.content()


def test_the_switcher_changes_the_orders_and_the_conversation(demo, page):
    page.goto(f"{demo.url}/")
    page.get_by_role("link", name="中文").click()
    page.locator("#PW1001 button").click()
    expect(page.get_by_role("log")).to_contain_text("快件已到达目的地网点")

    page.get_by_role("link", name="访客").click()
    page.get_by_role("button", name="可以开发票吗？").click()

    expect(page.get_by_role("log")).to_contain_text("电子发票")
    expect(page.get_by_role("log")).not_to_contain_text("PW1001")
    expect(page.locator(".order")).to_have_count(0)
