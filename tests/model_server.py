"""A scripted model on loopback, as strict about requests as the strictest providers are."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, pairwise

KEY = "sk-loopback-0123456789"
USAGE = {"prompt_tokens": 100, "completion_tokens": 10}
_call_numbers = count(1)


@dataclass(frozen=True)
class Reply:
    """A well-formed reply, streamed in pieces or whole, as the request asks."""

    text: str = ""
    tool_calls: tuple = ()
    finish_reason: str | None = None
    usage: dict | None = field(default_factory=lambda: USAGE)
    vendor_fields: dict = field(default_factory=dict)

    def __add__(self, other):
        return replace(
            self, text=self.text + other.text, tool_calls=self.tool_calls + other.tool_calls
        )

    def response(self, request):
        reason = self.finish_reason or ("tool_calls" if self.tool_calls else "stop")
        if not request.get("stream"):
            message = {"role": "assistant", "content": self.text, **self.vendor_fields}
            message["tool_calls"] = self.tool_calls or None
            choice = {"index": 0, "message": message, "finish_reason": reason}
            return http(200, {"choices": [choice], "usage": self.usage})
        chunks = [delta(role="assistant", content=None, **self.vendor_fields)]
        chunks += [delta(content=piece) for piece in _pieces(self.text)]
        for index, call in enumerate(self.tool_calls):
            opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
            chunks.append(delta(tool_calls=[opening]))
            for piece in _pieces(call["function"]["arguments"]):
                chunks.append(fragment(index=index, arguments=piece))
        chunks.append(delta(finish_reason=reason))
        if self.usage and request.get("stream_options", {}).get("include_usage"):
            chunks.append({"choices": [], "usage": self.usage})
        return events(*chunks, "[DONE]")


@dataclass(frozen=True)
class Raw:
    """Bytes for the socket. The last is repeated every `drip` seconds until the client goes."""

    pieces: tuple
    drip: float | None = None
    hang_up: bool = False


def calls(name, raw_arguments=None, /, **arguments):
    """A tool call. Add two with `+` for parallel calls."""
    function = {"name": name, "arguments": raw_arguments or json.dumps(arguments)}
    call = {"id": f"call_{next(_call_numbers)}", "type": "function", "function": function}
    return Reply(tool_calls=(call,))


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def fragment(name=None, arguments=None, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def http(status, body, headers=None):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    fields = {"Content-Type": "application/json", "Content-Length": len(content)} | (headers or {})
    return Raw((_head(status, fields) + content,))


def error(status, message="No.", headers=None, **fields):
    return http(status, {"error": {"message": message, **fields}}, headers)


def events(*items, end=True):
    """A stream of chunks, or of any text. Without `end`, the connection is cut after them."""
    head = _head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
    data = [item if isinstance(item, str) else json.dumps(item) for item in items]
    frames = [_chunk(f"data: {text}\n\n") for text in data]
    return Raw((head, *frames, _chunk("")) if end else (head, *frames), hang_up=not end)


def keeps_alive(*items):
    """A stream that goes on with nothing but comments."""
    return Raw((*events(*items, end=False).pieces, _chunk(": keep-alive\n\n")), drip=0.05)


def _head(status, fields):
    lines = [f"HTTP/1.1 {status} Scripted", *(f"{name}: {value}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def _chunk(text):
    return f"{len(text.encode()):x}\r\n{text}\r\n".encode()


def _pieces(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


HANGS = Raw((b"",), drip=0.05)
HANGS_UP = Raw((), hang_up=True)


class ModelServer(ThreadingHTTPServer):
    """A reply is a string, a `Reply`, a `Raw`, or a function from the request to one of them."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.variables = {
            "AGENT_BASE_URL": self.url,
            "AGENT_MODEL": "scripted",
            "AGENT_API_KEY": KEY,
        }
        self.requests, self.headers, self.faults = [], [], []
        self.connections = 0
        self.stopped = threading.Event()
        self._replies, self._standing_reply = deque(), None

    def script(self, *replies):
        self._replies += replies

    def always(self, reply):
        """The reply to every request for which none is scripted."""
        self._standing_reply = reply

    @property
    def messages(self):
        """Those of the latest request."""
        return self.requests[-1]["messages"]

    def respond(self, request):
        self.requests.append(request)
        reply = self._replies.popleft() if self._replies else self._standing_reply
        if fault := next(_faults(request), "No reply is scripted." if reply is None else None):
            self.faults.append(fault)
            return error(400, fault)
        reply = reply(request) if callable(reply) else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        return reply.response(request) if isinstance(reply, Reply) else reply

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers.append(self.headers)
        if self.server.stopped.is_set():
            raw = HANGS_UP
        elif self.path.endswith("/v1/chat/completions"):
            raw = self.server.respond(request)
        else:
            raw = error(404, "No such route.")
        for piece in raw.pieces:
            self.wfile.write(piece)
        while raw.drip is not None and not self.server.stopped.wait(raw.drip):
            self.wfile.write(raw.pieces[-1])
        self.close_connection = raw.hang_up or raw.drip is not None


def _faults(request):
    messages = request["messages"]
    roles = [message["role"] for message in messages]
    if roles[:2] != ["system", "user"] or "system" in roles[1:] or roles[-1] == "assistant":
        yield f"Expected one system message, then the user's first and no reply last: {roles}"
    if any(first == second != "tool" for first, second in pairwise(roles)):
        yield f"Roles must alternate: {roles}"
    if "stream_options" in request and not request.get("stream"):
        yield "stream_options is only for streams."
    if None in request.values() or request.get("tools") == []:
        yield "A field is null or empty."
    unanswered = []
    for message in messages:
        tool_calls = message.get("tool_calls", [])
        if not isinstance(message["content"], str) or not (message["content"] or tool_calls):
            yield "A message has no content."
        if message["role"] == "tool":
            if unanswered[:1] != [message["tool_call_id"]]:
                yield "A tool message answers no call."
            unanswered = unanswered[1:]
            continue
        if unanswered:
            yield "A tool call has no result."
        unanswered = [call["id"] for call in tool_calls]
        if "" in unanswered or len(set(unanswered)) < len(unanswered):
            yield "Each tool call needs an id of its own."
        for call in tool_calls:
            try:
                json.loads(call["function"]["arguments"])
            except ValueError:
                yield "A tool call's arguments are not JSON."
    if unanswered:
        yield "A tool call has no result."


def memory_shown(server):
    """The data in the latest request's <memory> block."""
    block = server.messages[-1]["content"].partition("<memory>")[2].partition("</memory>")[0]
    return json.loads(block or "{}")
