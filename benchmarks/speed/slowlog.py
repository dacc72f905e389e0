"""How long one command keeps Redis from everybody else."""

from typing import Any

SHORTEST_MICROSECONDS = 250


def start(client: Any) -> None:
    client.config_set("slowlog-log-slower-than", SHORTEST_MICROSECONDS)
    client.config_set("slowlog-max-len", 1_000_000)
    client.slowlog_reset()


def finish(client: Any) -> float:
    """In milliseconds, a time that no command has exceeded since the start."""
    client.config_set("slowlog-log-slower-than", -1)
    durations = [each["duration"] for each in client.slowlog_get(-1)]
    client.slowlog_reset()
    return max(durations, default=SHORTEST_MICROSECONDS) / 1000
