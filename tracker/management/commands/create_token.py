"""`flyswat create_token`: an API token for a script, made in the terminal."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from tracker.fields import checks
from tracker.models import ApiToken, User


class Command(BaseCommand):
    help = "Prints a new API token, which can do whatever its user can."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--name", default="Made in the terminal", help="what the account page calls it"
        )

    def handle(self, *, username: str, name: str, **options: Any) -> None:
        try:
            name = checks.line(name, "name", ApiToken.NAME_LENGTH)
            user = User.objects.get(username=checks.line(username, "username"), is_active=True)
        except ValidationError as error:
            raise CommandError(error.message) from error
        except User.DoesNotExist as error:
            raise CommandError(
                f"No active account is called “{username}”. createsuperuser makes one."
            ) from error
        self.stdout.write(ApiToken(user=user, name=name).issue())
