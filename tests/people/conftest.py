import re

import pytest
from django.core import mail

from tracker.notifications.outbox import send_next


@pytest.fixture
def smtp(settings):
    """Turns e-mail on. Calling it empties the outbox, and gives all that has been sent."""
    settings.EMAIL_ENABLED = True
    settings.SITE_URL = "https://bugs.example.com"

    def deliver():
        while send_next():
            pass
        return mail.outbox

    return deliver


@pytest.fixture
def shown_secret():
    return lambda response: re.search(r'readonly value="([^"]+)"', response.text)[1]
