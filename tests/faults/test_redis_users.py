"""A Redis user with an ACL: the manual's rules are enough, and a missing one is named."""

import re

import pytest

from search.store.redis.connection import ACL_RULES
from tests.faults.team import Team
from tests.installation import CHECKOUT

MANUAL = (CHECKOUT / "docs" / "deployment.md").read_text()


@pytest.fixture
def flyswat(redis, install):
    """It connects as the user that the manual makes."""
    redis.client.execute_command(*re.search(r"^ACL SETUSER .*", MANUAL, re.MULTILINE)[0].split())
    return install(REDIS_URL=redis.url.replace("//", "//flyswat:PASSWORD@"))


def test_the_manuals_rules_are_enough_and_are_those_of_the_message(flyswat, redis):
    team = Team(flyswat)
    team.work()
    flyswat.run("reindex")
    team.assert_recovers()
    refused = {entry["object"] for entry in redis.client.acl_log()}
    assert refused == set()
    assert f"ACL SETUSER flyswat on >PASSWORD {ACL_RULES}\n" in MANUAL


@pytest.mark.parametrize(
    ("rule", "missing"),
    [
        ("-info", "run INFO"),
        ("resetchannels", "use the index's channels"),
        ("resetkeys", "use the index's keys"),
        ("-eval", "run EVAL"),
        ("-type", "run (TYPE|a command that search needs)"),  # Redis 7.0 does not say.
    ],
    ids=["INFO", "channels", "keys", "in a pipeline", "in a script"],
)
def test_a_missing_permission_is_named(flyswat, redis, rule, missing):
    redis.client.execute_command("ACL", "SETUSER", "flyswat", *rule.split())
    message = flyswat.refusal("search", "apple").strip()
    assert re.search(f"the Redis user has no permission to {missing}\\.", message)
    assert message.endswith(ACL_RULES)


def test_only_a_wrong_password_is_blamed_on_the_password(flyswat):
    flyswat.env["REDIS_URL"] = flyswat.env["REDIS_URL"].replace("PASSWORD", "wrong")
    assert "refuses this user or password" in flyswat.refusal("reindex")
