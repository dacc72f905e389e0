"""List all that a generation holds, a little at a time so that searches go on."""

from search.store.connection import connected
from search.store.keys import Keys

AT_ONCE = 2_000


def terms(keys: Keys) -> set[str]:
    with connected() as client:
        names = {key.decode() for key in client.scan_iter(f"{keys.sets}[^!]*", count=AT_ONCE)}
    return {name.removeprefix(keys.sets) for name in names}


def vocabulary(keys: Keys) -> set[str]:
    with connected() as client:
        return {term.decode() for term, _ in client.zscan_iter(keys.vocabulary, count=AT_ONCE)}


def primary_keys(keys: Keys) -> set[str]:
    with connected() as client:
        return {key.decode() for key, _ in client.hscan_iter(keys.records, count=AT_ONCE // 10)}
