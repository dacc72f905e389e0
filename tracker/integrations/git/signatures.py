"""Tells whether a forge sent a request, by the secret that was pasted into it."""

import hmac
from urllib.parse import unquote_to_bytes

from django.http import HttpRequest

# Gitea and Forgejo also send GitHub's.
HEADERS = ("X-Hub-Signature-256", "X-Gitea-Signature", "X-Forgejo-Signature")


def payload_of(request: HttpRequest) -> bytes:
    """The JSON, which GitHub by default wraps in a form."""
    if request.body.startswith(b"payload="):
        return unquote_to_bytes(request.body.removeprefix(b"payload=").replace(b"+", b" "))
    return request.body


def is_signed(request: HttpRequest, payload: bytes, secret: str) -> bool:
    if token := request.headers.get("X-Gitlab-Token"):
        return hmac.compare_digest(token.encode(), secret.encode())
    given = next(filter(None, map(request.headers.get, HEADERS)), "").removeprefix("sha256=")
    # Of a form, GitHub signs the whole, and Gitea the JSON in it.
    expected = (hmac.new(secret.encode(), each, "sha256") for each in {request.body, payload})
    return bool(given) and any(
        hmac.compare_digest(given.encode(), each.hexdigest().encode()) for each in expected
    )
