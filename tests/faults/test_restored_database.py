"""The database goes back in time under an index that is ahead of it."""

import sqlite3
from contextlib import closing

from tests.faults.team import Team, found_team


def test_a_backup_is_restored_while_the_server_runs(team):
    team.flyswat.run("backup", "earlier")
    earlier = dict(team.fruits)
    team.work()
    assert team.search_answers()
    team.flyswat.run("restore", "earlier", "--overwrite")
    team.fruits = earlier
    assert team.search_answers()
    team.work()
    team.assert_recovers()


def copy_database(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def test_the_database_is_restored_behind_flyswats_back(install, redis, tmp_path):
    team = Team(found_team(install(REDIS_URL=redis.url, DATABASE_URL="")))
    database = team.flyswat.data / "flyswat.sqlite3"
    copy_database(database, tmp_path / "earlier")
    earlier = dict(team.fruits)
    team.work()
    assert team.search_answers()
    copy_database(tmp_path / "earlier", database)
    team.fruits = earlier
    team.search_answers()
    # As many writes again bring the database's counters level with the index's.
    for _ in range(4):
        team.create("banana")
        team.search_answers()
    team.assert_recovers()
