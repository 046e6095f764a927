"""Open streams, overload, and idle buyers who poll: python -m benchmarks.capacity"""

import asyncio
import random
import time
from urllib.request import urlopen

from benchmarks.load import servers, work
from benchmarks.load.buyers import Reply, Tally, connect, p95

PAGES = ["/healthz", "/admin/login/"]
STREAMS, TOO_MANY = 500, 1200
# Faster than they can be taken in, and the last comes before the first is answered.
ARRIVALS_A_SECOND, SLOW_MODEL_SECONDS = 600, 10
# As often as the widget asks while a person has the conversation. Otherwise it slows to 15 s.
POLL_SECONDS, POLLS = 3, 4


def page_milliseconds(site: servers.Site, path: str) -> float:
    began = time.monotonic()
    with urlopen(f"http://127.0.0.1:{site.ports[0]}{path}", timeout=30) as page:
        page.read()
    return (time.monotonic() - began) * 1000


async def slowest(site: servers.Site, path: str, during: asyncio.Future) -> float:
    times = []
    while not during.done():
        times.append(await asyncio.to_thread(page_milliseconds, site, path))
        await asyncio.sleep(0.25)
    return max(times)


async def hold_streams(site: servers.Site, count: int) -> None:
    tally, refusals = Tally(), []

    async def stream(number: int) -> None:
        buyer = number % work.BUYERS
        order_id = work.order_id(buyer, 0)
        await asyncio.sleep(number / ARRIVALS_A_SECOND)
        async with connect(site, buyer) as connection:
            reply = await connection.ask(f"{count}-{number}", order_id, "/api/chat/stream")
        if reply.status == 503 and "retry-after" in reply.headers:
            refusals.append(reply.seconds)
        else:
            tally.add_turn(reply, order_id)

    streams = asyncio.gather(*map(stream, range(count)))
    pages = asyncio.gather(*(slowest(site, path, streams) for path in PAGES))
    await asyncio.sleep(SLOW_MODEL_SECONDS - 1)
    megabytes = site.megabytes()
    await streams
    health, admin = await pages
    refused = f", {len(refusals)} refused (p95 {p95(refusals) * 1000:.0f} ms)" if refusals else ""
    print(
        f"{count} streams: {len(tally.waits)} answered{refused}, {tally.errors} errors;",
        f"{max(megabytes, site.megabytes()):.0f} MB;",
        f"at their slowest meanwhile, /healthz {health:.0f} ms, the admin's sign-in {admin:.0f} ms",
    )


async def poll(site: servers.Site) -> None:
    replies: list[Reply] = []

    async def wait_for_news(buyer: int) -> None:
        path = f"/api/sessions/idle-{buyer}/messages?after={10**9}"
        await asyncio.sleep(random.uniform(0, POLL_SECONDS))
        async with connect(site, buyer) as connection:
            for _ in range(POLLS):
                replies.append(await connection.request(path))
                await asyncio.sleep(POLL_SECONDS)

    # One at a time: a thousand at once could fill a process, and leave some with no session.
    for buyer in range(work.BUYERS):
        async with connect(site, buyer) as connection:
            assert (await connection.ask(f"idle-{buyer}", work.order_id(buyer, 0))).status == 200
    cpu = site.cpu_seconds()
    await asyncio.gather(*map(wait_for_news, range(work.BUYERS)))
    print(
        f"{work.BUYERS} buyers polling every {POLL_SECONDS} s:",
        f"p95 {p95([reply.seconds for reply in replies]) * 1000:.0f} ms,",
        f"{(site.cpu_seconds() - cpu) / len(replies) * 1000:.1f} ms of CPU a poll,",
        f"{sum(reply.status != 200 for reply in replies)} errors; {site.megabytes():.0f} MB",
    )


if __name__ == "__main__":
    with servers.model(SLOW_MODEL_SECONDS) as url, servers.shopagent(url) as site:
        asyncio.run(hold_streams(site, STREAMS))
        asyncio.run(hold_streams(site, TOO_MANY))
    with servers.model(0) as url, servers.shopagent(url) as site:
        asyncio.run(poll(site))
