"""The schema against the real API: every route's success, and then generated requests."""

import json
import re
import subprocess
import sys
from io import BytesIO

import jsonschema
import pytest
from django.core.management import call_command
from django.urls import URLResolver, get_resolver, resolve
from PIL import Image

from shopagent_site.openapi.operations import OPERATIONS
from shopagent_site.openapi.schema import document
from tests.chat import Chat
from tests.factories import make_order, make_refund, order_body

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def template(route):
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)


def routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            yield template(f"{prefix}{each.pattern}")


def test_every_route_is_described(client):
    paths = client.get("/api/schema").json()["paths"]

    served = {route for route in routes(get_resolver().url_patterns) if route.startswith("/api/")}
    assert set(paths) == served - {"/api/schema", "/api/docs"} | {"/healthz", "/metrics"}
    assert {f"{verb.upper()} {path}" for path in paths for verb in paths[path]} == set(OPERATIONS)


def as_described(response):
    """The body of a success, once it has matched the schema, which allows no further field."""
    assert response.status_code < 300, response.content
    path, method = response.request["PATH_INFO"], response.request["REQUEST_METHOD"].lower()
    route = path if path == "/healthz" else template(resolve(path).route)
    answer = document()["paths"][route][method]["responses"][str(response.status_code)]
    schema = answer["content"]["application/json"]["schema"]
    jsonschema.validate(response.json(), schema | {"components": document()["components"]})
    return response.json()


def test_successes_have_exactly_the_described_fields(shop, api):
    def call(method, path, body=None):
        return as_described(api.generic(method, path, json.dumps(body or {}), "application/json"))

    def say(**body):
        return as_described(chat.post(**body))

    chat, session = Chat("B1", "s"), "/api/sessions/s"
    parcel = {"tracking_number": "SF1", "events": [{"at": "2027-01-02T10:00Z", "text": "Sent"}]}
    call("PUT", "/api/orders/A1", order_body("900.00", shipments=[parcel], recipient={"name": "A"}))
    call("PUT", "/api/orders", {"orders": [order_body(status="paid", order_id="A2"), {}]})
    call("PUT", "/api/stock", {"items": [{"sku": "K1", "title": "Kettle", "quantity": 1}]})
    for question in ("I changed my mind, refund order A1", "Cancel order A2"):
        reply = say(confirm=say(question=question)["proposal"]["id"])
    call("GET", f"/api/traces/{reply['trace_id']}")
    rating = {"reply_id": reply["reply_id"], "rating": "up", "buyer_id": "B1"}
    call("POST", f"{session}/ratings", rating)
    Image.new("RGB", (2, 2)).save(photo := BytesIO(), "PNG")
    as_described(chat.client.post(f"{session}/photos", photo.getvalue(), "image/png"))
    say(question="I want to talk to a person")
    say(question="Hello?")
    say(question="Anybody?", background=True)

    [refund] = call("GET", "/api/refunds?order_id=A1")["results"]
    for action in ("approve", "receive", "paid"):
        call("POST", f"/api/refunds/{refund['id']}/{action}")
    [change] = call("GET", "/api/changes")["results"]
    call("POST", f"/api/changes/{change['id']}/apply")
    assert call("GET", "/api/tickets")["results"]
    assert call("GET", f"{session}/messages?buyer_id=B1")["results"]
    assert call("GET", "/healthz")["status"] == "ok"


def test_passages_and_citations_have_exactly_the_described_fields(chat, tmp_path):
    (tmp_path / "returns.md").write_text("# Return postage\n\nThe buyer pays the return postage.")
    call_command("import_policies", tmp_path / "returns.md")

    assert as_described(chat.client.get("/api/policies/search?q=return+postage"))["results"]
    assert as_described(chat.post(question="Who pays the return postage?"))["citations"]


def test_generated_requests_get_described_answers(live_server, shop, api, settings, tmp_path):
    settings.SHOPAGENT_CHAT_RATE = "1000/s"
    settings.SHOPAGENT_SHOPIFY_SECRET = settings.SHOPAGENT_WOOCOMMERCE_SECRET = "secret"
    make_order(total="900.00")
    # With a refund that exists, the bodies sent to it are read too.
    (tmp_path / "schemathesis.toml").write_text(f'parameters.refund_id = "{make_refund().pk}"')

    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/schema"),
            *("--header", f"Authorization: {api.defaults['HTTP_AUTHORIZATION']}"),
            *("--checks", ",".join(CHECKS), "--phases", "fuzzing", "--mode", "all"),
            *("--seed", "1", "--max-examples", "20", "--generation-database", "none"),
            *("--suppress-health-check", "all", "--no-color"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=900,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    assert f"Tested: {len(OPERATIONS)}" in run.stdout


@pytest.mark.browser
def test_the_viewer_needs_no_other_host(live_server, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    page.goto(f"{live_server.url}/api/docs")
    page.get_by_text("Create or update an order").click()
    page.get_by_role("button", name="Try it out").wait_for()

    assert all(url.startswith((live_server.url, "data:")) for url in requested)
