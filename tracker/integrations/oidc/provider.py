"""Talks to the provider. Authlib checks the state, the nonce and the ID token."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from joserfc.errors import JoseError
from requests import RequestException

from tracker.fields.checks import UNSTORABLE
from tracker.integrations.oidc.identities import Identity, NotSignedIn

SECONDS = 10


def redirect_to_it(request: HttpRequest, callback: str) -> HttpResponse:
    with _client() as client:
        return client.authorize_redirect(request, callback)


def identity_in(request: HttpRequest) -> Identity:
    """Of whoever the provider has sent back."""
    with _client() as client:
        token = client.authorize_access_token(request)
        claims = dict(token.get("userinfo") or {})
        subject = claims.get("sub")
        if type(subject) is not str or not 0 < len(subject) <= 255 or UNSTORABLE.search(subject):
            raise NotSignedIn("The provider did not say who you are.")
        # Some put nothing else in the ID token.
        if "email" not in claims and client.server_metadata.get("userinfo_endpoint"):
            claims |= client.userinfo(token=token)

    def text(name: str) -> str:
        return UNSTORABLE.sub("", str(claims.get(name) or "")).strip()

    return Identity(
        subject=subject,
        username=text("preferred_username"),
        name=text("name"),
        email=text("email"),
        is_verified=claims.get("email_verified") in (True, "true"),
    )


@contextmanager
def _client() -> Iterator[Any]:
    client = _registered(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)
    try:
        named = str(client.load_server_metadata().get("issuer"))
        if named.rstrip("/") != settings.OIDC_ISSUER:
            raise NotSignedIn(f"The provider calls itself {named}, which is not OIDC_ISSUER.")
        yield client
    except RequestException as error:
        raise NotSignedIn("The provider could not be reached. Try again.") from error
    except (AuthlibBaseError, JoseError) as error:
        if isinstance(error, JoseError):
            _registered.cache_clear()  # Its keys may have changed.
        known = {
            "access_denied": "The provider did not let you in.",
            "mismatching_state": "This sign-in has expired or was begun elsewhere. Try again.",
        }
        raise NotSignedIn(
            known.get(str(error.error), "The provider’s answer was refused.")
        ) from error


@lru_cache(maxsize=1)
def _registered(issuer: str, client_id: str, secret: str) -> Any:
    """Kept, since it remembers the provider's addresses and keys."""
    return OAuth().register(
        "oidc",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": SECONDS,
        },
    )
