from io import BytesIO

import pytest
from PIL import Image

from tests.chat import Chat
from tests.factories import make_order
from tests.photos import image, upload
from tools.models import Photo, Refund
from tools.photos import photos_for


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_stored_upright_and_without_metadata(chat, format):
    stored = chat.client.get(upload(chat, image(format=format)).json()["photo"]).content
    assert Image.open(BytesIO(stored)).size == (20, 40)
    assert b"SecretCam" not in stored


def test_only_its_buyer_sees_a_photo(chat):
    path = upload(chat, image()).json()["photo"]
    assert chat.messages()[-1]["photo"] == path
    assert [Chat(buyer).client.get(path).status_code for buyer in ("B2", "")] == [404, 401]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: b"<svg onload=alert(1)>", "not a whole"),
        (lambda: image((400, 400))[:900], "not a whole"),
        (lambda: b"", "not a whole"),
        (lambda: image() + bytes(16 * 2**20), "15 MB"),
        (lambda: image((9000, 9000), "PNG", "1"), "megapixels"),
    ],
)
def test_what_is_not_a_reasonable_image_is_refused(chat, data, cause):
    response = upload(chat, data())
    assert (response.status_code, Photo.objects.count()) == (400, 0)
    assert cause in response.json()["detail"]


def test_staff_find_the_photo_with_the_refund(chat):
    make_order("A1001")
    upload(chat, image())
    chat.confirm(chat.say("Please refund order A1001, it arrived broken.")["proposal"])
    assert photos_for(Refund.objects.get()).count() == 1
