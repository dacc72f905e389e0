"""The base of the commands that take a query."""

import re

from django.core.management.base import BaseCommand

NEGATED = re.compile(r"-(?!-|h$|v\d?$)")


class QueryCommand(BaseCommand):
    """A command whose arguments are a query."""

    requires_system_checks = ()  # They load every page of the site, which doubles the wait.

    def run_from_argv(self, argv: list[str]) -> None:
        # `-label:ui` is part of the query, and argparse takes nothing with a space for an option.
        super().run_from_argv([f" {each}" if NEGATED.match(each) else each for each in argv])
