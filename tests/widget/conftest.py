"""The real widget and API, on a shop's page of another origin. Only the engine is scripted."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.utils.html import format_html, format_html_join
from playwright.sync_api import expect

from conversations.engines.base import Step
from conversations.identity import sign_buyer_token
from conversations.models import Turn, TurnStatus
from tests.servers import wait_until
from tools.results import ToolCall

expect.set_options(timeout=20_000)

SHOP_PAGE = """<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src {server}; img-src blob:; require-trusted-types-for 'script'">
<script src="{server}/static/shopagent/widget.js" {attributes}></script>
"""


class ScriptedEngine:
    """Follows its script, then echoes. A step is a tool call, or pieces of text and pauses."""

    name = "builtin"
    trusted = True

    def __init__(self):
        self.steps = []
        self.pause = Event()

    def says(self, *pieces, choices=()):
        self.steps.append((pieces, {"choices": choices}))

    def calls(self, name, **arguments):
        self.steps.append(((), {"tool_calls": (ToolCall.of(name, **arguments),)}))

    def step(self, situation):
        pieces, fields = self.steps.pop(0) if self.steps else ([f"Re: {situation.question}"], {})
        for piece in pieces:
            if piece is self.pause:
                self.pause.wait(30)
            else:
                yield piece
        return Step(text="".join(piece for piece in pieces if piece is not self.pause), **fields)


class Widget:
    def __init__(self, page):
        self.page = page
        self.launcher = page.locator(".launcher")
        self.box = page.get_by_role("textbox")
        self.log = page.get_by_role("log")
        self.bubbles = page.locator(".message:not(.greeting, .draft) .bubble")
        self.card = page.locator(".proposal")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def call(self, method, *arguments):
        self.page.evaluate(f"args => ShopAgent.{method}(...args)", list(arguments))

    def type(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def chat(self, text):
        self.type(text)
        expect(self.bubbles.last).to_have_text(f"Re: {text}")


@pytest.fixture
def engine(transactional_db, monkeypatch):
    engine = ScriptedEngine()
    monkeypatch.setattr("conversations.routing.choose_engine", lambda situation: engine)
    yield engine
    engine.pause.set()
    wait_until(lambda: not Turn.objects.exclude(status=TurnStatus.DONE).exists())


@pytest.fixture
def shop_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def visit(live_server, engine, shop, shop_site, tmp_path, page, monkeypatch):
    """Load the shop's page in a new tab. Keyword arguments become data attributes."""
    # Leaves static files to WhiteNoise, as in production: modules need its CORS header.
    monkeypatch.setattr(StaticFilesHandler, "_should_handle", lambda handler, path: False)
    errors = []
    page.context.on("weberror", lambda error: errors.append(error.error))

    def visit(buyer="B1", *, opened=True, **data):
        data.setdefault("token", sign_buyer_token(buyer) if buyer else "")
        attributes = format_html_join(" ", 'data-{}="{}"', data.items())
        html = format_html(SHOP_PAGE, server=live_server.url, attributes=attributes)
        (tmp_path / "index.html").write_text(html, encoding="utf-8")
        widget = Widget(page.context.new_page())
        widget.page.goto(f"{shop_site}/?tab={len(page.context.pages)}&as={buyer}")
        widget.launcher.wait_for()
        if opened:
            widget.launcher.click()
        return widget

    yield visit
    assert errors == []
