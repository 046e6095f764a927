"""HTTP in which the timeout covers the whole exchange.

httpx times each read apart, so keep-alives or a trickle of bytes could hold a turn for ever.
"""

import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, LifoQueue
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore2
import httpx2

from conversations.engines.llm.failures import Cause, ModelFailure
from tools.time_limits import run_in_thread

MAX_CALLS_AT_ONCE = 512
MAX_RESPONSE_BYTES = 16 * 2**20
CONNECT_SECONDS = 5
IDLE_SECONDS = 60
DRAIN_SECONDS = 0.02
LOOPBACK = ("localhost", "127.0.0.1", "::1")

NETWORK_ERRORS = (
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.TimeoutException,
    OSError,
)


class DeadlineTransport(httpx2.BaseTransport):
    """Lends each call a connection of its own, the latest used first.

    A shared pool would look over all of its connections twice a call, which costs more than the
    rest of the call once there are hundreds.
    """

    def __init__(self, base_url: str) -> None:
        url = httpx2.URL(base_url)
        try:
            tls = httpx2.create_ssl_context() if url.scheme == "https" else None
        except OSError as error:
            raise ModelFailure(Cause.CONNECTION, f"Cannot load SSL_CERT_FILE: {error}") from None
        proxy = _proxy_for(url)
        self._idle: LifoQueue[_Line] = LifoQueue()
        for _ in range(MAX_CALLS_AT_ONCE):
            self._idle.put(_Line(tls, proxy))

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        seconds = request.extensions["timeout"]["read"]
        deadline, url = time.monotonic() + seconds, request.url
        try:
            line = self._idle.get(timeout=seconds)
        except Empty:
            raise ModelFailure(Cause.TIMEOUT, "Too many calls are under way.") from None
        line.deadline = deadline
        target = httpcore2.URL(
            scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
        )
        try:
            response = line.send(
                httpcore2.Request(
                    request.method, target, headers=request.headers.raw, content=request.content
                )
            )
        except BaseException as error:
            self._idle.put(line)
            if isinstance(error, NETWORK_ERRORS):
                raise _failure(error, deadline) from error
            raise
        body = _Body(response, line, self._idle.put)
        return httpx2.Response(response.status, headers=response.headers, stream=body)


class _Line(httpcore2.SyncBackend):
    """One connection, and the deadline of the call that is using it."""

    def __init__(self, tls: ssl.SSLContext | None, proxy: httpcore2.Proxy | None) -> None:
        self.deadline = 0.0
        self.pool = httpcore2.ConnectionPool(
            ssl_context=tls, proxy=proxy, keepalive_expiry=IDLE_SECONDS, network_backend=self
        )

    def send(self, request: httpcore2.Request) -> httpcore2.Response:
        # A server may close a kept connection just as it is used again, as llama.cpp does.
        if self.pool.connections:
            with suppress(httpcore2.RemoteProtocolError, httpcore2.ReadError):
                return self.pool.handle_request(request)
        return self.pool.handle_request(request)

    def seconds_left(self) -> float:
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise httpcore2.ReadTimeout
        return seconds

    def connect_tcp(self, host: str, port: int, *args: Any, **kwargs: Any) -> "_Socket":
        connect, seconds = super().connect_tcp, min(self.seconds_left(), CONNECT_SECONDS)
        # No timeout binds a name lookup. Connections are kept, so this thread is a rare cost.
        return _Socket(run_in_thread(lambda: connect(host, port, seconds), seconds), self)


class _Socket(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream, line: _Line) -> None:
        self._stream = stream
        self._line = line
        self._unsent = b""

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self._unsent:
            request, self._unsent = self._unsent, b""
            # A server may refuse a request before it has all of it. Its answer says why.
            with suppress(httpcore2.WriteError):
                self._stream.write(request, self._line.seconds_left())
        return self._stream.read(max_bytes, self._line.seconds_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        """The head and the body go out together, when the answer is asked for."""
        self._unsent += buffer

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> "_Socket":
        secured = self._stream.start_tls(ssl_context, server_hostname, self._line.seconds_left())
        return _Socket(secured, self._line)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _Body(httpx2.SyncByteStream):
    def __init__(
        self, response: httpcore2.Response, line: _Line, give_back: Callable[[_Line], None]
    ) -> None:
        self._response = response
        self._chunks = response.iter_stream()
        self._line = line
        self._give_back = give_back
        self._closed = False

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        try:
            for chunk in self._chunks:
                if (size := size + len(chunk)) > MAX_RESPONSE_BYTES:
                    raise ModelFailure(Cause.CUT_OFF, "The response has no end.")
                yield chunk
        except NETWORK_ERRORS as error:
            raise _failure(error, self._line.deadline) from error
        finally:
            self.close()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        # A stream is left at `[DONE]`, just short of its end. Only if that is read too can the
        # connection serve the next call, and save it a TLS handshake.
        self._line.deadline = time.monotonic() + DRAIN_SECONDS
        try:
            with suppress(*NETWORK_ERRORS):
                next(self._chunks, None)
            self._response.close()
        finally:
            self._give_back(self._line)


def _failure(error: BaseException, deadline: float) -> ModelFailure:
    if time.monotonic() >= deadline:
        return ModelFailure(Cause.TIMEOUT, "The time ran out.")
    return ModelFailure(Cause.CONNECTION, str(error) or type(error).__name__)


def _proxy_for(url: httpx2.URL) -> httpcore2.Proxy | None:
    address = getproxies().get(url.scheme)
    if not address or url.host in LOOPBACK or proxy_bypass(url.host):
        return None
    with suppress(ValueError, httpx2.InvalidURL):
        proxy = httpx2.Proxy(address if "://" in address else f"http://{address}")
        if proxy.url.scheme in ("http", "https"):
            return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth)
    raise ModelFailure(Cause.CONNECTION, f"{url.scheme.upper()}_PROXY must name an HTTP proxy.")
