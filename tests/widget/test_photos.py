import pytest
from playwright.sync_api import expect

from conversations.models import Session
from tests.photos import image
from tools.models import Photo

pytestmark = pytest.mark.browser

PASTE = """(box, bytes) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png", {type: "image/png"}));
  box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
}"""


def choose(widget, *files):
    with widget.page.expect_file_chooser() as chooser:
        widget.page.locator(".attach").click()
    chooser.value.set_files(
        [{"name": name, "mimeType": kind, "buffer": data} for name, kind, data in files]
    )


def test_a_conversation_starts_with_a_photo_which_is_there_on_return(visit):
    widget = visit()
    choose(widget, ("dent.jpg", "image/jpeg", image()))
    expect(widget.log).to_contain_text("Saved for our team")
    widget.box.evaluate(PASTE, list(image(format="PNG")))
    widget.chat("It came dented")
    assert (Session.objects.count(), Photo.objects.count()) == (1, 2)

    widget = visit()
    expect(widget.log.get_by_role("img")).to_have_count(2)
    widget.button("Your photo").first.click()
    enlarged = widget.page.get_by_role("dialog", name="Your photo").get_by_role("img")
    expect(enlarged).to_have_js_property("naturalWidth", 20)
    widget.page.keyboard.press("Escape")
    expect(enlarged).to_have_count(0)
    expect(widget.box).to_be_visible()

    widget.call("signOut")
    widget.box.evaluate(PASTE, list(image(format="PNG")))
    expect(widget.page.get_by_role("alert")).to_have_text("Please sign in to send photos.")
    expect(widget.log.get_by_role("img")).to_have_count(0)


def test_a_photo_that_is_not_sent_says_why(visit):
    widget = visit(language="zh")
    choose(widget, ("bill.pdf", "application/pdf", b"%PDF"), ("cut.jpg", "image/jpeg", b"\xff"))
    expect(widget.page.get_by_role("alert")).to_contain_text(["完整", "bill.pdf 不是"])

    widget.page.route("**/photos", lambda route: route.abort(), times=1)
    choose(widget, ("dent.jpg", "image/jpeg", image()))
    widget.button("重新发送").click()
    expect(widget.log).to_contain_text("照片已保存")
    assert (Photo.objects.count(), Session.objects.get().language) == (1, "zh")
