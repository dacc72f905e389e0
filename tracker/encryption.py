"""Encrypts what the database must keep but not reveal. The key is never in it or in a backup."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def cipher(purpose: str, secret: str = "") -> Fernet:
    """Keyed by SECRET_KEY and the purpose, and by a further secret if there is one."""
    return Fernet(urlsafe_b64encode(salted_hmac(purpose, secret, algorithm="sha256").digest()))
