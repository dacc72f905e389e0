"""Several writers, servers and installations at once."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.faults.team import FRUITS, Team
from tests.installation import eventually


def second_machine(team, install):
    """Another data folder, on the same database and Redis."""
    env = team.flyswat.env
    database = env.get("DATABASE_URL", f"sqlite:///{team.flyswat.data}/flyswat.sqlite3")
    return team.serve(install(DATABASE_URL=database, REDIS_URL=env["REDIS_URL"]))


def test_an_edit_on_one_server_is_found_at_once_on_another(team, install):
    other = second_machine(team, install)
    for _ in range(3):
        team.work()
        assert team.search_answers(other)


def test_a_server_with_a_disk_of_its_own_finds_phrases_after_another_rebuilds(team, install):
    other = second_machine(team, install)
    team.flyswat.run("import_items", team.write_backlog(1500))
    team.flyswat.run("reindex")
    for server in (team.server, other):
        found = server.get("/api/search", q='"w1000 w2000 w30').json["items"]
        assert [item["key"] for item in found] == ["WEB-1000"]


def test_writers_searchers_and_rebuilds_run_together(team, install):
    team.flyswat.run("import_items", team.write_backlog(300))
    servers = [team.server, second_machine(team, install)]
    contested = ["WEB-1", "WEB-2", "WEB-3"]
    done = threading.Event()

    def write(seed):
        choose = random.Random(seed).choice
        turn = 0
        while not done.is_set():
            turn += 1
            path, word = f"/api/items/{choose(contested)}", f"mark{seed}x{turn}"
            change = {"title": choose(FRUITS), "labels": [choose(["ui", "db", "ops"])]}
            assert choose(servers).request("PATCH", path, change).status == 200
            assert choose(servers).request("POST", f"{path}/comments", {"body": word}).status == 201
            reply = choose(servers).get("/api/search", q=f"{word} ")
            assert (reply.status, reply.json.get("total")) == (200, 1), reply.text

    def search(server):
        while not done.is_set():
            reply = server.get("/api/search", q=" OR ".join(FRUITS))
            assert (reply.status, reply.json.get("total")) == (200, len(team.fruits)), reply.text

    with ThreadPoolExecutor(6) as pool:
        jobs = [pool.submit(write, seed) for seed in range(4)]
        jobs += [pool.submit(search, server) for server in servers]
        try:
            for _ in range(2):
                team.flyswat.run("reindex")
        finally:
            done.set()
    for job in jobs:
        job.result()

    for key in contested:
        team.fruits[key] = team.server.get(f"/api/items/{key}").json["title"]
    team.assert_recovers()


def test_two_installations_share_a_redis_and_touch_no_other_key(redis, install):
    others = {b"search:items": b"theirs", b"{flyswat}:items": b"also theirs", b"session": b"1"}
    redis.client.mset(others)
    first, second = (Team(install(REDIS_URL=redis.url)) for _ in range(2))
    first.work()
    second.create("cherry")
    # A copy of one installation must not take over its keys.
    first.flyswat.run("backup", "copy")
    install(REDIS_URL=redis.url).run("restore", first.flyswat.folder / "copy", "--overwrite")
    first.flyswat.run("reindex")
    for team in (first, second):
        assert team.search_answers()
        team.assert_recovers()
    assert dict(zip(others, redis.client.mget(others), strict=True)) == others


def test_sentinel_fails_the_primary_over_during_writes(start_redis, install):
    primary = start_redis("repl-diskless-sync-delay 0")
    replica = start_redis(f"replicaof 127.0.0.1 {primary.port}")
    eventually(lambda: replica.client.info()["master_link_status"] == "up")
    sentinel = start_redis(
        f"sentinel monitor flyswat 127.0.0.1 {primary.port} 1",
        "sentinel down-after-milliseconds flyswat 1500",
        "sentinel failover-timeout flyswat 5000",  # Or it tries again only after six minutes.
        sentinel=True,
    )
    team = Team(
        install(REDIS_URL="redis://flyswat/0", REDIS_SENTINELS=f"127.0.0.1:{sentinel.port}")
    )

    # Replication is asynchronous: the replica takes over without the primary's last writes.
    replica.freeze()
    primary.client.client_kill_filter(_type="replica")
    team.work()
    primary.kill()
    replica.thaw()

    def promoted():
        team.work()
        team.search_answers()
        return sentinel.client.sentinel_masters()["flyswat"]["port"] == replica.port

    eventually(promoted)
    team.work()
    team.assert_recovers()
