from datetime import timedelta

import pytest
from playwright.sync_api import expect

from conversations.identity import sign_buyer_token
from conversations.models import Session

pytestmark = pytest.mark.browser
EXPIRED = timedelta(minutes=-1)


def sign_in_with_provider(widget, *tokens):
    widget.page.evaluate("tokens => ShopAgent.signIn(async () => tokens.shift())", list(tokens))


def test_the_next_person_sees_nothing_of_the_last(visit):
    widget = visit("ann@example.com")
    widget.chat("My secret")
    widget.box.fill("Half a thought")

    widget.call("signOut")
    expect(widget.bubbles).to_have_count(0)
    expect(widget.box).to_have_value("")
    widget.call("signIn", sign_buyer_token("B2"))
    widget.chat("Hello")

    expect(widget.bubbles).to_have_text(["Hello", "Re: Hello"])
    stored = widget.page.evaluate("JSON.stringify(localStorage)")
    assert "ann@" not in stored and "secret" not in stored


def test_a_buyer_who_signs_in_again_gets_their_history(visit):
    widget = visit("买家-1")
    widget.chat("Hello")

    widget.call("signOut")
    widget.call("signIn", sign_buyer_token("买家-1"))

    expect(widget.bubbles).to_have_text(["Hello", "Re: Hello"])


def test_messages_in_flight_do_not_pass_to_the_next_buyer(visit, engine):
    engine.says("For B1. ", engine.pause, "Only.")
    widget = visit("B1")
    widget.type("one")
    widget.type("two")
    expect(widget.log).to_contain_text("For B1.")

    widget.call("signIn", sign_buyer_token("B2"))
    engine.pause.set()
    widget.chat("Hello")

    expect(widget.bubbles).to_have_text(["Hello", "Re: Hello"])
    assert dict(Session.objects.values_list("buyer_id", "accepted")) == {"B1": 1, "B2": 1}


def test_signing_out_clears_the_buyers_other_tabs(visit):
    first = visit()
    first.chat("Hello")

    visit().call("signOut")

    expect(first.bubbles).to_have_count(0)


def test_a_guests_conversation_is_forgotten_once_somebody_signs_in(visit):
    visit(None).chat("My secret")
    visit("B1")

    widget = visit(None)
    widget.chat("Hello")

    expect(widget.bubbles).to_have_text(["Hello", "Re: Hello"])
    assert Session.objects.count() == 2


def test_a_guest_whose_session_was_erased_starts_another(visit):
    widget = visit(None)
    widget.chat("one")
    Session.objects.all().delete()

    widget.chat("two")

    assert Session.objects.get().accepted == 1


def test_an_expired_token_is_renewed_unnoticed(visit):
    widget = visit(None)
    sign_in_with_provider(widget, sign_buyer_token("B1", EXPIRED), sign_buyer_token("B1"))

    widget.chat("Hello")

    assert Session.objects.get().buyer_id == "B1"


def test_a_renewal_that_names_another_buyer_does_not_send_as_them(visit):
    widget = visit(None)
    sign_in_with_provider(widget, sign_buyer_token("B1", EXPIRED), sign_buyer_token("B2"))

    widget.type("From B1")
    expect(widget.bubbles).to_have_count(0)
    widget.chat("From B2")

    assert dict(Session.objects.values_list("buyer_id", "accepted")) == {"B2": 1}


def test_an_expired_token_with_no_provider_asks_the_buyer_to_sign_in(visit):
    widget = visit(token=sign_buyer_token("B1", EXPIRED))

    widget.type("Hello")
    expect(widget.page.get_by_role("alert")).to_contain_text("sign in again")
    widget.call("signIn", sign_buyer_token("B1"))
    widget.button("Send again").click()

    expect(widget.bubbles).to_have_text(["Hello", "Re: Hello"])
