"""Tells whether a column or a JSON field marks its row as confidential.

It errs towards yes: that only keeps a row out of a public project, and the report says why.
"""

import re
from functools import lru_cache

from tracker.importers.cells import NO
from tracker.importers.spelling import squeeze

# Anywhere in a name: "Is it confidential?", "is_private", and Jira's security level, translated.
WORDS = """confidential, confidentiel, confidencial, vertraulich, vertrouwelijk, riservat, poufn,
    privat, privad, privé, prywatn, soukrom, частн, приватн, конфиденц, プライベート, 機密, 私有,
    机密, 비공개, security level, sécurité, sicherheitsstufe, seguridad, segurança, sicurezza,
    beveiligingsniveau, bezpieczeństwa, zabezpiecze, säkerhetsnivå, sikkerhe, güvenlik,
    безопасност, セキュリティ, 安全级, 安全性層級, 보안"""
IN_A_NAME = re.compile("|".join(map(squeeze, WORDS.split(","))))
WHOLE_NAMES = {
    "security",
    "sensitive",
    "restricted",
    "secret",
    "visibility",
    "groups",
    "buggroup",
    "internal",
}
OPPOSITES = {"public", "ispublic", "jsdpublic"}


@lru_cache(maxsize=1000)
def is_mark(name: str) -> bool:
    squeezed = squeeze(name)
    return squeezed in WHOLE_NAMES or squeezed in OPPOSITES or bool(IN_A_NAME.search(squeezed))


def marking(name: str, value: object) -> dict[str, str]:
    """The original value to keep. Any but a clear no counts: a security level has any name."""
    text = str(value)[:255]
    word = squeeze(text)
    if squeeze(name) in OPPOSITES:
        return {"confidential": "not public"} if word in NO - {"", "none", "public"} else {}
    is_no = word in NO and (word or not text.strip("[]{}- "))  # a tick has no letters either
    return {} if is_no else {"confidential": text}
