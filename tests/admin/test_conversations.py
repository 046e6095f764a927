import pytest

from conversations.admin.transcripts import TURNS_PER_PAGE
from conversations.models import Message, Session, Turn
from conversations.tool_labels import ERROR_LABELS, TOOL_LABELS
from tests.admin.staff import Staff, url_of
from tests.chat import Chat
from tests.factories import make_order, make_refund
from tools.models import AuditEntry
from tools.registry import TOOLS
from tools.results import ErrorCode

SESSIONS, TURNS = "conversations/session", "conversations/turn"
PHONE = "13812345678"


@pytest.fixture
def session(chat):
    make_order("A1001")
    chat.say(f"Where is order A1001? Call me on {PHONE}.")
    return Session.objects.get()


def test_a_session_reads_as_a_conversation_with_its_steps(staff, session):
    page = staff.open(session).text

    assert "Where is order A1001?" in page
    assert session.turns.get().tools.split()[0] in page


def test_no_page_shows_a_phone_number_unasked(staff, session):
    refund = make_refund("A1001", session=session.key)
    records = [session, session.turns.get(), refund, refund.order]

    for page in [staff.get(SESSIONS), staff.get(TURNS), *map(staff.open, records)]:
        assert "Where is order A1001?" in page.text
        assert PHONE not in page.text


def test_revealing_needs_a_permission_and_is_audited(staff, session):
    assert Staff.who_may("view_session").reveal(session).status_code == 403

    assert PHONE in staff.reveal(session).text
    entry = AuditEntry.objects.get(action="revealed")
    assert (entry.actor_name, entry.details) == ("admin", {"session": session.public_id})


def test_a_trace_stays_masked_when_revealed(staff, session):
    assert PHONE not in staff.reveal(session.turns.get()).text


def test_the_transcript_is_only_for_those_who_may_view_sessions(session):
    refund = make_refund("A1001", session=session.key)

    assert "Where is" not in Staff.who_may("view_refund").open(refund).text


def test_a_buyers_markup_stays_text(staff, chat):
    chat.say("<script>alert(1)</script>")
    session = Session.objects.get()

    pages = [staff.get(SESSIONS), staff.get(TURNS), staff.open(session), staff.reveal(session)]
    for page in [*pages, staff.open(session.turns.get())]:
        assert "&lt;script&gt;alert(1)" in page.text
        assert "<script>alert(1)" not in page.text


def test_sessions_and_turns_are_found_by_any_id(staff, session):
    turn = session.turns.get()
    Chat("B2").say("Hello")

    for term in (turn.trace_id.hex, str(turn.trace_id), session.public_id, "#a1001", "B1"):
        assert staff.rows(SESSIONS, q=term) == [session]
        assert staff.rows(TURNS, q=term) == [turn]
    assert staff.rows(TURNS, q="#") == []


def test_session_order_and_refund_link_to_one_another(staff, session):
    refund = make_refund("A1001", session=session.key)
    records = {session, refund, refund.order}

    for record in records:
        page = staff.open(record).text
        assert [other for other in records - {record} if url_of(other) not in page] == []


def test_a_long_session_is_read_a_page_at_a_time(staff, chat, settings):
    settings.SHOPAGENT_CHAT_RATE = "1000/min"
    for number in range(1, TURNS_PER_PAGE + 2):
        chat.say(f"Hello no. {number}!")
    session = Session.objects.get()

    latest = staff.open(session)
    earlier = staff.open(session, until=latest.context["transcript"].earlier)

    assert ("no. 1!" in latest.text, "no. 2!" in latest.text) == (False, True)
    assert ("no. 1!" in earlier.text, "no. 2!" in earlier.text) == (True, False)


def test_turns_are_filtered_by_what_happened_in_them(staff, chat):
    make_order("A1001")
    lookup = Turn.objects.get(trace_id=chat.say("Where is order A1001?")["trace_id"])
    missing = Turn.objects.get(trace_id=Chat("B2").say("Where is order A1001?")["trace_id"])
    Turn.objects.filter(pk=lookup.pk).update(latency_ms=4000)
    Turn.objects.filter(pk=missing.pk).update(latency_ms=2000)

    assert staff.rows(TURNS, tool=lookup.tools.split()[0]) == [missing, lookup]
    assert staff.rows(TURNS, tool="create_refund") == []
    assert staff.rows(TURNS, error="any") == staff.rows(TURNS, error="not_found") == [missing]
    assert staff.rows(TURNS, latency_ms__gt=3000) == [lookup]
    assert staff.rows(TURNS, release=lookup.release_id) == [missing, lookup]
    assert staff.rows(TURNS, guard="any") == staff.rows(TURNS, stop_reason="max_steps") == []


def test_a_misread_message_opens_the_example_form_whole_and_masked(staff, chat):
    chat.say(f"tea & cups? {'Well. ' * 60}Ring 13800138000 soon")

    page = f"conversations/intentexample/add/?message={Message.objects.get(role='buyer').pk}"
    form = staff.client.get(f"/admin/{page}").text
    assert page in staff.open(Session.objects.get()).text
    assert "tea &amp; cups?" in form and "Ring [phone] soon" in form
    assert "cups" not in Staff.who_may("add_intentexample").client.get(f"/admin/{page}").text


def test_tools_are_named_in_the_readers_language(staff, session):
    staff.client.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"

    pages = [staff.get(TURNS), staff.open(session), staff.open(session.turns.get())]

    assert all("读取订单" in page.text for page in pages)


def test_every_tool_and_error_has_a_label():
    assert TOOL_LABELS.keys() == TOOLS.keys()
    assert ERROR_LABELS.keys() >= set(ErrorCode)
