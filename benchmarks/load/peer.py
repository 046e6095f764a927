"""agno on the same work, in its own environment: PORT MODEL_URL FOLDER FACTS_IN_PROMPT.

It gets every advantage: a bare ASGI app, tools that read from memory, and no authentication.
"""

import json
import sys

import uvicorn
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai import OpenAIChat

from benchmarks.load import work

ORDER, SHIPMENTS = work.order(), work.shipments()


async def get_order(order_id: str) -> str:
    """Get one of the buyer's orders: status, items and amounts."""
    return json.dumps({"order_id": order_id, **ORDER})


async def track_shipping(order_id: str) -> str:
    """Say where an order's parcels are now."""
    return json.dumps({"order_id": order_id, "shipments": SHIPMENTS})


async def query_policy(question: str) -> str:
    """Search the shop's policies."""
    return "[]"


async def check_stock(sku: str) -> str:
    """Say how many of a product are in stock."""
    return "0"


async def create_refund(order_id: str, reason: str) -> str:
    """Propose a refund. The buyer then confirms."""
    return "The shop is read-only."


async def handoff(summary: str) -> str:
    """Pass the conversation to a person."""
    return "Nobody is in."


def application(model_url: str, folder: str, facts_in_prompt: bool):
    agent = Agent(
        model=OpenAIChat(id="benchmark", base_url=model_url, api_key="none"),
        db=SqliteDb(db_file=f"{folder}/sessions.sqlite3"),
        instructions="You are a shop's after-sales agent. State only what the tools report.",
        tools=[get_order, track_shipping, query_policy, check_stock, create_refund, handoff],
        add_history_to_context=True,
        telemetry=False,
    )

    async def respond(scope, receive, send) -> None:
        received = [await receive()]
        while received[-1].get("more_body"):
            received.append(await receive())
        request = json.loads(b"".join(part["body"] for part in received))
        text = request["question"]
        if facts_in_prompt:
            order_id = text.split()[-1].removesuffix("?")
            text = "\n".join([await get_order(order_id), await track_shipping(order_id), text])
        run = await agent.arun(text, session_id=request["session_id"])
        calls = sum(said.role == "assistant" and not said.from_history for said in run.messages)
        body = json.dumps({"answer": run.content, "usage": {"model_calls": calls}}).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    return respond


if __name__ == "__main__":
    port, model_url, folder, facts = sys.argv[1:]
    app = application(model_url, folder, facts == "1")
    uvicorn.run(app, host="127.0.0.1", port=int(port), lifespan="off", log_level="warning")
