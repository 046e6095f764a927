import json

import pytest
from django.core import mail
from django_q.models import Schedule
from standardwebhooks import Webhook

from conversations.engines.llm.breaker import breaker_for
from shopagent_site.monitoring.status import current_status
from shopagent_site.tasks import watch
from tests.chat import Chat
from tests.factories import STAFF, call_tool, later, make_approved_refund, make_order, make_refund
from tests.gateways import WEBHOOK_SECRET, LoopbackServer
from tests.model_server import error
from tests.servers import free_port
from tests.workers import run_queued_tasks
from tools.discrepancies import resolve_discrepancy
from tools.models import Ticket
from tools.refunds import approve_refund
from tools.settlement import mark_paid, retry_payout
from tools.shops import update_shop
from tools.tickets import close_ticket


class Pager(LoopbackServer):
    def __init__(self):
        self.status = 204
        self.ids, self.alerts = [], []

    def answer(self, request, body):
        self.alerts.append(Webhook(WEBHOOK_SECRET).verify(body, dict(request.headers)))
        self.ids.append(request.headers["webhook-id"])
        return self.status, b""

    def kinds(self):
        watch()
        return [alert["type"].removeprefix("alert.") for alert in self.alerts]


@pytest.fixture
def pager(shop, settings):
    with Pager() as server:
        settings.SHOPAGENT_ALERT_URL, settings.SHOPAGENT_WEBHOOK_SECRET = server.url, WEBHOOK_SECRET
        settings.SHOPAGENT_ALERT_EMAILS = ["team@shop.example"]
        yield server


def hand_off(session="s1"):
    call_tool("handoff_to_human", session=session, summary="Wang Fang wants a call.")


def ask(times):
    for _ in range(times):
        Chat("B1").say("Tell me something.")


def test_the_watch_is_scheduled_each_minute(db):
    assert Schedule.objects.get(func="shopagent_site.tasks.watch").minutes == 1


def test_a_new_ticket_is_told_once_by_each_channel_and_names_nobody(pager, admin_client):
    hand_off()

    assert pager.kinds() == ["new_ticket"]
    with later(hours=1):
        assert pager.kinds() == ["new_ticket"]

    [message], [alert] = mail.outbox, pager.alerts
    assert "有买家在等待人工" in message.subject
    assert alert["data"]["url"] in message.body
    assert admin_client.get(alert["data"]["url"]).status_code == 200
    assert "Wang" not in message.body + json.dumps(alert)


def test_a_busy_minute_is_one_mail(pager, shop):
    update_shop(shop=shop, actor=STAFF, currency="USD", name="Pine\nBcc: x")
    hand_off("s1")
    hand_off("s2")

    assert pager.kinds() == ["new_ticket"] * 2
    assert [message.subject for message in mail.outbox] == ["[Pine Bcc: x] 2 things need attention"]


def test_incidents_show_with_no_channel_and_go_when_they_clear(shop):
    hand_off()
    watch()
    assert [each.kind for each in current_status().incidents] == ["new_ticket"]

    close_ticket(ticket=Ticket.objects.get(), actor=STAFF)
    watch()

    assert (current_status().incidents, mail.outbox) == ([], [])


def test_a_refused_webhook_is_repeated_under_its_id_and_the_mail_is_not(pager):
    hand_off()
    pager.status = 500
    watch()
    pager.status = 204

    for minutes in (1, 3, 6):
        with later(minutes=minutes):
            watch()

    assert (len(pager.ids), len(set(pager.ids)), len(mail.outbox)) == (2, 1, 1)


def test_mail_waits_for_a_server_that_is_down(pager, settings):
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    hand_off()
    assert (pager.kinds(), mail.outbox) == (["new_ticket"], [])

    settings.EMAIL_BACKEND = working
    with later(minutes=3):
        watch()

    assert len(mail.outbox) == 1


def test_a_failing_model_is_told_again_only_after_it_has_recovered(pager, model):
    model.script(*[error(401)] * 4, *["Hello."] * 5, *[error(401)] * 3)

    ask(2)
    assert pager.kinds() == []
    ask(1)
    assert pager.kinds() == ["model_failing"]
    assert pager.alerts[0]["data"]["text"].endswith("scripted · key")
    for turns in (1, 4):
        ask(turns)
        watch()
        assert len(current_status().incidents) == 1
    ask(1)
    assert (pager.kinds(), current_status().incidents) == (["model_failing"], [])
    breaker_for.cache_clear()
    ask(3)
    assert pager.kinds() == ["model_failing"] * 2


def test_a_spent_budget_is_told_once_and_clears_the_next_day(pager, model, settings):
    settings.AGENT_DAILY_TOKENS = 1
    model.script("Hello.")

    ask(2)

    assert pager.kinds() == pager.kinds() == ["budget_spent"]
    with later(days=1):
        watch()
        assert current_status().incidents == []


def test_each_failure_of_a_payout_is_told(pager, gateway):
    gateway.script.extend(["failed", "failed"])
    refund = make_approved_refund()
    run_queued_tasks()
    assert pager.kinds() == pager.kinds() == ["payout_failed"]

    retry_payout(refund=refund, actor=STAFF)
    run_queued_tasks()

    assert pager.kinds() == ["payout_failed"] * 2


def test_a_discrepancy_is_told_until_it_is_resolved(pager):
    refund = make_approved_refund()
    mark_paid(refund=refund, actor=STAFF)
    make_order(refunded="100.00")
    assert pager.kinds() == ["discrepancy"]

    resolve_discrepancy(discrepancy=refund.discrepancies.get(), actor=STAFF, note="Recovered.")
    watch()

    assert current_status().incidents == []


def test_an_approval_is_overdue_after_a_day_until_it_is_decided(pager):
    make_order(total="600.00")
    refund = make_refund()

    with later(hours=23):
        assert pager.kinds() == []
    with later(hours=25):
        assert pager.kinds() == ["approval_overdue"]
        approve_refund(refund=refund, actor=STAFF)
        watch()
        assert current_status().incidents == []


def test_a_silent_worker_shows_as_stopped_while_the_site_stays_healthy(shop, client):
    watch()
    assert client.get("/healthz").json()["worker"] == "running"

    with later(minutes=4):
        response, status = client.get("/healthz"), current_status()

    assert (response.status_code, response.json()["worker"]) == (200, "stopped")
    assert status.worker_seen_at and not status.worker_running
