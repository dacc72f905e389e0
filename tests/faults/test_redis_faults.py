"""Whatever happens to Redis, saves work, and search is right or says that it is unavailable."""

import psutil

from tests.faults.team import Team
from tests.installation import eventually, free_port

IMPORT_IN_STEPS = """
from search import upkeep
from tracker.search_index import item_index
with upkeep.bulk(item_index, expected=5000):
    input("Begun.\\n")
    Item.objects.filter(number=1).update(title="cherry")
    input("Written.\\n")
"""


def assert_only_search_is_down(team):
    team.work()
    team.flyswat.shell("Project.objects.update(is_public=True)")
    key, fruit = next(iter(team.fruits.items()))
    page = team.server.get(f"/items/{key}")
    assert page.status == 200
    assert fruit in page.text
    assert not team.search_answers()
    assert "unavailable" in team.server.get("/", q=fruit).text
    assert team.server.get("/healthz").status == 503


def test_redis_is_killed_and_restarted_empty(team, redis):
    redis.kill()
    assert_only_search_is_down(team)
    redis.start()
    team.assert_recovers()


def test_redis_is_frozen(team, redis):
    redis.freeze()
    assert_only_search_is_down(team)
    redis.thaw()
    team.assert_recovers()


def test_redis_is_flushed(team, redis):
    assert team.search_answers()
    redis.client.flushall()
    team.search_answers()
    team.work()
    team.assert_recovers()


def test_an_idle_tracker_heals_before_anyone_searches(team, redis):
    redis.client.flushall()
    eventually(redis.client.dbsize)
    team.assert_recovers()


def test_redis_is_full(team, redis):
    redis.client.config_set("maxmemory", 1)
    team.search_answers()
    team.work()
    assert not team.search_answers()
    redis.client.config_set("maxmemory", 0)
    team.assert_recovers()


def test_redis_fills_up_during_a_rebuild(team, redis):
    team.flyswat.run("import_items", team.write_backlog(1500))
    redis.client.config_set("maxmemory", redis.client.info()["used_memory"] + 100_000)
    assert "memory" in team.flyswat.refusal("reindex").lower()
    team.search_answers()
    redis.client.config_set("maxmemory", 0)
    team.work()
    team.assert_recovers()


def test_redis_is_restarted_from_an_older_snapshot(team, redis):
    redis.client.save()
    team.work()
    assert team.search_answers()
    redis.kill()
    redis.start()
    team.assert_recovers()


def test_new_writes_do_not_hide_that_the_snapshot_is_old(team, redis):
    redis.client.save()
    team.rename("WEB-3", "banana")
    assert team.search_answers()
    [background] = eventually(lambda: team.flyswat.processes("background"))
    background.suspend()
    redis.kill()
    redis.start()
    for _ in range(3):
        team.create("cherry")
        team.search_answers()
    background.resume()
    team.assert_recovers()


def test_redis_is_restarted_under_an_import_that_carries_on(team, redis):
    importing = team.flyswat.start("shell", "--verbosity=0", "--command", IMPORT_IN_STEPS)
    assert importing.stdout.readline() == "Begun.\n"
    redis.kill()
    redis.start()
    eventually(team.search_answers)
    print(file=importing.stdin, flush=True)
    assert importing.stdout.readline() == "Written.\n"
    team.fruits["WEB-1"] = "cherry"
    eventually(team.search_answers)
    assert importing.communicate("\n") == ("", "")
    team.assert_recovers()


def test_serve_restarts_its_private_redis(flyswat):
    team = Team(flyswat)
    [redis] = flyswat.private_redis()
    redis.kill()
    team.work()
    team.assert_recovers()


def test_serve_restarts_the_keeper_of_its_private_redis(flyswat):
    team = Team(flyswat)
    [redis] = flyswat.private_redis()
    redis.parent().kill()
    team.work()
    team.assert_recovers()
    if psutil.LINUX:
        assert len(flyswat.private_redis()) == 1


def test_serve_starts_while_redis_is_down(team, redis):
    team.server.stop()
    redis.kill()
    team.server = team.serve()
    team.work()
    redis.start()
    team.assert_recovers()


def test_a_redis_that_could_evict_index_keys_is_refused(start_redis, install):
    redis = start_redis("maxmemory 1gb", "maxmemory-policy allkeys-lru")
    flyswat = install(REDIS_URL=redis.url)
    for command in (
        ["serve", f"--port={free_port()}", "--no-demo"],
        ["reindex"],
        ["search", "apple"],
    ):
        assert "allkeys-lru" in flyswat.refusal(*command)


def test_keys_that_were_evicted_meanwhile_never_give_a_wrong_answer(team, redis):
    team.flyswat.run("import_items", team.write_backlog(1500))
    redis.client.config_set("maxmemory-policy", "allkeys-random")
    redis.client.config_set("maxmemory", redis.client.info()["used_memory"] - 300_000)
    eventually(lambda: redis.client.info()["evicted_keys"])
    eventually(lambda: team.server.get("/healthz").status == 503)
    redis.client.config_set("maxmemory", 0)
    redis.client.config_set("maxmemory-policy", "noeviction")
    team.assert_recovers()
