import os
import re
import socket
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from django.db import connection

from tests.servers import Installation, wait_until


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("site")) as installation:
        installation.start("serve", SHOPAGENT_DEMO="1")
        yield installation


def get(server, address, **headers):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=30)) as site:
        site.request("GET", address, headers=headers)
        response = site.getresponse()
        return response.status, response.read().decode()


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def queue(site, cluster, command, **variables):
    call = f"async_task('os.system', {command!r}, cluster={cluster!r})"
    code = f"from django_q.tasks import async_task; {call}"
    assert site.run("shell", "-c", code, **variables).returncode == 0


def test_it_serves_static_files_and_never_the_demo(site):
    [server] = site.servers

    assert get(server, "/static/unfold/css/styles.css")[0] == 200
    assert get(server, "/demo/")[0] == 404
    assert not (site.folder / "var/demo").exists()


def test_the_first_start_prints_a_set_up_link_that_works(site):
    [server] = site.servers
    [link] = re.findall(rf"^{server.url}(/setup\S+)$", server.output(), re.MULTILINE)

    assert get(server, link)[0] == 200


def test_on_loopback_only_local_names_are_answered(site):
    assert get(site.servers[0], "/admin/login/", Host="rebound.example")[0] == 400


def test_a_busy_port_is_refused_in_one_line(site):
    port = site.servers[0].port

    result = site.run("serve", "--port", str(port))

    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert f"port {port}: Address already in use" in line


def test_a_slow_task_does_not_hold_up_the_others(site):
    queue(site, "slow", "touch slow; while [ ! -e quick ]; do sleep 0.1; done; touch done")
    wait_until((site.folder / "slow").exists)

    queue(site, None, "touch quick")

    assert wait_until((site.folder / "done").exists)


def test_a_web_server_that_dies_is_replaced_and_leaves_no_worker(site):
    [server] = site.servers
    granian, *workers = server.descendants("shopagent_site.web")

    granian.kill()

    wait_until(lambda: all(map(is_gone, workers)))
    wait_until(lambda: answers(server))
    assert "The web server ended with status -9" in server.output()


def test_a_web_worker_that_dies_is_replaced(site):
    [server] = site.servers
    [granian] = [p for p in server.descendants("shopagent_site.web") if p.children()]
    workers = granian.children()

    workers[0].kill()

    assert wait_until(lambda: set(granian.children()) - set(workers))
    assert wait_until(lambda: answers(server))


def test_tasks_still_run_after_the_idle_workers_are_killed(site):
    [server] = site.servers
    # One of them holds the lock on the pipe that all workers read.
    workers = [p for p in server.descendants("qcluster") if p.ppid() != server.process.pid]
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()

    queue(site, None, "touch again")

    assert wait_until((site.folder / "again").exists)


def test_a_worker_notes_its_start_where_a_crash_cannot_undo_it(site):
    queue(site, None, "touch noted; while [ ! -e read ]; do sleep 0.1; done")
    wait_until((site.folder / "noted").exists)

    code = "print([row.task['starts'] for row in OrmQ.objects.all() if row.func() == 'os.system'])"
    starts = site.run("shell", "--verbosity=0", "-c", code).stdout
    (site.folder / "read").touch()

    assert starts == "[1]\n"


def answers(server):
    with suppress(OSError):
        return get(server, "/admin/login/")[0] == 200


def test_sigterm_finishes_the_work_in_hand_and_stops_everything(shopagent):
    server = shopagent.start("serve")
    queue(shopagent, None, "touch begun; while [ ! -e go ]; do sleep 0.1; done; touch ended")
    body = b"username=nobody"
    head = "POST /admin/login/ HTTP/1.1\r\nHost: localhost\r\nCookie: csrftoken=" + "a" * 32
    head += f"\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as request:
        request.sendall(f"{head}\r\n\r\n".encode())
        wait_until((shopagent.folder / "begun").exists)
        everything = server.descendants()

        server.process.terminate()
        with pytest.raises(psutil.TimeoutExpired):
            psutil.Process(server.process.pid).wait(1)
        request.sendall(body)
        (shopagent.folder / "go").touch()

        assert request.recv(12) == b"HTTP/1.1 403"
    assert server.process.wait(30) == 0
    assert (shopagent.folder / "ended").exists()
    assert wait_until(lambda: all(map(is_gone, everything)))


def test_behind_a_proxy_the_public_address_is_served_over_https(shopagent):
    server = shopagent.start("serve", SHOPAGENT_PUBLIC_URL="https://help.shop.example")
    proxied = {"Host": "help.shop.example", "X-Forwarded-Proto": "https"}

    assert "https://help.shop.example/setup?token=" in server.output()
    assert get(server, "/admin/login/", **proxied)[0] == 200
    assert get(server, "/admin/login/", Host="help.shop.example")[0] == 301
    assert get(server, "/healthz", Host="10.0.0.7")[0] == 200


def test_sigkill_leaves_no_process_behind(shopagent):
    server = shopagent.start("serve")
    wait_until(lambda: len(server.descendants("qcluster")) > 2)
    everything = server.descendants()

    server.process.kill()

    assert wait_until(lambda: all(map(is_gone, everything)), seconds=10)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="Needs TEST_DATABASE_URL.")
def test_on_postgresql_the_site_and_its_workers_outlive_lost_connections(
    transactional_db, shopagent
):
    url = urlsplit(os.environ["TEST_DATABASE_URL"])._replace(path=connection.settings_dict["NAME"])
    server = shopagent.start("serve", DATABASE_URL=url.geturl(), PGAPPNAME="shopagent-under-test")

    connection.cursor().execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name = 'shopagent-under-test'"
    )
    queue(shopagent, None, "touch done", DATABASE_URL=url.geturl())

    assert get(server, "/healthz")[0] == 200
    assert wait_until((shopagent.folder / "done").exists)
