from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from conversations import daily_figures
from conversations.models import Turn
from conversations.tasks import count_figures
from shopagent_site.demo.loading import load_shop
from shopagent_site.monitoring.heartbeat import beat
from tests.admin.staff import Staff
from tests.chat import Chat
from tests.factories import STAFF, make_order, make_refund
from tools.models import AuditEntry, Shop
from tools.refunds import receive_goods
from tools.settlement import mark_paid


@pytest.fixture(autouse=True)
def at_noon():
    with time_machine.travel(timezone.now().replace(hour=4) + timedelta(days=1)):
        yield


def home(staff, **query):
    return staff.client.get("/admin/", query)


def today():
    shop = Shop.live()
    return daily_figures.count_day(shop, shop.day_of(shop.now()))


def trend(staff, title, **query):
    return next(
        each for each in home(staff, **query).context["trends"] if each.chart.title == title
    )


REFUND = "I changed my mind, please refund A1001"


@pytest.mark.parametrize(
    ("total", "lines", "rating", "outcome"),
    [
        ("40.00", ["Where is order A1001?"], "", "answered"),
        ("40.00", ["Where is order A1001?"], "up", "resolved"),
        ("40.00", ["Where is order A1001?"], "down", "unresolved"),
        ("40.00", [REFUND], "", "unresolved"),
        ("40.00", [REFUND, "Goodbye"], "up", "unresolved"),
        ("40.00", [REFUND, "yes"], "", "resolved"),
        ("900.00", [REFUND, "yes"], "up", "staff"),
        ("40.00", ["I want to talk to a person"], "up", "staff"),
    ],
)
def test_a_conversation_is_resolved_only_on_evidence(chat, total, lines, rating, outcome):
    make_order("A1001", total=total)
    for line in lines:
        chat.say(line)
    Turn.objects.filter(number=1).update(rating=rating)

    assert today().outcomes == {outcome: 1}


def test_a_days_figures_take_in_late_ratings_and_outlive_its_turns(staff, chat):
    chat.say("Hello")
    count_figures()
    with time_machine.travel(timezone.now() + timedelta(days=1, hours=1)):
        Turn.objects.update(rating="up")
        count_figures()
        Turn.objects.all().delete()
        Chat().say("Hello")
        count_figures()

        assert home(staff).context["conversations"].figure == "2"
        assert trend(staff, "Rated helpful").chart.series[0].values[-2:] == [1, None]


def test_a_busy_day_is_shown_as_the_worker_counted_it(staff, monkeypatch):
    monkeypatch.setattr(daily_figures, "MOST_TURNS_COUNTED_LIVE", 1)
    Chat().say("Hello")
    count_figures()
    Chat().say("Hello")

    assert home(staff).context["conversations"].figure == "1"


def test_percentiles_add_up_across_days():
    quiet = daily_figures.Figures(latencies={10: 90})
    days = quiet + daily_figures.Figures(latencies={10: 4, 2000: 6})

    assert (days.latency(0.5), days.latency(0.95)) == (10, 2000)


def test_only_paid_refunds_are_totalled(staff):
    for number in ("A1", "A2"):
        make_order(number, total="40.10")
        receive_goods(refund=(refund := make_refund(number)), actor=STAFF)
    mark_paid(refund=refund, actor=STAFF)

    paid = trend(staff, "Refunds paid", days=7)
    assert (paid.figure, paid.chart.series[0].values) == ("CN¥40.10", [0] * 6 + [40.1])


@pytest.mark.parametrize(
    ("role", "tabs", "charts"),
    [
        ("Support", ["open", "requested", "return"], 3),
        ("Refund approver", ["review", "return"], 1),
        ("Finance", ["pay", "trouble", "open"], 1),
        ("Analyst", [], 6),
    ],
)
def test_each_role_sees_its_part(chat, role, tabs, charts):
    make_order("A1", total="900.00")
    make_refund("A1")
    chat.say("Hello")

    page = home(Staff.in_role(role)).context

    assert [tile["queue"].tab for tile in page["queues"]] == tabs
    assert [tile["size"] for tile in page["queues"]] == [tab == "review" for tab in tabs]
    assert (len(page["trends"]), page["checklist"]) == (charts, [])


def test_finance_can_stop_the_shop_but_not_start_it_again(shop):
    finance = Staff.in_role("Finance")

    finance.post("tools/shop/mode", mode="read_only")

    assert finance.post("tools/shop/mode", mode="auto").status_code == 403
    assert finance.post("tools/shop/mode", mode="off").status_code == 400
    assert Shop.live().mode == "read_only"
    assert AuditEntry.objects.last().details == {"mode": ["auto", "read_only"]}


def test_the_checklist_goes_once_the_shop_is_set_up(staff, chat):
    assert [step.done for step in home(staff, days="²").context["checklist"]] == [False] * 4

    load_shop()
    chat.say("Hello")

    assert home(staff).context["checklist"] == []


def test_a_stopped_worker_shows(staff):
    beat()
    assert "The worker" not in home(staff).text

    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        assert "The worker has stopped." in home(staff).text
