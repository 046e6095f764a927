"""Photos that buyers attach to show a fault or a parcel."""

from datetime import timedelta
from io import BytesIO
from typing import IO

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _

from tools.errors import InvalidInput
from tools.models import Photo, Refund, Shop

MAX_BYTES = 15 * 1024 * 1024
MAX_PIXELS = 64_000_000
MAX_PER_DAY = 30
STORED_SIZE = (2000, 2000)
FORMATS = ["JPEG", "PNG", "WEBP"]


def read_photo(file: IO[bytes]) -> bytes:
    """Keep only the picture: upright, scaled down, and with no place, camera or other metadata."""
    from PIL import Image, ImageOps

    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InvalidInput(_("A photo may be 15 MB at most."))
    try:
        with Image.open(BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.thumbnail(STORED_SIZE)
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise InvalidInput(_("A photo may have 64 megapixels at most.")) from None
    except (OSError, SyntaxError, ValueError):
        raise InvalidInput(_("The file is not a whole JPEG, PNG or WebP image.")) from None
    picture, jpeg = Image.new("RGB", upright.size, "white"), BytesIO()
    picture.paste(upright, mask=upright)
    picture.save(jpeg, "JPEG", quality=82)
    return jpeg.getvalue()


def require_room_for_photo(*, shop: Shop, buyer_id: str) -> None:
    since = shop.now() - timedelta(days=1)
    if (
        Photo.objects.of(shop).filter(buyer_id=buyer_id, created_at__gt=since).count()
        >= MAX_PER_DAY
    ):
        raise InvalidInput(_("You can send 30 photos a day."))


def photos_for(refund: Refund) -> QuerySet[Photo]:
    """The photos of every conversation in which the buyer asked for something on this order."""
    sessions = {refund.session_key, *refund.order.proposals.values_list("session_key", flat=True)}
    photos = Photo.objects.of(refund.shop).filter(session_key__in=sessions)
    return photos.defer("jpeg").order_by("created_at")


def photo_response(photo: Photo) -> HttpResponse:
    headers = {"Cache-Control": "private, no-store"}
    return HttpResponse(bytes(photo.jpeg), content_type="image/jpeg", headers=headers)
