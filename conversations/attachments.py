from typing import IO

from django.db import transaction
from django.utils import timezone

from conversations.intake import open_session
from conversations.models import Message, Role
from conversations.outbox import publish_message
from tools.models import Photo, Shop
from tools.photos import read_photo, require_room_for_photo
from tools.tickets import await_staff


def attach_photo(
    *, shop: Shop, buyer_id: str, session_id: str, language: str, file: IO[bytes]
) -> Message:
    """Add a photo to the transcript, for staff. It starts no turn, and no model is shown it.

    A photo can be the first thing that a buyer sends, and then starts the session in `language`.
    """
    require_room_for_photo(shop=shop, buyer_id=buyer_id)
    jpeg = read_photo(file)
    with transaction.atomic():
        session = open_session(
            shop=shop, buyer_id=buyer_id, session_id=session_id, language=language
        )
        session.last_active_at = timezone.now()
        session.save(update_fields=["last_active_at"])
        await_staff(shop=shop, session_key=session.key)
        photo = Photo.objects.create(
            shop=session.shop,
            buyer_id=session.buyer_id,
            session_key=session.key,
            created_at=session.shop.now(),
            jpeg=jpeg,
        )
        message = Message.objects.create(
            session=session,
            turn_number=session.accepted,
            role=Role.BUYER,
            photo=photo,
            created_at=session.last_active_at,
        )
        publish_message(message)
    return message
