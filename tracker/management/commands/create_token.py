"""`flyswat create_token`: an API token for a script, made in the terminal."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from tracker.fields import checks
from tracker.forms.base import faults_of
from tracker.forms.tokens import TokenForm
from tracker.models import User


class Command(BaseCommand):
    help = "Prints a new API token, which can do at most what its user can."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--name", default="Made in the terminal", help="what the account page calls it"
        )
        parser.add_argument("--read-only", action="store_true", help="let it change nothing")
        parser.add_argument(
            "--project", action="append", metavar="KEY", help="limit it to this one; repeatable"
        )
        parser.add_argument("--expires", metavar="DATE", help="its last day, such as 2030-06-30")

    def handle(self, *, username: str, **given: Any) -> None:
        try:
            user = User.objects.get(username=checks.line(username, "username"), is_active=True)
        except ValidationError as error:
            raise CommandError(error.message) from error
        except User.DoesNotExist as error:
            raise CommandError(
                f"No active account is called “{username}”. createsuperuser makes one."
            ) from error
        projects = [key.upper() for key in given["project"] or ()]
        form = TokenForm(user, given | {"projects": projects, "is_read_only": given["read_only"]})
        if not form.is_valid():
            raise CommandError(faults_of(form))
        self.stdout.write(form.issue())
