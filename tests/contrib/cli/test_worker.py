import json
import os
import signal

import pytest

import heedful
from tests.support import postgres
from tests.support.clock import Clock
from tests.support.command import PATIENCE, eventually, started
from tests.support.servers import required

LEAD = "Met with CardioNova about their Series A."
posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals")


def queue_overdue(db, *texts, name="default"):
    long_ago = Clock()
    long_ago.advance(days=-2000)
    with heedful.open(db, name=name, clock=long_ago) as memory:
        for text in texts:
            memory.observe(text)


def test_one_pass_settles_one_memory_or_all_and_logs_no_text(cli):
    for name in "default", "sales", "ops":
        queue_overdue(cli.db, LEAD, name=name)
    log = cli("worker", "--once")
    assert log.endswith("default  activity 0  noteworthy  suggestion 0\n") and "CardioNova" not in log
    log = cli("worker", "--once", "--all", "--json")
    assert [json.loads(line)["memory"] for line in log.splitlines()] == ["ops", "sales"]


@pytest.mark.parametrize("scope", [[], ["--all"]])
def test_spent_text_is_erased(cli, scope):
    queue_overdue(cli.db, "thanks, zzyzx")
    assert b"zzyzx" in cli.db.read_bytes()
    cli("worker", "--once", "--maintain-every", 0, *scope)
    assert b"zzyzx" not in cli.db.read_bytes()


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_runs_until_it_is_stopped(cli, stop):
    with started("--db", cli.db, "worker", "--all", "--interval", 0.05) as worker:
        eventually(cli.db.exists)
        queue_overdue(cli.db, LEAD)
        assert "noteworthy" in worker.stdout.readline()
        worker.send_signal(stop)
        assert (worker.wait(PATIENCE), worker.stderr.read()) == (0, "")


@posix
def test_it_outlasts_a_server_that_is_away(tmp_path):
    (tmp_path / "c.toml").write_text("[database]\ntimeout = 1")
    with required(postgres.server(), "sqlalchemy", "psycopg") as server:
        queue_overdue(server.url, LEAD, name="before")
        arguments = "--db", server.url, "--config", tmp_path / "c.toml", "worker", "--all", "--interval", 0.05
        with started(*arguments) as worker:
            assert "before" in worker.stdout.readline()
            server.stop()
            assert "will keep trying" in worker.stderr.readline()
            server.start()
            queue_overdue(server.url, LEAD, name="after")
            assert "after" in worker.stdout.readline()
