"""Flyswat's settings, on a throwaway data folder with its own SQLite file and private Redis.

The environment points there too, so a `manage.py` that a test starts shares the test's data.
Set TEST_DATABASE_URL to run on PostgreSQL: the tests make a database of their own there.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

# A process that a test started keeps the test's folder. Each pytest-xdist worker makes its own.
if "PYTEST_CURRENT_TEST" not in os.environ:
    for name in list(os.environ):
        if name.startswith(("FLYSWAT_", "REDIS_", "EMAIL_", "OIDC_", "DATABASE_URL")):
            del os.environ[name]
    folder = Path(tempfile.mkdtemp(prefix="flyswat_test_"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["FLYSWAT_DATA_DIR"] = str(folder)
    os.environ["FLYSWAT_MODEL"] = "off"
    if server := os.environ.get("TEST_DATABASE_URL"):
        os.environ["DATABASE_URL"] = urlsplit(server)._replace(path=f"/{folder.name}").geturl()

from tracker.settings import *  # noqa: F403
from tracker.settings import DATABASES, INSTALLED_APPS

DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
if "init_command" in DATABASES["default"]["OPTIONS"]:
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
INSTALLED_APPS = [*INSTALLED_APPS, "tests.search.toys"]
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
WHITENOISE_AUTOREFRESH = True  # Otherwise every test client lists all the static files.
