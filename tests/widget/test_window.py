import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

# Stands in for the network, so that a clock which is wound forward never outruns a request.
COUNT_POLLS = """() => {
  window.polls = 0;
  const nothingNew = { ok: true, json: async () => ({ results: [], next: null }) };
  window.fetch = async () => (window.polls++, nothingNew);
}"""
SET_HIDDEN = """value => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def polls_in(page, duration):
    page.evaluate(COUNT_POLLS)
    page.clock.run_for(duration)
    return page.evaluate("polls")


def test_it_works_from_the_keyboard_alone(visit):
    widget = visit(opened=False)
    keyboard = widget.page.keyboard

    keyboard.press("Tab")
    keyboard.press("Enter")
    keyboard.type("one")
    keyboard.press("Shift+Enter")
    keyboard.type("two\n")
    expect(widget.bubbles).to_have_text(["one\ntwo", "Re: one\ntwo"])
    keyboard.press("Escape")

    expect(widget.page.get_by_role("dialog")).to_be_hidden()
    expect(widget.launcher).to_be_focused()


def test_it_fills_a_phone_and_long_words_wrap(visit):
    widget = visit(opened=False)
    widget.page.set_viewport_size({"width": 320, "height": 600})
    widget.page.emulate_media(reduced_motion="reduce")

    widget.call("send", "x" * 900)

    expect(widget.bubbles).to_have_count(2)
    box = widget.page.get_by_role("dialog").bounding_box()
    assert box == {"x": 0, "y": 0, "width": 320, "height": 600}
    assert widget.log.evaluate("log => log.scrollWidth") == 320
    expect(widget.bubbles.last).to_be_in_viewport()


def test_it_takes_the_shops_colour_and_the_devices_theme(visit):
    widget = visit(color="gold")

    widget.page.emulate_media(color_scheme="dark")

    expect(widget.page.get_by_role("dialog")).to_have_css("color-scheme", "dark")
    expect(widget.launcher).to_have_css("background-color", "rgb(255, 215, 0)")
    expect(widget.launcher).to_have_css("color", "oklch(0 0 0)")


def test_polling_starts_with_the_first_message_slows_down_and_stops_when_hidden(visit, page):
    page.clock.install()
    widget = visit(opened=False)
    assert polls_in(widget.page, "10:00") == 0
    widget.page.reload()
    widget.launcher.click()
    widget.chat("Hello")

    assert polls_in(widget.page, "00:15") >= 3
    polls_in(widget.page, "01:00")
    assert 7 <= polls_in(widget.page, "02:00") <= 9
    widget.call("close")
    assert 5 <= polls_in(widget.page, "10:00") <= 7
    widget.page.evaluate(SET_HIDDEN, True)
    assert polls_in(widget.page, "10:00") == 0
    widget.page.evaluate(SET_HIDDEN, False)
    assert polls_in(widget.page, "00:30") >= 1


def test_both_languages_have_every_string(visit, live_server):
    keys = visit().page.evaluate(
        """async url => {
          const keys = (table) => Object.entries(table).flatMap(([key, value]) =>
            typeof value === "object" ? keys(value).map((inner) => `${key}.${inner}`) : key);
          return Object.values((await import(url)).STRINGS).map(keys);
        }""",
        f"{live_server.url}/static/shopagent/widget/strings.js",
    )

    assert keys[0] == keys[1]
