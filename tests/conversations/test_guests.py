import re
from datetime import timedelta

import pytest
import time_machine
from django.core import mail, serializers
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations import inbox
from conversations.models import GuestCode, Message, Session, Trace
from conversations.replies import say
from conversations.tasks import sweep
from tests.admin.staff import Staff
from tests.chat import Chat
from tests.factories import STAFF, make_order
from tests.model_server import calls
from tests.servers import free_port
from tests.workers import run_queued_tasks
from tools.models import Order, Refund

WRONG = "00000000"


@pytest.fixture(autouse=True)
def order(settings, shop):
    settings.EMAIL_HOST = "localhost"
    return make_order("A1", email="ann@example.com")


def without_buyer(number, email, **fields):
    make_order(number, email=email, **fields)
    Order.objects.filter(number=number).update(buyer_id="")


def mails():
    run_queued_tasks(times=2)
    return mail.outbox


def mailed_code():
    return re.search(r"^\d{8}$", mails()[-1].body, re.MULTILINE)[0]


def asking(question="Where is order A1?"):
    guest = Chat(None)
    guest.say(question)
    return guest


def verified(number="A1"):
    guest = asking(f"Where is order {number}?")
    assert lets_in(guest.say(mailed_code()))
    return guest


def lets_in(reply):
    return any(call["ok"] for call in reply["tool_calls"])


def let_pass(**time):
    times = ("created_at", "verified_at")
    GuestCode.objects.update(**{name: F(name) - timedelta(**time) for name in times})


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("I want to return order A2", "Your code for order A2"),
        ("订单A2我要退货", "订单 A2 的验证码"),
    ],
)
def test_a_guest_returns_an_order_that_has_no_buyer(question, subject):
    without_buyer("A2", "bo@example.com")
    guest = asking(question)

    guest.confirm(guest.say(mailed_code())["proposal"])

    assert [(sent.to, sent.subject) for sent in mails()] == [(["bo@example.com"], subject)]
    assert Refund.objects.get().order.number == "A2"


def test_a_guest_is_asked_for_the_number_and_need_not_repeat_the_request():
    guest = Chat(None)

    assert guest.say("I want a refund")["answer"] == say("sign_in_or_name_order", "en")
    guest.say("A1")
    assert guest.say(mailed_code())["proposal"]["order_id"] == "A1"


def test_without_mail_a_guest_is_asked_to_sign_in(settings):
    settings.EMAIL_HOST = ""

    assert Chat(None).say("Where is order A1?")["answer"] == say("sign_in", "en")
    assert not mails()


def test_nothing_shows_whether_an_order_exists():
    make_order("A2")

    def seen(number):
        guest = Chat(None)
        with CaptureQueriesContext(connection) as queries:
            answers = [guest.say(f"Where is order {number}?")["answer"].replace(number, "")]
        assert not any('FROM "tools_order"' in query["sql"] for query in queries)
        run_queued_tasks()
        return answers + [guest.say(WRONG)["answer"] for _ in range(6)]

    assert seen("A1") == seen("A2") == seen("A3")
    assert len(mails()) == 1


@pytest.mark.parametrize(
    "spell",
    [
        lambda code: f"the code is {code[:4]} {code[4:]}, thanks",
        lambda code: f"验证码{code.translate({ord('0') + n: ord('０') + n for n in range(10)})}。",
        lambda code: f"order {code}",
    ],
)
def test_a_code_is_read_however_it_is_written(spell):
    guest = asking()

    assert lets_in(guest.say(spell(mailed_code())))
    assert "••••••••" in guest.messages()[-2]["text"]


@pytest.mark.parametrize("text", ["138 1234 5678", "12345678@qq.com", "SF12345678", "订单12345678"])
def test_other_numbers_are_kept_while_a_code_is_awaited(text):
    guest = asking()

    guest.say(text)

    assert guest.messages()[-2]["text"] == text


def test_a_model_serves_the_guest_and_never_sees_the_code(model):
    guest = asking()
    code = mailed_code()
    assert not model.requests
    model.script("It was delivered.", "It was delivered.")

    reply = guest.say(code)
    guest.say(f"As I said, {code}")

    assert (reply["engine"], lets_in(reply)) == ("llm", True)
    rows = [row for kind in (Message, Trace, Session, GuestCode) for row in kind.objects.all()]
    assert code not in serializers.serialize("json", rows) + str(model.requests)


def test_not_even_a_model_reaches_the_buyers_other_orders(model):
    make_order("A2", email="ann@example.com")
    model.script(calls("get_order", order_id="A2") + calls("list_orders"), "It was delivered.")
    guest = asking()

    errors = [call["error"] for call in guest.say(mailed_code())["tool_calls"]]

    assert errors == [None, "not_found", None]
    assert "A2" not in model.messages[-1]["content"]


def test_a_second_order_needs_its_own_code_and_replaces_the_first():
    make_order("A2", email="ann@example.com")
    guest = verified()

    assert not lets_in(guest.say("Where is order A2?"))
    assert lets_in(guest.say(mailed_code()))
    assert not lets_in(guest.say("Where is order A1?"))


def test_a_code_works_only_in_its_own_session():
    asking()
    code = mailed_code()
    stranger = asking()
    run_queued_tasks()

    assert not lets_in(stranger.say(code))


@pytest.mark.parametrize("buyer", [None, "B2"])
def test_a_code_typed_into_another_session_is_hidden_there_and_spent(buyer):
    guest, other = asking(), Chat(buyer)
    code = mailed_code()

    assert other.say(f"My code is {code}")["answer"] == say("code_elsewhere", "en")

    rows = [row for kind in (Message, Trace, Session) for row in kind.objects.all()]
    assert code not in serializers.serialize("json", rows)
    # Or another session would be a place to guess without limit.
    assert not lets_in(guest.say(code))


def sweep_after(seconds):
    with time_machine.travel(timezone.now() + timedelta(seconds=seconds)):
        sweep()
        return mails()


@pytest.fixture
def unmailed(settings):
    """A guest who asked while the mail server was down."""
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    guest = asking()
    assert not mails()
    settings.EMAIL_BACKEND = working
    return guest


def test_a_mail_that_fails_is_sent_later_and_once(unmailed):
    assert len(sweep_after(60)) == len(sweep_after(120)) == 1
    assert lets_in(unmailed.say(mailed_code()))


def test_no_code_is_mailed_once_it_is_of_no_use(unmailed):
    assert not sweep_after(11 * 60)


def test_nor_once_a_newer_one_has_been(unmailed):
    unmailed.say("Send a new code")

    assert len(sweep_after(60)) == 1


@pytest.mark.parametrize("guesses", [[WRONG] * 5, [f"{WRONG}, " * 5], [f"order {WRONG} " * 5]])
def test_five_wrong_tries_spend_a_code(guesses):
    guest = asking()
    code = mailed_code()
    for guess in guesses:
        guest.say(guess)

    assert not lets_in(guest.say(code))
    assert GuestCode.objects.earliest("pk").attempts == 5


@pytest.mark.parametrize("words", ["Send a new code", "I didn't get the code", "没收到验证码"])
def test_a_late_code_is_refused_and_a_new_one_takes_up_the_request(words):
    guest = asking("I want to return order A1")
    late = mailed_code()
    let_pass(minutes=11)

    assert guest.say(late)["answer"] == say("code_spent", "en")
    guest.say(words)
    assert guest.say(mailed_code())["proposal"]


def test_naming_the_order_again_sends_no_second_mail():
    make_order("20260001", email="bo@example.com")
    guest = asking("Where is order 20260001?")

    guest.say("20260001")

    assert len(mails()) == 1
    assert lets_in(guest.say(mailed_code()))


@pytest.mark.parametrize(("most", "same"), [(5, "session"), (5, "order"), (20, "network address")])
def test_codes_are_limited_for_a_day(most, same):
    one_guest = Chat(None)

    def is_refused(number):
        guest = one_guest if same == "session" else Chat(None)
        reply = guest.say(f"Where is order X{100 if same == 'order' else 100 + number}?")
        return reply["answer"] == say("too_many_codes", "en")

    assert [is_refused(number) for number in range(most + 1)] == [False] * most + [True]
    let_pass(hours=25)
    assert not is_refused(most + 1)


def test_one_mailbox_gets_ten_codes_a_day():
    for number in range(100, 111):
        make_order(f"A{number}", email="ann@example.com")
        asking(f"Where is order A{number}?")

    assert len(mails()) == 10


@pytest.mark.parametrize(
    "end", [lambda: let_pass(minutes=61), lambda: make_order("A1", email="new@example.com")]
)
def test_access_ends_even_for_an_open_proposal(end):
    guest = verified()
    proposal = guest.say("I want to return it")["proposal"]

    end()

    assert guest.say("yes")["answer"] == guest.confirm(proposal)["answer"]
    assert not Refund.objects.exists()
    assert not lets_in(guest.say("Where is order A1?"))


def test_no_other_guest_can_answer_a_proposal():
    without_buyer("A2", "bo@example.com")
    proposal = verified("A2").say("I want to return it")["proposal"]

    for other in (Chat(None), asking("Hello"), verified("A1")):
        assert other.post(confirm=proposal["id"]).status_code == 404
        assert other.post(decline=proposal["id"]).status_code == 404


def test_the_orders_buyer_never_lands_in_a_guests_session(chat):
    guest = verified()

    chat.confirm(guest.say("I want to return it")["proposal"])

    assert chat.session_id != guest.session_id


def test_each_guest_has_a_daily_limit_of_their_own(shop):
    shop.buyer_daily_limit = 150_00
    shop.save()
    for number, email in (
        ("G1", "bo@example.com"),
        ("G2", "cy@example.com"),
        ("G3", "Bo@example.com"),
    ):
        without_buyer(number, email)
        guest = verified(number)
        guest.confirm(guest.say("I want to return it")["proposal"])

    by_order = Refund.objects.order_by("order__number")
    assert [refund.automatic for refund in by_order] == [True, True, False]


def test_staff_see_neither_a_code_nor_the_key_to_the_session():
    guest = asking()
    code, session = mailed_code(), Session.objects.get()
    inbox.take_over(session=session, actor=STAFF)

    assert guest.say(code)["stop_reason"] == "with_staff"
    page = Staff.who_may("view_session", "reveal_details").reveal(session).text
    assert code not in page
    assert guest.session_id not in page
