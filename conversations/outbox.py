from conversations.bodies import message_body
from conversations.models import Message
from tools import outbox


def publish_message(message: Message) -> None:
    """Tell the shop's system of a new message. Call it in the transaction that stores it."""
    session = message.session
    if not outbox.is_listening(session.shop_id):
        return
    data = message_body(message, session.shop) | {
        "session_id": session.public_id,
        "trace_id": message.turn and message.turn.trace_id.hex,
        "language": session.language,
    }
    outbox.publish("message.created", data, buyer_id=session.buyer_id, session_key=session.key)
