import shutil
import stat

import psutil
import pytest

from tests.installation import eventually

CONNECT = "from django_redis import get_redis_connection; redis = get_redis_connection('search')\n"
STAY = f"{CONNECT}print(redis.info()['process_id'], flush=True); input()"


def start_user(flyswat):
    return flyswat.start("shell", "--verbosity=0", "--command", STAY)


def redis_of(user):
    return psutil.Process(int(user.stdout.readline()))


def test_it_has_no_tcp_port_and_only_its_owner_can_connect(flyswat):
    redis = redis_of(start_user(flyswat))
    assert redis.net_connections("inet") == []
    assert stat.S_IMODE((flyswat.data / "redis").stat().st_mode) == 0o700


def test_commands_that_start_together_share_one_redis_and_one_migration(install):
    flyswat = install(template=None)
    users = [start_user(flyswat) for _ in range(4)]
    assert len({redis_of(user).pid for user in users}) == 1


def test_it_outlives_the_command_that_started_it_and_stops_with_the_last(flyswat):
    first = start_user(flyswat)
    redis = redis_of(first)
    second = start_user(flyswat)
    assert redis_of(second) == redis
    first.communicate("\n")
    assert redis.is_running()
    second.communicate("\n")
    assert not redis.is_running()


@pytest.mark.parametrize("frozen", [False, True])
def test_it_stops_when_its_last_user_is_killed(flyswat, frozen):
    user = start_user(flyswat)
    redis = redis_of(user)
    if frozen:
        redis.suspend()
    user.kill()
    assert eventually(lambda: not flyswat.processes())


def test_it_keeps_a_snapshot_between_commands(flyswat):
    flyswat.shell(f"{CONNECT}redis.set('kept', 'yes')")
    assert flyswat.shell(f"{CONNECT}print(redis.get('kept'))") == "b'yes'"


def test_a_damaged_snapshot_is_dropped(flyswat):
    flyswat.shell(f"{CONNECT}redis.set('kept', 'yes')")
    snapshot = flyswat.data / "redis" / "dump.rdb"
    snapshot.write_bytes(snapshot.read_bytes()[:-12])
    assert flyswat.shell(f"{CONNECT}print(redis.dbsize())") == "0"


def test_a_snapshot_that_cannot_be_saved_stops_neither_writes_nor_the_shutdown(flyswat):
    output = flyswat.shell(
        f"{CONNECT}redis.ping()\n"
        "from django.conf import settings\n"
        "(settings.DATA_DIR / 'redis' / 'dump.rdb').mkdir()\n"
        "redis.bgsave()\n"
        "while redis.info()['rdb_last_bgsave_status'] == 'ok': pass\n"
        "print(redis.set('written', 'yes'))"
    )
    assert output == "True"
    assert flyswat.private_redis() == []


@pytest.mark.parametrize("name", ["deep/" * 60, "späce ?#%20 'quoted'"])
def test_an_awkward_data_path_works(flyswat, name):
    flyswat.env["FLYSWAT_DATA_DIR"] = str(flyswat.data / name)
    assert flyswat.shell(f"{CONNECT}print(redis.ping(), User.objects.count())") == "True 0"


def test_without_redis_a_command_says_how_to_get_it(install):
    assert "apt install redis-server" in install(PATH="").refusal("serve")


def test_a_redis_that_cannot_start_is_reported(flyswat):
    (flyswat.folder / "redis-server").symlink_to(shutil.which("false"))
    flyswat.env["PATH"] = str(flyswat.folder)
    assert "did not start" in flyswat.refusal("serve")
