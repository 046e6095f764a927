"""A turn's events as Server-Sent Events."""

import json
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

from django.db import close_old_connections
from django.http import StreamingHttpResponse
from rest_framework.renderers import JSONRenderer

from conversations.api.capacity import TURNS_AT_ONCE
from conversations.events import Event, Finished
from tools.database import release_connection
from tools.pacing import paced

logger = logging.getLogger(__name__)

KEEP_ALIVE_SECONDS = 10
KEEP_ALIVE, END = b": keep-alive\n\n", b""

# A turn runs apart from its response, so it is saved whole even if the client goes. Threads are
# made only as needed.
_runners = ThreadPoolExecutor(max_workers=TURNS_AT_ONCE, thread_name_prefix="turn")


class EventStreamRenderer(JSONRenderer):
    """Lets clients accept `text/event-stream`. A refusal is still ordinary JSON."""

    media_type = "text/event-stream"

    def render(self, data, accepted_media_type=None, renderer_context=None):  # type: ignore[no-untyped-def]
        renderer_context["response"]["Content-Type"] = "application/json"
        return super().render(data)


def event_stream(
    events: Iterator[Event], *, when_over: Callable[[], None]
) -> StreamingHttpResponse:
    frames: SimpleQueue[bytes] = SimpleQueue()
    release_connection()
    _runners.submit(_produce, events, frames).add_done_callback(lambda _: when_over())
    return StreamingHttpResponse(
        _consume(frames),
        content_type="text/event-stream; charset=utf-8",
        headers={"Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"},
    )


def _produce(events: Iterator[Event], frames: SimpleQueue[bytes]) -> None:
    try:
        with paced():
            for event in events:
                frames.put(_frame(event))
    except Exception:
        logger.exception("A streamed turn could not be saved.")
    finally:
        close_old_connections()
        frames.put(END)


def _frame(event: Event) -> bytes:
    data = event.body if isinstance(event, Finished) else vars(event)
    return f"event: {event.type}\ndata: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def _consume(frames: SimpleQueue[bytes]) -> Iterator[bytes]:
    # The first bytes send the headers, so the client knows at once that its message is stored.
    ready = [KEEP_ALIVE]
    while ready[-1] != END:
        yield b"".join(ready)
        try:
            ready = [frames.get(timeout=KEEP_ALIVE_SECONDS)]
        except Empty:
            ready = [KEEP_ALIVE]
        while not frames.empty():
            ready.append(frames.get())
    if rest := b"".join(ready):
        yield rest
