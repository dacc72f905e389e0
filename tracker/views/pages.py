"""Former names, until every view imports from requests.py and responses.py."""

from tracker.views.requests import lookup_text, page_of, parameter, posted
from tracker.views.responses import form_page

__all__ = ["form_page", "page_of", "parameter", "posted", "without_nul"]
without_nul = lookup_text
