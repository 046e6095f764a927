import pytest
from playwright.sync_api import expect

from conversations.models import Session, Turn, TurnStatus
from tests.factories import make_order
from tests.servers import wait_until
from tools.models import Refund

pytestmark = pytest.mark.browser
STREAM = "**/api/chat/stream"


def test_text_appears_as_it_is_written(visit, engine):
    engine.says("One moment. ", engine.pause, "All done.")
    widget = visit()

    widget.type("Hello")
    expect(widget.page.locator(".draft .bubble")).to_have_text("One moment.")
    engine.pause.set()

    expect(widget.bubbles).to_have_text(["Hello", "One moment. All done."])


def test_proxies_are_told_not_to_buffer_and_a_buffered_reply_still_shows(visit):
    widget = visit()
    widget.page.route(STREAM, lambda route: route.fulfill(response=route.fetch()))

    with widget.page.expect_response(STREAM) as stream:
        widget.chat("Hello")

    assert stream.value.headers["x-accel-buffering"] == "no"
    assert "no-transform" in stream.value.headers["cache-control"]


def test_progress_names_the_tool_in_the_widgets_language(visit, engine):
    make_order("A1")
    engine.calls("get_order", order_id="A1")
    engine.says(engine.pause, "好了")
    widget = visit(language="zh-CN")

    widget.type("你好")

    expect(widget.page.locator(".progress")).to_have_text("正在查询订单…")


@pytest.mark.parametrize("key", [{"isComposing": True}, {"keyCode": 229}])
def test_enter_that_picks_an_ime_candidate_does_not_send(visit, key):
    widget = visit()
    widget.box.fill("tuikuan")

    widget.box.dispatch_event("keydown", {"key": "Enter", **key})

    expect(widget.box).to_have_value("tuikuan")
    expect(widget.bubbles).to_have_count(0)


@pytest.mark.parametrize("buyer", ["B1", None])
def test_a_burst_is_answered_in_order_in_one_session(visit, engine, buyer):
    engine.says(engine.pause, "Re: one")
    widget = visit(buyer)

    for text in ("one", "two", "three"):
        widget.type(text)
    expect(widget.bubbles).to_have_text(["one", "two", "three"])
    engine.pause.set()

    expect(widget.bubbles).to_have_text(["one", "Re: one", "two", "Re: two", "three", "Re: three"])
    assert Session.objects.get().accepted == 3


def test_a_yes_typed_before_the_proposal_appeared_confirms_nothing(visit, engine):
    make_order("A1")
    engine.says(engine.pause, "在的")
    engine.calls("create_refund", order_id="A1", reason="不想要了")
    widget = visit()

    for text in ("在吗", "退款", "确认"):
        widget.type(text)
    engine.pause.set()

    expect(widget.card).to_have_count(2)
    assert not Refund.objects.exists()

    widget.type("确认")
    expect(widget.card.last).to_contain_text("Confirmed")
    assert Refund.objects.count() == 1


@pytest.mark.parametrize("buyer", ["B1", None])
def test_resending_after_a_lost_reply_runs_nothing_twice(visit, buyer):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    widget = visit(buyer)
    widget.page.route("**/messages?*", lambda route: route.abort())
    widget.page.route(STREAM, lose_the_reply, times=1)

    widget.type("Hello")
    expect(widget.page.get_by_role("alert")).to_contain_text("Check your connection")
    widget.button("Send again").click()

    expect(widget.bubbles).to_have_text(["Hello", "Re: Hello"])
    assert Turn.objects.count() == 1


@pytest.mark.parametrize("buyer", ["B1", None])
def test_a_reply_finished_after_the_tab_closed_is_shown_on_return(visit, engine, buyer):
    engine.says("One moment. ", engine.pause, "All done.")
    widget = visit(buyer)
    widget.type("Hello")
    expect(widget.log).to_contain_text("One moment.")

    widget.page.close()
    engine.pause.set()
    wait_until(lambda: Turn.objects.get().status == TurnStatus.DONE)

    expect(visit(buyer).bubbles).to_have_text(["Hello", "One moment. All done."])


def test_the_rate_limit_is_explained_and_the_message_kept(visit, settings):
    settings.SHOPAGENT_CHAT_RATE = "1/min"
    widget = visit()
    widget.chat("one")

    widget.type("two")
    expect(widget.page.get_by_role("alert")).to_contain_text("Too many messages")
    settings.SHOPAGENT_CHAT_RATE = "9/min"
    widget.button("Send again").click()

    expect(widget.bubbles).to_have_text(["one", "Re: one", "two", "Re: two"])


def test_an_overlong_message_stays_in_the_box(visit):
    widget = visit()

    widget.type("长" * 2003)

    expect(widget.page.get_by_role("alert")).to_contain_text("shorten it by 3")
    expect(widget.box).to_have_value("长" * 2003)
