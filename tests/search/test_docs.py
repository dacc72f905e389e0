"""The examples in the manual are run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.conf import settings

from search import QueryError
from search.matching.corrections import MOST_CORRECTED
from search.matching.resolution import MOST_NAMED
from search.query.parser import MOST_CHARACTERS, MOST_NESTING
from search.query.reading import MOST_COSTLY, MOST_OPEN_PHRASES, MOST_PASTED, MOST_WORDS
from search.ranking.keywords import MOST_KEPT
from search.ranking.scorer import MOST_READ
from search.text.variants import MOST_VARIED
from tracker.models import Item, User
from tracker.search_index import searcher_for

ROOT = Path(__file__).parents[2]
REFERENCE = (ROOT / "docs/query-language.md").read_text(encoding="utf-8")
GUIDE = (ROOT / "docs/reusing-search.md").read_text(encoding="utf-8")


def rows(heading):
    """The rows of every table whose first column has this heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", REFERENCE, re.MULTILINE)
    assert tables
    lines = "".join(tables).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


@pytest.fixture
def _example_items(make_item, jeff, ada):
    for _, title, description, status, priority, owner, labels, estimate, day in rows("Key"):
        make_item(
            title,
            description=description,
            status=status,
            priority=priority,
            owner=User.objects.filter(username=owner).first(),
            labels=filter(None, labels.split(", ")),
            estimate=estimate or None,
            created=f"{day}T12:00Z",
        )


@pytest.mark.usefixtures("_example_items")
def test_the_references_examples(jeff):
    def finds(query):
        try:
            pks = searcher_for(jeff).search(query.strip("`")).pks
        except QueryError:
            return "an error"
        return ", ".join(Item.objects.get(pk=pk).key for pk in pks) or "nothing"

    expected = {query: keys for query, keys, _ in rows("Query")}
    assert {query: finds(query) for query in expected} == expected


def test_the_references_limits():
    stated = [int(re.sub(r"\D", "", value)) for _, value, _ in rows("Limit")]
    lengths = [MOST_CHARACTERS, MOST_PASTED]
    refused = [*lengths, MOST_WORDS, MOST_NESTING, MOST_COSTLY, MOST_OPEN_PHRASES]
    assert stated == [*refused, MOST_NAMED, MOST_VARIED, MOST_KEPT, MOST_CORRECTED, MOST_READ]


def test_the_guide_makes_a_working_project(tmp_path):
    configuration, *files = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    (tmp_path / "hotels").mkdir()
    for source in files:
        (tmp_path / source.split()[1]).write_text(source)
    own_redis = settings.CACHES["search"]["LOCATION"]
    (tmp_path / "settings.py").write_text(
        "INSTALLED_APPS = ['hotels']\n"
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db'}}\n"
        "CACHES = {'default': {'BACKEND': 'django.core.cache.backends.dummy.DummyCache'}}\n"
        f"{configuration}CACHES['search']['LOCATION'] = {own_redis!r}\n"
    )
    for command in (["migrate", "--run-syncdb"], ["shell", "-c", "import example"]):
        done = subprocess.run(
            [sys.executable, "-m", "django", *command, "--settings=settings"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
