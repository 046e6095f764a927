import pytest
from django.utils import timezone
from playwright.sync_api import expect

from conversations.models import Message, Role, Session, Turn
from policies.publishing import publish
from policies.retrieval import search
from tests.factories import STAFF, days_ago, make_order
from tests.servers import wait_until
from tools.models import Proposal, Refund
from tools.shops import set_mode

pytestmark = pytest.mark.browser

POSTAGE = """# Return postage

| Reason | Who pays the postage |
| --- | --- |
| Faulty | The <b>shop</b> |

- Keep the receipt
- Use a **tracked** service
"""


@pytest.fixture
def offered(visit, engine):
    """A widget that shows an open proposal to refund 100.00."""
    make_order("A1")
    engine.calls("create_refund", order_id="A1", reason="Too small.")
    widget = visit()
    widget.type("Refund please")
    expect(widget.card.locator(".amount")).to_have_text("CN¥100.00")
    return widget


def staff_say(text):
    session = Session.objects.get()
    Message.objects.create(
        session=session,
        turn_number=session.accepted,
        role=Role.STAFF,
        text=text,
        created_at=timezone.now(),
    )


def test_a_citation_opens_to_its_passage_with_tables_and_lists(visit, engine):
    publish(documents={"退货.md": POSTAGE})
    [hit] = search("Who pays return postage?", now=timezone.now())
    engine.calls("query_policy", question="Who pays return postage?")
    engine.says(f"We do [{hit.id}].")
    widget = visit()
    widget.type("Who pays?")
    expect(widget.bubbles.last).to_have_text("We do1.")
    expect(widget.log.get_by_role("table")).to_be_hidden()

    widget.button("Source 1").click()

    expect(widget.log.get_by_role("columnheader")).to_have_text(["Reason", "Who pays the postage"])
    expect(widget.log.get_by_role("cell")).to_have_text(["Faulty", "The <b>shop</b>"])
    expect(widget.log.get_by_role("listitem").last).to_have_text("Use a tracked service")


def test_a_models_markdown_is_drawn(visit, engine):
    engine.says("| Order | Total |\n|---|--:|\n| **A1** | 5.00 |\n\n2. Pack\n3. Post")
    widget = visit()

    widget.type("Hello")

    expect(widget.log.get_by_role("columnheader")).to_have_text(["Order", "Total"])
    expect(widget.log.get_by_role("cell")).to_have_text(["A1", "5.00"])
    expect(widget.log.locator("ol[start='2'] li")).to_have_text(["Pack", "Post"])


def test_markup_stays_text_wherever_it_comes_from(visit):
    markup = "<img src=x> [a](javascript:void) &amp;"
    widget = visit(greeting=markup, title=markup)

    widget.chat(markup)
    staff_say(markup)

    expect(widget.bubbles).to_have_text([markup, f"Re: {markup}", markup])
    expect(widget.page.locator(".greeting, h2")).to_have_text([markup, markup])
    expect(widget.page.locator("img, a")).to_have_count(0)


def test_a_choice_is_sent_as_the_buyers_message_and_offered_once(visit, engine):
    engine.says("Which one?", choices=("Kettle", "Lamp"))
    widget = visit()
    widget.type("Hello")

    widget.button("Lamp").click()

    expect(widget.bubbles).to_have_text(["Hello", "Which one?", "Lamp", "Re: Lamp"])
    expect(widget.button("Kettle")).to_have_count(0)


def test_a_double_click_on_confirm_sends_one_confirmation(offered):
    offered.button("Confirm").evaluate("button => { button.click(); button.click(); }")

    expect(offered.card.locator(".status")).to_have_text("Confirmed")
    expect(offered.card.get_by_role("button")).to_have_count(0)
    expect(offered.box).to_be_focused()
    assert (Refund.objects.get().amount, Session.objects.get().accepted) == (100_00, 2)


def test_a_changed_price_is_explained_above_a_new_card(offered):
    make_order("A1", total="80.00")

    offered.button("Confirm").click()

    expect(offered.card.locator(".status")).to_have_text(["No longer valid", "Please confirm"])
    expect(offered.card.last.locator(".amount")).to_have_text("CN¥80.00")
    expect(offered.bubbles.last).to_contain_text("changed")


def test_declining_refunds_nothing(offered):
    offered.button("No, thanks").click()

    expect(offered.card.locator(".status")).to_have_text("Declined")
    assert not Refund.objects.exists()


def test_a_card_closes_when_its_proposal_expires(offered):
    Proposal.objects.update(expires_at=days_ago(1))

    expect(offered.card.locator(".status")).to_have_text("Expired")
    expect(offered.card.get_by_role("button")).to_have_count(0)


def test_a_card_closes_when_the_shop_stops_all_writes(offered, shop):
    set_mode(shop=shop, mode="read_only", actor=STAFF)

    expect(offered.card.locator(".status")).to_have_text("No longer valid")


def test_a_staff_reply_is_unread_until_the_widget_is_opened(visit):
    widget = visit()
    widget.chat("Hello")
    widget.call("close")

    staff_say("Sam here.")
    expect(widget.launcher).to_have_accessible_name("Open chat (1 new message)")
    widget.launcher.click()

    expect(widget.page.locator(".staff .author")).to_have_text("Our team")
    returned = visit(opened=False)
    expect(returned.bubbles).to_have_count(3)
    expect(returned.launcher).to_have_accessible_name("Open chat")


def test_a_history_of_several_pages_is_shown_whole(visit, monkeypatch):
    monkeypatch.setattr("conversations.api.chat.PAGE_SIZE", 2)
    visit().chat("Hello")
    staff_say("Sam here.")

    expect(visit().bubbles).to_have_text(["Hello", "Re: Hello", "Sam here."])


def test_a_rating_is_kept_and_can_be_taken_back(visit):
    widget = visit()
    widget.chat("Hello")
    widget.button("Not helpful").click()
    wait_until(lambda: Turn.objects.get().rating == "down")

    widget = visit()
    expect(widget.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    widget.button("Not helpful").click()
    wait_until(lambda: Turn.objects.get().rating == "")
