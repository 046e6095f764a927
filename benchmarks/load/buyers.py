"""Buyers on kept-alive connections. An HTTP library would take the CPU that is being measured."""

import asyncio
import json
import statistics
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import product

from benchmarks.load import work
from benchmarks.load.servers import Site

TIMEOUT = 60


@dataclass
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes
    seconds: float

    def json(self) -> dict:
        """A stream's last event is what the plain route would have answered."""
        streamed = "event-stream" in self.headers["content-type"]
        return json.loads(self.body.rpartition(b"\ndata: ")[2] if streamed else self.body)


@dataclass
class Connection:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    token: str

    async def request(self, path: str, data: dict | None = None) -> Reply:
        began, body = time.monotonic(), json.dumps(data) if data else ""
        self.writer.write(
            f"{'POST' if data else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Authorization: Bearer {self.token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        async with asyncio.timeout(TIMEOUT):
            status, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().lower().split("\n")
            headers = dict(line.strip().partition(": ")[::2] for line in lines)
            content = await self._content(headers)
        return Reply(int(status.split()[1]), headers, content, time.monotonic() - began)

    async def ask(self, session: str, order_id: str, path: str = "/api/chat") -> Reply:
        data = {"session_id": session, "message_id": order_id, "question": work.question(order_id)}
        return await self.request(path, data)

    async def _content(self, headers: dict[str, str]) -> bytes:
        if "content-length" in headers:
            return await self.reader.readexactly(int(headers["content-length"]))
        content = b""
        while size := int(await self.reader.readline(), 16):
            content += (await self.reader.readexactly(size + 2))[:-2]
        await self.reader.readline()
        return content


@asynccontextmanager
async def connect(site: Site, buyer: int) -> AsyncIterator[Connection]:
    reader, writer = await asyncio.open_connection("127.0.0.1", site.ports[buyer % len(site.ports)])
    try:
        yield Connection(reader, writer, site.token(buyer))
    finally:
        writer.close()


@dataclass
class Tally:
    waits: list[float] = field(default_factory=list)
    model_calls: int = 0
    errors: int = 0

    def add_turn(self, reply: Reply, order_id: str) -> None:
        """Anything but the model's own answer is an error, a template that stood in for it too."""
        if reply.status == 200 and (body := reply.json())["answer"] == work.answer(order_id):
            self.waits.append(reply.seconds)
            self.model_calls += body["usage"]["model_calls"]
        else:
            self.errors += 1


async def chat(
    site: Site, *, buyers: int, turns: int, name: str, path: str = "/api/chat", sessions: int = 1
) -> Tally:
    """Every buyer asks again as soon as they are answered."""
    tally = Tally()

    async def converse(buyer: int) -> None:
        async with connect(site, buyer) as connection:
            for session, turn in product(range(sessions), range(turns)):
                order_id = work.order_id(buyer, turn)
                tally.add_turn(
                    await connection.ask(f"{name}-{buyer}-{session}", order_id, path), order_id
                )

    await asyncio.gather(*map(converse, range(buyers)))
    return tally


def p95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]
