"""Decides which account each name in the files stands for, and makes those that are missing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, count
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError

from tracker import permissions
from tracker.account_permissions import attributable_by
from tracker.fields import checks
from tracker.importers.options import Options
from tracker.importers.report import Match, Report, quoted
from tracker.models import FormerUsername, ImportedPerson, Project, User
from tracker.models.people import WITHOUT_LOGIN

NOT_IN_USERNAMES = re.compile(r"[^\w.@+-]+")
WITH_ADDRESS = re.compile(r"(.*?)\s*<(?:[^\\<>]+\\(?=\S)|(?=\S+@))(\S+)>")  # or <DOMAIN\user>
LENGTH = 150  # of Django's username and first name


class People:
    """A name means the account of that name, unless someone chose otherwise, now or earlier.

    If whoever imports may not know of that account, the name gets a separate one.
    """

    def __init__(self, options: Options) -> None:
        self._options = options
        self._stored = dict.fromkeys(User.objects.values_list("username", flat=True))
        self._spellings = {username.casefold(): username for username in self._stored}
        self._successors = FormerUsername.successors()
        self._chosen = {_key(name): account for name, account in options.people.items()}
        saved = ImportedPerson.objects.values_list(
            "project__key", "name", "user__username", "is_separate"
        )
        self._choices = {(key, name): (user, is_separate) for key, name, user, is_separate in saved}
        self._usernames: dict[tuple[str, Any], str] = {}  # by project and name as given
        self._found: dict[tuple[str, str], str] = {}  # by project and name as a username
        self._separate: dict[str, str] = {}
        self._full_names: dict[str, str] = {}
        self.earlier: dict[tuple[str, str | None], set[str | None]] = defaultdict(set)
        """By project and username: the accounts that earlier imports may have given its rows to."""

    def username(self, project: str, given: Any, noun: str) -> str | None:
        """`given` is a name, or a pair of a username and a full name."""
        if given in (None, ""):
            return None
        if isinstance(given, str) and (username := self._usernames.get((project, given))):
            return username
        name, full_name = given if isinstance(given, tuple) else (given, "")
        if (name := checks.line(name, noun, LENGTH)) not in self._stored:
            name, spelt_out = _as_username(name)
            full_name = full_name or spelt_out
        if not name:
            raise ValidationError(f"The {noun} {quoted(given)} has no letter or digit.")
        username = self._found[project, name] = self._account(project, name)
        if full_name:
            self._full_names.setdefault(username, checks.text(full_name, noun)[:LENGTH])
        if isinstance(given, str):
            self._usernames[project, given] = username
        return username

    def present(self, username: str | None) -> str | None:
        """A remembered username, or that of the account that has taken it over since."""
        return username and self._successors.get(username.casefold(), username)

    def describe(self, report: Report) -> None:
        """Lists the matches, but for the people whom these projects' earlier imports brought."""
        names = {name.casefold() for _, name in self._found}
        for name, account in self._options.people.items():
            if _key(name) not in names:
                report.errors.append(f"No file names a person called {name}.")
            elif account and not self._named(account):
                report.errors.append(f"{name} cannot be {account}: you know of no such account.")
        projects = Project.objects.filter(key__in=report.projects).values_list("pk", flat=True)
        takes_part = permissions.takes_part(None, list(projects))
        others = User.objects.exclude(WITHOUT_LOGIN & takes_part)
        accounts = {user.username: user for user in others} if self._found else {}
        matches = {}
        for (project, name), username in self._found.items():
            folded, user = name.casefold(), accounts.get(username)
            choice = self._choices.get((project, folded))
            if choice and (folded in self._chosen or username in self._stored):
                remark = "a separate account" if choice[1] else "as chosen"
                matches[folded, username] = (False, Match(name, username, remark))
            elif user and folded not in self._successors:
                kind = (
                    "an existing account" if user.can_sign_in else "an account that cannot sign in"
                )
                remark = ", ".join(filter(None, [user.get_full_name(), kind]))
                matches[folded, username] = (not user.can_sign_in, Match(name, username, remark))
        report.people = [match for _, match in sorted(matches.values())]

    def remember(self, project: Project) -> None:
        for key, name in self._found:
            if key == project.key and (choice := self._choices.get((key, name.casefold()))):
                self.create([choice[0]])
                values = {"user": User.objects.get(username=choice[0]), "is_separate": choice[1]}
                ImportedPerson.objects.update_or_create(
                    values, project=project, name=name.casefold()
                )

    def create(self, usernames: Iterable[str | None]) -> None:
        """Makes the accounts that are missing, in the order given. They cannot sign in."""
        missing = dict.fromkeys(name for name in usernames if name and name not in self._stored)
        unusable = make_password(None)
        accounts = [
            User(username=name, first_name=self._full_names.get(name, ""), password=unusable)
            for name in missing
        ]
        User.objects.bulk_create(accounts, ignore_conflicts=True)
        self._stored |= missing

    def _account(self, project: str, name: str) -> str:
        folded = name.casefold()
        usual = self._successors.get(folded) or (
            name if name in self._stored else self._spellings.get(folded, name)
        )
        chosen, choice = self._chosen.get(folded), self._choices.get((project, folded))
        earlier = {usual, choice[0] if choice else usual}
        if chosen and (account := self._named(chosen)):
            choice = account, choice == (account, True)
        elif (chosen == "" and not (choice and choice[1])) or not (choice or self._is_known(usual)):
            if folded not in self._separate:
                self._separate[folded] = self._free_username(name)
            choice = self._separate[folded], True
        if not choice:
            self._spellings.setdefault(usual.casefold(), usual)
            return usual
        self._choices[project, folded] = choice
        self.earlier[project, choice[0]] |= earlier
        return choice[0]

    def _free_username(self, name: str) -> str:
        numbered = (f"{name[: LENGTH - 15]}.imported{n if n > 1 else ''}" for n in count(1))
        taken = self._spellings.keys() | self._successors.keys()
        free = next(each for each in chain([name], numbered) if each.casefold() not in taken)
        return self._spellings.setdefault(free.casefold(), free)

    def _named(self, typed: str) -> str | None:
        username = typed if typed in self._stored else self._spellings.get(typed.casefold(), "")
        return username if username in self._attributable else None

    def _is_known(self, username: str) -> bool:
        return username not in self._stored or username in self._attributable

    @cached_property
    def _attributable(self) -> set[str]:
        return {*attributable_by(self._options.actor).values_list("username", flat=True)}


def _as_username(name: str) -> tuple[str, str]:
    """With the full name that it was made from, if any: `Ada Fern` gives `ada.fern`."""
    name, full_name = unicodedata.normalize("NFKC", name), ""
    if found := WITH_ADDRESS.fullmatch(name):
        full_name, name = found.groups()
    if NOT_IN_USERNAMES.search(name):
        full_name, name = full_name or name, NOT_IN_USERNAMES.sub(".", name).strip(".").lower()
    return name[:LENGTH], full_name


def _key(name: str) -> str:
    return _as_username(name.strip())[0].casefold()
