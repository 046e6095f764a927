from io import BytesIO

from PIL import Image

from conversations.models import Session
from tests.admin.staff import Staff
from tests.factories import call_tool, make_order, make_refund
from tools.models import Photo
from tools.proposals import confirm_proposal

RECIPIENT = {"name": "Mei Lin", "phone": "13812345678", "address": "The old mill, Suzhou"}


def ask_for(tool, **arguments):
    order = make_order(status="paid")
    confirm_proposal(call_tool(tool, order_id="A1", **arguments).proposal)
    return order.changes.get()


def test_the_recipient_is_masked_until_revealed(staff):
    order = make_order(recipient=RECIPIENT, email="mei@example.com", buyer_id="mei@example.com")
    masked = staff.open(order).text + staff.get("tools/order").text
    revealed = staff.reveal(order).text

    for detail in [*RECIPIENT.values(), "mei@example.com"]:
        assert detail not in masked
        assert detail in revealed


def test_applying_a_cancellation_releases_its_refund(staff):
    change = ask_for("cancel_order")

    staff.press("apply", change)

    assert (change.status, change.refund.status) == ("applied", "approved")


def test_a_change_is_answered_once(staff):
    change = ask_for("cancel_order")
    staff.press("reject", change, note="It is already packed.")

    assert "no longer applies" in staff.press("apply", change).text
    assert change.status == "rejected"


def test_only_whoever_applies_a_new_address_reads_it(staff):
    change = ask_for("change_address", address="12 Harbour Road, Leeds LS1 4AB")

    assert "12 Harbour Road" in staff.open(change).text
    assert "12 Harbour Road" not in Staff.who_may("view_orderchange").open(change).text


def test_a_photo_shows_on_the_refund_to_those_who_may_see_photos(staff, chat):
    make_order()
    chat.say("Hello")
    picture = BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    path = f"/api/sessions/{chat.session_id}/photos"
    chat.client.post(path, picture.getvalue(), content_type="image/png")
    refund = make_refund(session=Session.objects.get().key)
    source = f"/admin/tools/photo/{Photo.objects.get().pk}.jpg"

    assert source in staff.open(refund).text
    assert staff.client.get(source)["Content-Type"] == "image/jpeg"
    assert Staff.who_may("view_refund").client.get(source).status_code == 403
