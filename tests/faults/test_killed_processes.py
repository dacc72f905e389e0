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

# Not through `reindex`, whose rebuild the background process may take on first.
PAUSE_A_REBUILD = """
from search.indexing import jobs, rebuild
from tracker.search_index import item_index
def pause(done, total):
    if done > total * 0.9:
        input("Halfway.\\n")
with jobs.claim(item_index, "rebuild", pause) as job:
    rebuild.rebuild(job)
"""

DIE_IN_THE_THIRD_BATCH = """
import itertools, os, signal
from django.core.management import call_command
from django.db import connection
from tracker.importers.load import writing
writing.BATCH_ITEMS = 400
batches = itertools.count(1)
def die(execute, sql, *arguments):
    if sql.startswith('INSERT INTO "tracker_item" ') and next(batches) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return execute(sql, *arguments)
with connection.execute_wrapper(die):
    call_command("import_items", "backlog.jsonl")
"""


def generations(redis):
    return {key.split(b":")[1] for key in redis.client.scan_iter(count=10_000)}


@pytest.fixture
def busy_team(team):
    team.flyswat.run("import_items", team.write_backlog(1500))
    return team


def test_a_writer_is_killed_between_commit_and_sync(team):
    writer = team.flyswat.start("shell", "--command", DIE_BETWEEN_COMMIT_AND_SYNC)
    assert writer.wait() == -signal.SIGKILL
    team.fruits["WEB-1"] = "cherry"
    team.assert_recovers()


def test_every_worker_is_killed(team):
    eventually(lambda: len(team.flyswat.processes(" serve ")) == 3)  # They start one by one.
    workers = set(team.flyswat.processes(" serve ")) - {psutil.Process(team.server.process.pid)}
    for worker in workers:
        worker.kill()
    eventually(lambda: not any(worker.is_running() for worker in workers))
    team.work()
    team.assert_recovers()


def test_a_rebuild_is_killed_halfway(busy_team, redis):
    live = generations(redis)
    rebuild = busy_team.flyswat.start("shell", "--verbosity=0", "--command", PAUSE_A_REBUILD)
    assert rebuild.stdout.readline() == "Halfway.\n"
    eventually(lambda: generations(redis) > live)
    busy_team.work()
    assert busy_team.search_answers()
    rebuild.kill()
    assert rebuild.wait() == -signal.SIGKILL
    eventually(lambda: generations(redis) == live)
    busy_team.work()
    busy_team.assert_recovers()


def test_two_rebuilds_start_at_once(busy_team, redis):
    rebuilds = [busy_team.flyswat.start("reindex") for _ in range(2)]
    while any(rebuild.poll() is None for rebuild in rebuilds):
        assert busy_team.search_answers()
    assert [(r.returncode, "Traceback" in r.stderr.read()) for r in rebuilds] == [(0, False)] * 2
    busy_team.assert_recovers()
    eventually(lambda: len(generations(redis)) == 1)


def test_an_import_is_killed_halfway_and_run_again(team, redis):
    backlog = team.write_backlog(1500)
    importing = team.flyswat.start("shell", "--command", DIE_IN_THE_THIRD_BATCH)
    assert importing.wait() == -signal.SIGKILL

    stored = int(team.flyswat.shell("print(Item.objects.count())"))
    assert 3 < stored < len(team.fruits)
    eventually(lambda: team.server.get("/api/search").status == 200)
    assert team.server.get("/api/search").json["total"] == stored
    team.flyswat.run("import_items", backlog)
    team.assert_recovers()
    eventually(lambda: len(generations(redis)) == 1)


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
