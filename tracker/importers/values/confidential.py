"""Tells whether a column or a JSON field marks its row as confidential.

It errs towards yes: a member can show an item that is hidden by mistake.
"""

import re
from functools import lru_cache

from tracker.importers.values.choices import NO
from tracker.importers.values.spelling import squeeze

# Anywhere in a name: "Is it confidential?", "is_private", and Jira's security level, translated.
WORDS = """confidential, confidentiel, confidencial, vertraulich, vertrouwelijk, riservat, poufn,
    privat, privad, privé, prywatn, soukrom, частн, приватн, конфиденц, プライベート, 機密, 私有,
    机密, 비공개, security level, sécurité, sicherheitsstufe, seguridad, segurança, sicurezza,
    beveiligingsniveau, bezpieczeństwa, zabezpiecze, säkerhetsnivå, sikkerhe, güvenlik,
    безопасност, セキュリティ, 安全级, 安全性層級, 보안"""
IN_A_NAME = re.compile("|".join(map(squeeze, WORDS.split(","))))
WHOLE_NAMES = re.compile("security|sensitive|restricted|secret|visibility|groups|buggroup|internal")
OPPOSITES = {"public", "ispublic", "jsdpublic"}


@lru_cache(maxsize=1000)
def is_mark(name: str) -> bool:
    word = squeeze(name)
    return word in OPPOSITES or bool(WHOLE_NAMES.fullmatch(word) or IN_A_NAME.search(word))


def mark(name: str, value: object) -> str:
    """What marks the row, or "". Any but a clear no counts, since a security level has any name."""
    text = str(value)[:255]
    word = squeeze(text)
    if squeeze(name) in OPPOSITES:
        return "true" if word in NO - {"", "none", "public"} else ""
    is_no = word in NO and (word or not text.strip("[]{}- "))  # a tick has no letters either
    return "" if is_no else text


def level(mark: str) -> str:
    """The name of the security level, unless the mark only says yes."""
    return "" if mark.casefold() in ("true", "yes", "y", "x", "1", "not public") else mark
