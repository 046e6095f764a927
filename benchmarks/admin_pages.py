"""What staff and the worker wait for, in a small shop and a large one.

python -m benchmarks.admin_pages [ORDERS ...]

Each shop is a temporary SQLite file. With 1,000,000 orders it needs about 10 GB of disk.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import django

from benchmarks.filling import DAYS, fill

SIZES = [10_000, 1_000_000]
SEARCHES = ["n77", "b77", "s77", "sam", "nobody"]
FILTERS = {
    "tools/refund": ["tab=all&status=paid", "tab=all&reason_code=quality"],
    "tools/order": ["status=delivered", "status=unpaid"],
    "tools/auditentry": ["action=approved", "action=revealed", "actor_kind=api"],
    "conversations/turn": [
        *("guard=any", "error=any", "rating=up", "release=1"),
        *("tool=cancel_order", "stop_reason=max_steps", "latency_ms__gt=10000"),
    ],
}
LISTS = [
    *("tools/refund", "tools/order", "tools/ticket", "tools/orderchange", "tools/auditentry"),
    *("tools/outboundevent", "conversations/session", "conversations/turn", "conversations/buyer"),
]
API_LISTS = [
    *("refunds", "refunds?status=paid", "refunds?status=in_review", "refunds?order_id=n77"),
    *("changes", "changes?status=requested", "changes?status=applied", "orders/n77"),
]


def fetch(client, path, **form):
    response = client.post(path, form) if form else client.get(path)
    assert response.status_code in (200, 302), path
    for _chunk in response:
        pass


def command(*arguments):
    from django.core.management import call_command

    with Path(os.devnull).open("w") as nowhere:
        call_command(*arguments, stdout=nowhere, stderr=nowhere)


def pages(client):
    from conversations.models import Buyer, Session, Turn
    from tests.admin.staff import url_of
    from tools.admin.paging import PAGE_SIZE
    from tools.models import Order, OrderChange, Refund, Ticket

    sidebar = client.get("/admin/").context_data["sidebar_navigation"]
    models = (Order, Refund, OrderChange, Ticket, Session, Turn, Buyer)
    last_pages = {model: model.objects.count() // PAGE_SIZE for model in models}
    return {
        "Home": ["/admin/", "/admin/?days=30", "/admin/?days=84"],
        "A page in the sidebar": [item["link"] for group in sidebar[1:] for item in group["items"]],
        "A list of everything": [f"/admin/{path}/?tab=all" for path in LISTS],
        "A search": [f"/admin/{path}/?q={term}" for path in LISTS for term in SEARCHES],
        "A filter": [f"/admin/{path}/?{each}" for path in FILTERS for each in FILTERS[path]],
        "A last page": [
            f"/admin/{model._meta.app_label}/{model._meta.model_name}/?tab=all&page={number}"
            for model, number in last_pages.items()
        ],
        "A record": [f"{url_of(model.objects.last())}/change/" for model in models],
    }


def jobs(folder):
    """Each row of the table, with the things to time for it. Those that change the shop go last."""
    from django.contrib.auth.models import User
    from django.test import Client
    from django.utils.module_loading import import_string
    from django_q.models import Schedule

    from shopagent_site.demo.loading import load_shop, load_tasks
    from shopagent_site.tasks import remove_expired
    from tests.admin.staff import Staff
    from tests.factories import STAFF
    from tools.keys import create_api_key
    from tools.models import Scope, Shop

    staff = Staff(User.objects.get_or_create(username="a", is_staff=True, is_superuser=True)[0])
    _key, secret = create_api_key(name="benchmark", scopes=Scope.values, actor=STAFF)
    api = Client(headers={"Authorization": f"Api-Key {secret}"})

    def requests(client, paths):
        # The first request for a page also loads its templates.
        for path in paths:
            fetch(client, path)
        return {path: partial(fetch, client, path) for path in paths}

    for row, paths in pages(staff.client).items():
        yield row, requests(staff.client, paths)
    yield "A REST list", requests(api, [f"/api/{path}" for path in API_LISTS])
    yield "Metrics", requests(api, ["/metrics"])

    tasks = {name: import_string(name) for name in Schedule.objects.values_list("func", flat=True)}
    for task in tasks.values():
        task()
    yield "A scheduled task", tasks

    download = partial(fetch, staff.client, "/admin/tools/refund/export/", first_day="")
    yield "The whole ledger", {"command": partial(command, "export_ledger"), "admin": download}
    for verb in ("export", "erase"):
        people = ["b77", "b80@example.com", "guest5@example.com"]
        yield f"`{verb}_buyer`", {who: partial(command, f"{verb}_buyer", who) for who in people}

    Shop.objects.update(trace_days=DAYS - 1, transcript_days=DAYS - 1, log_days=DAYS - 1)
    yield "Retention of a day's records", {"": remove_expired}
    load_shop()
    load_tasks()
    yield "`run_evals`, the demo's suite", {"": partial(command, "run_evals")}
    yield "`backup`", {"": partial(command, "backup", str(Path(folder, "backup.zip")))}


@contextmanager
def write_locks():
    """The CPU seconds for which SQLite's write lock was held, each time. Chat waits that long."""
    from shopagent_site.sqlite.write_queue import WriteQueue

    held, enter, leave = [], WriteQueue.enter, WriteQueue.leave

    def entering(*arguments):
        enter(*arguments)
        held.append(time.process_time())

    def leaving(queue):
        held[-1] = time.process_time() - held[-1]
        leave(queue)

    with patch.multiple(WriteQueue, enter=entering, leave=leaving):
        yield held


def cost(job):
    with write_locks() as held:
        began = time.process_time()
        job()
        return time.process_time() - began, max(held, default=0)


def set_up(folder):
    from django.conf import settings

    os.environ.update(SHOPAGENT_DATA_DIR=folder, DATABASE_URL="")
    os.environ.update(AGENT_BASE_URL="", AGENT_MODEL="", AGENT_API_KEY="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "shopagent_site.settings"
    django.setup()
    settings.ALLOWED_HOSTS.append("testserver")


def measure(orders):
    with tempfile.TemporaryDirectory() as folder:
        set_up(folder)
        command("migrate")
        fill(orders)
        return {row: {name: cost(each[name]) for name in each} for row, each in jobs(folder)}


def main(sizes):
    # Django is set up once in a process, so each shop gets its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        shops = list(pool.map(measure, sizes))
    heads = [f"{orders:,} orders" for orders in sizes]
    print(f"| CPU time, least to most | {' | '.join(heads)} | Longest write lock | The slowest |")
    print("|---" * (len(sizes) + 3) + "|")
    for row, costs in shops[-1].items():
        cells = [span([cpu for cpu, _lock in shop[row].values()]) for shop in shops]
        lock = span([max(lock for _cpu, lock in costs.values())])
        slowest = f"`{max(costs, key=costs.get)}`" if len(costs) > 1 else ""
        print(f"| {row} | {' | '.join(cells)} | {lock} | {slowest} |")


def span(seconds):
    ends = (f"{each * 1000:,.0f}" for each in (min(seconds), max(seconds)))
    return f"{' to '.join(dict.fromkeys(ends))} ms"


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or SIZES)
