from typing import IO

from django.db import transaction
from django.utils import timezone

from conversations.models import Message, Role, Session
from tools.models import Photo
from tools.photos import read_photo, require_room_for_photo


def attach_photo(*, session: Session, file: IO[bytes]) -> Message:
    """Add a photo to the transcript, for staff. It starts no turn, and no model is shown it."""
    require_room_for_photo(shop=session.shop, buyer_id=session.buyer_id)
    jpeg = read_photo(file)
    with transaction.atomic():
        photo = Photo.objects.create(
            shop=session.shop,
            buyer_id=session.buyer_id,
            session_key=session.key,
            created_at=session.shop.now(),
            jpeg=jpeg,
        )
        return Message.objects.create(
            session=session,
            turn_number=session.accepted,
            role=Role.BUYER,
            photo=photo,
            created_at=timezone.now(),
        )
