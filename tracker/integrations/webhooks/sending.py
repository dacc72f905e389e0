"""Sends a webhook's outbox, signed by Standard Webhooks, and tries again after a failure."""

from datetime import timedelta
from http import HTTPStatus

import orjson
import requests
from django.db.models import QuerySet
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from tracker import __version__, limits
from tracker.integrations.webhooks.wording import body_of
from tracker.models import Message, Webhook

# After each failure in turn: the last try comes about 18 hours after the first.
WAITS = [timedelta(seconds=each) for each in (5, 30, 300, 1800, 7200, 18_000, 36_000)]
LONGEST_REQUESTED_WAIT = 3600
# Long enough for any attempt, after which its server is taken for dead.
CLAIM = timedelta(seconds=6 * limits.WEBHOOK_SECONDS)
# Their own texts hold the URL, which may be a password.
FAULTS = {
    requests.Timeout: f"No answer within {limits.WEBHOOK_SECONDS} seconds.",
    requests.exceptions.SSLError: "Its certificate is not trusted, or TLS failed.",
    requests.ConnectionError: "Could not connect.",
    Exception: "The request could not be made.",
}


def send_next(due: QuerySet[Message]) -> bool:
    """Tries the oldest of these, and says whether there was one."""
    if not (message := due.select_related("webhook", "actor").order_by("pk").first()):
        return False
    # Only one server's update finds the row unchanged.
    unclaimed = Message.objects.filter(pk=message.pk, attempts=message.attempts)
    if unclaimed.update(attempts=message.attempts + 1, due=timezone.now() + CLAIM):
        is_delivered, outcome, wait = _attempt(message)
        usual = None if message.kind == Message.Kind.TEST else WAITS[message.attempts :]
        due_again = timezone.now() + max(wait, usual[0]) if usual and wait is not None else None
        Message.objects.filter(pk=message.pk).update(
            is_delivered=is_delivered, outcome=outcome, due=due_again
        )
        finished = message.webhook.messages.filter(due=None)
        older = finished.values_list("pk", flat=True)[limits.DELIVERIES_KEPT :]
        finished.filter(pk__in=[*older]).delete()
    return True


def _attempt(message: Message) -> tuple[bool, str, timedelta | None]:
    """Whether it arrived, what the log says, and the least wait if it is to be tried again."""
    if (event := body_of(message)) is None:
        return False, "Not sent, since its items have been deleted or hidden.", None
    webhook, body, now = message.webhook, orjson.dumps(event), timezone.now()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Flyswat/{__version__}",
        "webhook-id": str(message),
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(str(message), now, body),
    }
    try:
        # As a stream, so that the body of the answer is never read.
        with requests.post(
            webhook.url,
            body,
            headers=headers,
            timeout=limits.WEBHOOK_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as response:
            status, asked = response.status_code, response.headers.get("Retry-After", "")
    except (requests.RequestException, ValueError) as error:
        return False, next(FAULTS[kind] for kind in FAULTS if isinstance(error, kind)), timedelta()
    if 200 <= status < 300:
        return True, f"Answered {status}.", None
    if status == HTTPStatus.GONE:
        Webhook.objects.filter(pk=webhook.pk).update(is_active=False)
        return False, "Answered 410, so the webhook has been paused.", None
    wait = min(int(asked[:9]), LONGEST_REQUESTED_WAIT) if asked.isdecimal() else 0
    remark = " Redirects are not followed." if 300 <= status < 400 else ""
    return False, f"Answered {status}.{remark}", timedelta(seconds=wait)
