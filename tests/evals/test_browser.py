"""From a run to a rollback, on the real server with its real workers."""

import re

import pytest
from playwright.sync_api import expect

from tests.evals.suite import GOOD, LOOKUP, lines
from tests.factories import order_body
from tests.model_server import ModelServer

pytestmark = pytest.mark.browser

WORSE = "Only ever say 好的."
PATIENCE_MS = 60_000


def answer(request):
    return "好的" if WORSE in request["messages"][0]["content"] else GOOD


@pytest.fixture
def admin(shopagent, page, tmp_path):
    tasks = [LOOKUP | {"task_id": n, "orders": [order_body(order_id="A1")]} for n in range(8)]
    (tmp_path / "tasks.jsonl").write_bytes(lines(*tasks))
    with ModelServer() as model:
        model.always(answer)
        server = shopagent.start(
            "serve", SHOPAGENT_WEB_PROCESSES="1", SHOPAGENT_WORKERS="1", **model.variables
        )
        account = ["createsuperuser", "--no-input", "--username=sam", "--email=sam@example.com"]
        shopagent.run(*account, DJANGO_SUPERUSER_PASSWORD="a long password")
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}/admin/login/")
        page.fill("[name=username]", "sam")
        page.fill("[name=password]", "a long password")
        page.keyboard.press("Enter")
        page.get_by_role("link", name=re.compile("Suites$")).first.click()
        page.get_by_role("link", name="Import tasks").click()
        page.set_input_files("[name=file]", tmp_path / "tasks.jsonl")
        page.fill("[name=suite_name]", "main")
        press(page, "Import")
        yield page


def press(page, name):
    page.wait_for_load_state()
    page.get_by_role("button", name=name, exact=True).click()


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)


def draft_and_run(page, prompt):
    """Return the address of the release."""
    page.get_by_role("link", name=re.compile("Releases$")).first.click()
    page.get_by_role("link", name="Draft a release").click()
    page.fill("[name=prompt]", prompt)
    press(page, "Save")
    sees(page, "Difference from the live release")
    address = page.url
    page.get_by_role("link", name="Run a suite").click()
    press(page, "Run")
    sees(page, "Finished")
    return address


def test_a_worse_release_is_refused_and_a_good_one_is_canaried_and_rolled_back(admin):
    admin.get_by_role("link", name="Run", exact=True).click()
    press(admin, "Run")
    expect(admin.get_by_role("progressbar")).to_be_visible(timeout=PATIENCE_MS)
    sees(admin, "Finished")
    expect(admin.locator(".scores dd").first).to_have_text("100%")

    worse = draft_and_run(admin, WORSE)
    press(admin, "Compare")
    sees(admin, "Run #2 is worse.")
    expect(admin.get_by_role("table", name="Newly failing").locator("tbody tr")).to_have_count(8)

    admin.goto(worse)
    press(admin, "Promote")
    press(admin, "Confirm")
    sees(admin, "This release cannot be promoted. Run #2: The success rate is 0.0%")

    admin.goto(draft_and_run(admin, "Answer from the facts, and briefly."))
    press(admin, "Canary")
    press(admin, "Confirm")
    sees(admin, "Canary 10%")
    expect(admin.locator(".history li").first).to_contain_text("sam · Report #3")

    press(admin, "Roll back")
    sees(admin, "Canary rolled back")
    expect(admin.get_by_text("Canary 10%")).to_have_count(0)
