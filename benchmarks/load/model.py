"""A model that costs next to no CPU: python -m benchmarks.load.model PORT SECONDS.

It asks for `get_order`, then `track_shipping`, then answers, and skips a step whose facts it has
been given since the question.
"""

import asyncio
import json
import re
import sys
from contextlib import suppress

from benchmarks.load import work

ORDER = re.compile(r"for order (A\d+)\?")
LENGTH = re.compile(rb"(?i)content-length: *(\d+)")
STEPS = {"get_order": "placed_at", "track_shipping": "carrier"}
USAGE = {"prompt_tokens": 900, "completion_tokens": 30, "total_tokens": 930}
ENVELOPE = {"id": "benchmark", "created": 0, "model": "benchmark", "usage": USAGE}


def next_message(messages: list[dict]) -> dict:
    asked = max(index for index, message in enumerate(messages) if message["role"] == "user")
    known = "".join(message.get("content") or "" for message in messages[asked:])
    order_id = ORDER.findall(known)[-1]
    for tool, fact in STEPS.items():
        if fact not in known:
            function = {"name": tool, "arguments": json.dumps({"order_id": order_id})}
            call = {"index": 0, "id": tool + order_id, "type": "function", "function": function}
            return {"role": "assistant", "content": None, "tool_calls": [call]}
    return {"role": "assistant", "content": work.answer(order_id)}


def completion(request: dict) -> tuple[str, str]:
    """The content type and the body."""
    message = next_message(request["messages"])
    end = {"index": 0, "finish_reason": "stop" if message["content"] else "tool_calls"}
    if not request.get("stream"):
        return "application/json", json.dumps(ENVELOPE | {"choices": [end | {"message": message}]})
    words = re.findall(r"\S+\s*", message["content"] or "")
    deltas = [{"content": word} for word in words] or [message]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append(ENVELOPE | {"choices": [end | {"delta": {}}]})
    frames = [*map(json.dumps, chunks), "[DONE]"]
    return "text/event-stream", "".join(f"data: {frame}\n\n" for frame in frames)


async def serve(port: int, seconds: float) -> None:
    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = LENGTH.findall(await reader.readuntil(b"\r\n\r\n"))[0]
                kind, body = completion(json.loads(await reader.readexactly(int(length))))
                await asyncio.sleep(seconds)
                head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}"
                writer.write(f"{head}\r\n\r\n{body}".encode())
        writer.close()

    server = await asyncio.start_server(converse, "127.0.0.1", port, backlog=2048)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), float(sys.argv[2])))
