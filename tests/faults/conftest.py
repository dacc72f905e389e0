import pytest

from tests.faults.redis_server import RedisServer
from tests.faults.team import Team, found_team
from tests.installation import Installation


@pytest.fixture(scope="session")
def template(empty_tracker, tmp_path_factory):
    """Here an installation starts with a team's account and project."""
    template = found_team(Installation(tmp_path_factory.mktemp("team") / "flyswat"))
    yield template
    template.remove()


@pytest.fixture
def start_redis(tmp_path):
    started = []

    def start(*config, **options):
        started.append(RedisServer(tmp_path / f"redis{len(started)}", *config, **options))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def redis(start_redis):
    return start_redis()


@pytest.fixture
def team(redis, install):
    return Team(install(REDIS_URL=redis.url))
