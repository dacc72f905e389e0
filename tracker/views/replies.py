"""Former names, until every view imports from requests.py and responses.py."""

from tracker.views.requests import Request, SignedInRequest, shows_and_takes_a_form
from tracker.views.responses import go_to, plain_text, refusal

__all__ = ["Request", "SignedInRequest", "go_to", "plain_text", "refusal", "shows_and_takes_a_form"]
