"""The webhooks' share of the background process."""

import logging
import threading
import time

from django.db import close_old_connections, connections
from django.db.models import Q, QuerySet
from django.utils import timezone

from search.indexing.status import Status
from tracker.integrations.webhooks import matching
from tracker.models import Happening, Message, Webhook
from tracker.notifications.alerts import CLOCK_SECONDS, REST
from tracker.search_index import item_index

logger = logging.getLogger(__name__)

POLL_SECONDS = 1


def run_webhooks(stop: threading.Event) -> None:
    """Until told to stop. Each receiver has its own thread, so that a dead one slows no other."""
    senders: dict[int, threading.Thread] = {}
    checked, rested = None, 0.0
    while not stop.wait(POLL_SECONDS):
        try:
            close_old_connections()
            if not Webhook.objects.exists():
                continue
            if (started := time.monotonic()) > rested:
                moment = Status.of(item_index).revision, started // CLOCK_SECONDS
                if (moment != checked or Happening.objects.exists()) and matching.check_all():
                    checked = moment
                rested = time.monotonic() + min(REST * (time.monotonic() - started), CLOCK_SECONDS)
            senders = {pk: thread for pk, thread in senders.items() if thread.is_alive()}
            for pk in {*due().values_list("webhook", flat=True)} - senders.keys():
                senders[pk] = threading.Thread(target=_send, args=[pk, stop], daemon=True)
                senders[pk].start()
        except Exception:
            logger.exception("Could not check the webhooks")
    connections.close_all()


def due() -> QuerySet[Message]:
    """A paused webhook can still be tested."""
    is_wanted = Q(webhook__is_active=True) | Q(kind=Message.Kind.TEST)
    return Message.objects.filter(is_wanted, due__lte=timezone.now())


def _send(webhook: int, stop: threading.Event) -> None:
    from tracker.integrations.webhooks.sending import send_next

    try:
        while not stop.is_set() and send_next(due().filter(webhook=webhook)):
            pass
    except Exception:
        logger.exception("Could not send a webhook's message")
    finally:
        connections.close_all()
