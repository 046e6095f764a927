import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from django.db import IntegrityError, OperationalError, connection
from django.db.utils import ConnectionHandler

from conversations.models import Session
from tools.models import AuditEntry

WAITED = "another writer has held it"


@pytest.fixture
def connect(tmp_path, django_db_blocker):
    def connect(timeout=20, **options):
        options["timeout"] = timeout
        database = {"ENGINE": "shopagent_site.sqlite", "NAME": tmp_path / "db", "OPTIONS": options}
        return ConnectionHandler({"default": database}).create_connection("default")

    with django_db_blocker.unblock():
        with closing(connect()) as db:
            run(db, "CREATE TABLE entry (id INTEGER PRIMARY KEY, seen INTEGER)")
        yield connect
        db.close_pool()


def run(db, sql):
    with db.cursor() as cursor:
        return cursor.execute(sql).fetchall()


def in_child(target):
    child = multiprocessing.get_context("fork").Process(target=target)
    child.start()
    return child


def test_threads_of_several_processes_all_get_to_write(connect):
    def write(_):
        db = connect()
        run(db, "SELECT count(*) FROM entry")
        # From here SQLite itself never waits, so a writer that skipped the queue would fail.
        run(db, "PRAGMA busy_timeout=0")
        for _ in range(10):
            run(db, "INSERT INTO entry (seen) VALUES (0) RETURNING id")
            run(db, "UPDATE entry SET seen = 1")
            run(db, "BEGIN IMMEDIATE")
            run(db, "INSERT INTO entry (seen) VALUES (0)")
            db.commit()

    def write_from_threads():
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(write, range(8)))

    children = [in_child(write_from_threads) for _ in range(3)]
    for child in children:
        child.join()

    assert [child.exitcode for child in children] == [0, 0, 0]
    assert run(connect(), "SELECT count(*) FROM entry") == [(3 * 8 * 20,)]


def test_the_wait_is_bounded_and_readers_do_not_wait(connect):
    with closing(connect()) as holder, closing(connect(timeout=0.05)) as other:
        run(holder, "BEGIN IMMEDIATE")

        assert run(other, "SELECT count(*) FROM entry") == [(0,)]
        with pytest.raises(OperationalError, match=WAITED):
            run(other, "DELETE FROM entry")


@pytest.mark.parametrize("ending", ["commit", "rollback", "close"])
def test_ending_a_transaction_lets_the_next_writer_in(connect, ending):
    with closing(connect()) as first, closing(connect(timeout=0.05)) as second:
        run(first, "BEGIN IMMEDIATE")
        getattr(first, ending)()

        assert run(second, "INSERT INTO entry (seen) VALUES (7) RETURNING seen") == [(7,)]


@pytest.mark.parametrize(
    "statements",
    [
        ["INSERT INTO entry (id) VALUES (1)"],
        ["INSERT INTO entry (id) VALUES (1) RETURNING id"],
        ["BEGIN IMMEDIATE", "INSERT INTO entry (id) VALUES (1)"],
    ],
)
def test_a_commit_is_synced_before_it_returns(connect, monkeypatch, tmp_path, statements):
    syncs = []
    with closing(connect()) as writer, closing(connect()) as reader:
        monkeypatch.setattr(
            os,
            "fsync",
            lambda file: syncs.append((os.fstat(file).st_ino, run(reader, "SELECT id FROM entry"))),
        )
        for statement in statements:
            run(writer, statement)
        writer.commit()

        assert syncs == [((tmp_path / "db-wal").stat().st_ino, [(1,)])]


def test_a_failed_write_lets_the_next_writer_in(connect):
    with closing(connect()) as first, closing(connect(timeout=0.05)) as second:
        with pytest.raises(IntegrityError):
            run(first, "INSERT INTO entry (id) VALUES (1), (1)")

        assert run(second, "INSERT INTO entry (id) VALUES (1) RETURNING id") == [(1,)]


def test_a_process_that_is_killed_gives_up_its_turn(connect):
    holding = multiprocessing.Event()

    def hold():
        db = connect()
        run(db, "BEGIN IMMEDIATE")
        holding.set()
        multiprocessing.Event().wait()

    child = in_child(hold)
    holding.wait(30)
    with closing(connect(timeout=0.05)) as db:
        with pytest.raises(OperationalError, match=WAITED):
            run(db, "DELETE FROM entry")
        child.kill()
        child.join()

        assert run(db, "INSERT INTO entry (id) VALUES (1) RETURNING id") == [(1,)]


def test_a_fork_does_not_inherit_its_parents_turn(connect):
    parent = connect()
    parent.take_turn()
    child = in_child(lambda: run(connect(), "INSERT INTO entry (id) VALUES (1)"))
    run(parent, "UPDATE entry SET seen = 1")
    child.join()

    assert child.exitcode == 0
    assert run(parent, "SELECT id FROM entry") == [(1,)]


def test_writers_go_on_while_emptying_the_log_waits_for_a_long_read(connect, tmp_path):
    def empty_log():
        with closing(connect()) as db:
            db.empty_log()

    with closing(connect()) as reader, closing(connect(timeout=2)) as writer:
        run(writer, "INSERT INTO entry (id) VALUES (0)")
        reader.ensure_connection()
        reader.connection.executescript("BEGIN; SELECT * FROM entry")
        with ThreadPoolExecutor(1) as pool:
            emptying = pool.submit(empty_log)
            for number in range(1, 5):
                assert not wait([emptying], timeout=0.1).done
                run(writer, f"INSERT INTO entry (id) VALUES ({number})")
            reader.connection.rollback()

        assert (tmp_path / "db-wal").stat().st_size == 0


def test_a_pooled_connection_is_reused_without_its_transaction(connect):
    with closing(connect(pool={"max_size": 1})) as first:
        run(first, "BEGIN IMMEDIATE")
        run(first, "INSERT INTO entry (id) VALUES (1)")
        lent = first.connection

    with closing(connect(pool={"max_size": 1})) as second:
        assert run(second, "SELECT id FROM entry") == []
        assert second.connection is lent


def test_an_empty_pool_does_not_shut_a_reader_out(connect, monkeypatch):
    monkeypatch.setattr("tools.semaphore.PATIENCE_SECONDS", 0.01)
    one = {"max_size": 1}
    with closing(connect(pool=one)) as writer, closing(connect(pool=one)) as reader:
        run(writer, "BEGIN IMMEDIATE")

        assert run(reader, "SELECT count(*) FROM entry") == [(0,)]


@pytest.mark.django_db
@pytest.mark.skipif(connection.vendor != "sqlite", reason="About SQLite's planner.")
def test_the_planner_prefers_any_index_to_the_shops_and_that_to_a_scan():
    assert "(key=?)" in Session.objects.filter(pk__in=list("abcdefgh")).explain()
    assert "(session_key=?)" in AuditEntry.objects.filter(session_key="a").explain()
    assert "(shop_id=?)" in AuditEntry.objects.filter(old_status="paid").explain()
