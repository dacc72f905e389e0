"""Django's `changepassword`, which here also revokes the account's API tokens."""

import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.core.management.base import CommandParser

from tracker.models import ApiToken


class Command(changepassword.Command):
    help = "Sets an account's password, and revokes its API tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--keep-tokens", action="store_true", help="leave its API tokens valid")

    def handle(self, *args: Any, **options: Any) -> str | None:
        outcome = super().handle(*args, **options)
        tokens = ApiToken.objects.filter(user__username=options["username"] or getpass.getuser())
        if not options["keep_tokens"] and tokens.delete()[0]:
            return f"{outcome}. Its API tokens have been revoked."
        return outcome
