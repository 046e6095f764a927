import pytest

from conversations.memory import WINDOW_TURNS
from conversations.models import Buyer, Session
from conversations.tasks import sweep
from tests.admin.staff import Staff, url_of
from tests.chat import Chat
from tests.factories import make_order


@pytest.fixture
def buyer(shop):
    make_order("A1001", buyer_id="li@example.com")
    chat = Chat("li@example.com")
    chat.say("What is the status of order A1001? <b>Hurry</b>. Please contact me by email.")
    for _ in range(WINDOW_TURNS):
        chat.say("Thanks")
    sweep()
    return Buyer.objects.get()


def test_staff_see_what_is_remembered_masked_and_as_text(staff, buyer):
    page, listing = staff.open(buyer).text, staff.get("conversations/buyer").text

    assert "Contact by e-mail" in page
    for html in (page, listing):
        assert "A1001" in html
        assert "&lt;b&gt;Hurry" in html
        assert "li@example.com" not in html


def test_a_session_shows_its_summary_and_links_to_its_buyer(staff, buyer):
    page = staff.open(Session.objects.get()).text

    assert "get_order.total" in page
    assert url_of(buyer) in page


def test_erasing_needs_its_own_permission(buyer):
    erase = f"conversations/buyer/{buyer.pk}/do/forget"

    assert Staff.who_may().open(buyer).status_code == 403
    assert Staff.who_may("view_buyer").post(erase).status_code == 403
    assert Buyer.objects.exists()
    assert "Memory erased." in Staff.who_may("view_buyer", "forget_buyer").post(erase).text
    assert not Buyer.objects.exists()
