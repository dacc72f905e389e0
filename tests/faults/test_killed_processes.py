"""Nothing acknowledged is lost, and no process or key is left behind."""

import signal

import psutil
import pytest

from tests.faults.team import Team
from tests.installation import eventually

DIE_BETWEEN_COMMIT_AND_SYNC = """
import os, signal
from django.db import transaction
with transaction.atomic():
    transaction.on_commit(lambda: os.kill(os.getpid(), signal.SIGKILL))
    Item.objects.filter(number=1).update(title="cherry")
"""


@pytest.fixture
def busy_team(team):
    team.flyswat.run("import_items", team.write_backlog(2400))
    return team


def test_a_writer_is_killed_between_commit_and_sync(team):
    writer = team.flyswat.start("shell", "--command", DIE_BETWEEN_COMMIT_AND_SYNC)
    assert writer.wait() == -signal.SIGKILL
    team.fruits["WEB-1"] = "cherry"
    team.assert_recovers()


def test_every_worker_is_killed(team):
    workers = set(team.flyswat.processes(" serve ")) - {psutil.Process(team.server.process.pid)}
    assert len(workers) == 2
    for worker in workers:
        worker.kill()
    eventually(lambda: not any(worker.is_running() for worker in workers))
    team.work()
    team.assert_recovers()


def start_rebuild(team, redis):
    """Return the command once it has built part of the new index."""
    before = redis.client.dbsize()
    rebuild = team.flyswat.start("reindex")
    eventually(lambda: redis.client.dbsize() > before + 100)
    rebuild.send_signal(signal.SIGSTOP)
    return rebuild


def test_a_rebuild_is_killed_halfway(busy_team, redis):
    keys = redis.client.dbsize()
    rebuild = start_rebuild(busy_team, redis)
    assert busy_team.search_answers()
    rebuild.kill()
    assert rebuild.wait() == -signal.SIGKILL
    eventually(lambda: redis.client.dbsize() <= keys)
    busy_team.work()
    busy_team.assert_recovers()


def test_two_rebuilds_start_at_once(busy_team, redis):
    keys = redis.client.dbsize()
    rebuilds = [busy_team.flyswat.start("reindex") for _ in range(2)]
    while any(rebuild.poll() is None for rebuild in rebuilds):
        assert busy_team.search_answers()
    assert [(r.returncode, "Traceback" in r.stderr.read()) for r in rebuilds] == [(0, False)] * 2
    busy_team.assert_recovers()
    eventually(lambda: redis.client.dbsize() <= keys)


def test_an_import_is_killed_halfway_and_run_again(team):
    backlog = team.write_backlog(2900)
    importing = team.flyswat.start("import_items", backlog)
    eventually(lambda: team.server.get("/api/items/WEB-1000").status == 200)
    importing.kill()
    assert importing.wait() == -signal.SIGKILL

    stored = int(team.flyswat.shell("print(Item.objects.count())"))
    eventually(lambda: team.server.get("/api/search").status == 200)
    assert team.server.get("/api/search").json["total"] == stored
    team.flyswat.run("import_items", backlog)
    team.assert_recovers()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGHUP])
def test_serve_is_killed_and_leaves_no_process(flyswat, how):
    team = Team(flyswat)
    team.server.process.send_signal(how)
    eventually(lambda: not flyswat.processes())
    team.server = team.serve()
    team.assert_recovers()


def test_serve_is_killed_and_started_again_at_once_on_the_same_port(flyswat):
    team = Team(flyswat)
    team.work()
    team.server.process.kill()
    team.server = team.serve(port=team.server.port)
    team.assert_recovers()
    team.server.stop()
    eventually(lambda: not flyswat.processes())
