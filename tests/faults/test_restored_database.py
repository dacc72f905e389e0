"""The database goes back in time under an index that is ahead of it, or is copied from under it."""

import sqlite3
from contextlib import closing

from django.db import connection

from tests.faults.team import Team, found_team
from tests.installation import eventually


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


def copy_of(flyswat, install, redis):
    """As `cp` or `pg_dump` makes it, beside the same Redis."""
    copy = install(REDIS_URL=redis.url)
    if connection.vendor == "sqlite":
        copy_database(flyswat.data / "flyswat.sqlite3", copy.data / "flyswat.sqlite3")
    else:
        with connection.cursor() as cursor:
            cursor.execute(f"DROP DATABASE {copy.database}")
            cursor.execute(f"CREATE DATABASE {copy.database} TEMPLATE {flyswat.database}")
    return copy


def namespaces(redis):
    return {key.split(b":")[0] for key in redis.client.scan_iter("*!meta")}


def test_a_copy_of_the_database_gets_an_index_of_its_own(team, install, redis):
    team.server.stop()
    copy, fruits = copy_of(team.flyswat, install, redis), dict(team.fruits)
    team.server = team.serve()
    eventually(lambda: redis.client.pubsub_channels("*upkeep"))
    index = redis.client.keys("*!meta")
    other = Team(copy)
    other.fruits |= fruits
    for each in (other, team, other):
        each.work()
        assert team.search_answers() and other.search_answers()
    copy.run("reindex")
    assert len(namespaces(redis)) == 2 and redis.client.exists(*index)
    team.assert_recovers()
    other.assert_recovers()


def test_a_database_that_has_moved_leaves_no_keys_behind(team, install, redis):
    team.server.stop()
    eventually(lambda: not team.flyswat.processes())
    before = namespaces(redis)
    assert "WEB-1" in copy_of(team.flyswat, install, redis).run("search", "apple")
    assert len(after := namespaces(redis)) == 1 and after != before
