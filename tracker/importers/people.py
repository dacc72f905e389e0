"""Gives each person in a file a username, and an account that cannot sign in."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError

from tracker.actions import values
from tracker.importers.report import quoted
from tracker.models import User

NOT_IN_USERNAMES = re.compile(r"[^\w.@+-]+")
WITH_ADDRESS = re.compile(r"(.*?)\s*<(\S+@\S+)>")
LENGTH = 150  # of Django's username and first name


class People:
    def __init__(self) -> None:
        self._ids: dict[str, int] = dict(User.objects.values_list("username", "pk"))
        self._spellings = {username.casefold(): username for username in self._ids}
        self._usernames: dict[object, str] = {username: username for username in self._ids}
        self._full_names: dict[str, str] = {}

    def username(self, given: Any, noun: str) -> str | None:
        """`given` is a name, or a pair of a username and a full name."""
        if given in (None, ""):
            return None
        if isinstance(given, str) and given in self._usernames:
            return self._usernames[given]
        name, full_name = given if isinstance(given, tuple) else (given, "")
        name = unicodedata.normalize("NFKC", values.line(name, noun, LENGTH))
        if found := WITH_ADDRESS.fullmatch(name):
            full_name, name = found.groups()
        if NOT_IN_USERNAMES.search(name):
            full_name, name = full_name or name, NOT_IN_USERNAMES.sub(".", name).strip(".").lower()
        if not name:
            raise ValidationError(f"The {noun} {quoted(given)} has no letter or digit.")
        username = self._spellings.setdefault(name[:LENGTH].casefold(), name[:LENGTH])
        if full_name:
            self._full_names.setdefault(username, values.text(full_name, noun)[:LENGTH])
        self._usernames[given] = username
        return username

    def ids(self, usernames: Iterable[str | None]) -> dict[str | None, int | None]:
        """Makes the accounts that are missing, in the order given."""
        wanted = dict.fromkeys(filter(None, usernames))
        if missing := [name for name in wanted if name not in self._ids]:
            unusable = make_password(None)
            accounts = [
                User(username=name, first_name=self._full_names.get(name, ""), password=unusable)
                for name in missing
            ]
            User.objects.bulk_create(accounts, ignore_conflicts=True)
            self._ids.update(
                User.objects.filter(username__in=missing).values_list("username", "pk")
            )
        return {None: None} | {name: self._ids[name] for name in wanted}
