import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Session, Turn
from tests.admin.staff import Staff
from tests.chat import Chat
from tests.factories import call_tool, make_order, make_refund
from tools.admin.paging import PAGE_SIZE
from tools.discrepancies import flag
from tools.models import Discrepancy, DiscrepancyKind, Order, OrderChange, Refund, Ticket
from tools.proposals import confirm_proposal

MODELS = [Refund, Order, OrderChange, Ticket, Discrepancy, Session, Turn]
LISTS = [f"{model._meta.app_label}/{model._meta.model_name}" for model in MODELS]
LISTS += ["tools/auditentry", "tools/stockitem", "tools/apikey"]


def add_a_bit_of_everything(chat, number):
    make_order(f"A{number}", total="600.00")
    make_order(f"C{number}", status="paid")
    chat.say(f"Where is order A{number}?")
    Chat(None).say("Hello")
    session = Session.objects.get(buyer_id="B1").key
    flag(make_refund(f"A{number}", session=session), DiscrepancyKind.OVERDRAWN)
    confirm_proposal(call_tool("cancel_order", order_id=f"C{number}", session=session).proposal)
    for key in (session, f"other{number}"):
        call_tool("handoff_to_human", session=key, summary="Help.")


def queries(open_page, *arguments, **query):
    with CaptureQueriesContext(connection) as made:
        assert open_page(*arguments, **query).status_code == 200
    return len(made)


def test_no_page_makes_more_queries_for_more_rows(staff, chat):
    add_a_bit_of_everything(chat, 1000)
    records = [model.objects.first() for model in MODELS]

    def count():
        lists = {path: queries(staff.get, path, tab="all") for path in LISTS}
        return lists | {type(record): queries(staff.open, record) for record in records}

    before = count()
    for number in range(1001, 1004):
        add_a_bit_of_everything(chat, number)

    assert count() == before


def test_pages_are_closed_to_staff_without_the_permission(chat):
    add_a_bit_of_everything(chat, 1000)
    clerk = Staff.who_may()

    pages = [*map(clerk.get, [*LISTS, "tools/shop"])]
    pages += [clerk.open(model.objects.first()) for model in MODELS]

    assert {page.status_code for page in pages} == {403}


@pytest.mark.parametrize("nonsense", ["\0", "²", "-1", "9" * 30, "%_'\"", "f" * 40])
def test_nonsense_in_an_address_is_never_an_error(staff, nonsense):
    query = dict.fromkeys(["q", "page", "tab", "status", "release", "tool", "action"], nonsense)

    assert {staff.get(path, **query).status_code for path in LISTS} == {200}
    assert {staff.get(f"{path}/{nonsense}/change").status_code for path in LISTS[:7]} == {404}


def test_a_long_list_is_paged(staff):
    orders = [make_order(f"A{number}") for number in range(PAGE_SIZE + 1)]

    assert staff.rows("tools/order") + staff.rows("tools/order", page=2) == orders[::-1]
    assert staff.get("tools/order", page=2).context["page"].next is None
