import json
import subprocess
import sys
from pathlib import Path
from random import Random

from tests.installation import free_port

ROOT = Path(__file__).resolve().parents[2]
WORDS = ["crash", "crashes", "crashing", "TableView", "table", "upload", "timeout", "in", "the"]


def write_corpus(file):
    random = Random(1)
    records = (
        {
            "key": f"{random.choice(['WEB', 'WEB', 'OPS', 'APP'])}-{number}",
            "title": " ".join(random.sample(WORDS, 3)),
            "description": " ".join(random.sample(WORDS, 2)),
            "status": random.choice(["new", "open", "closed"]),
            "owner": random.choice(["ada", "jeff", None]),
            "labels": random.sample(["ui", "help wanted", "ops"], random.randrange(3)),
            "comments": [{"author": "ada", "body": random.choice(WORDS)}],
        }
        for number in range(1, 41)
    )
    file.write_text("\n".join(map(json.dumps, records)))


def run(folder, *options):
    command = [sys.executable, "-m", "benchmarks.speed", folder / "corpus.jsonl", "--work", folder]
    command += ["--copies", "2", "--titles", "6", "--slow-keystrokes", "50", "--no-chart"]
    command += ["--no-model"]
    command += ["--peers", "fts5", "sets", *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_a_prepared_run_builds_nothing_and_its_peers_agree_with_flyswat(tmp_path):
    write_corpus(tmp_path / "corpus.jsonl")
    assert "Building Flyswat" in run(tmp_path, "--prepare").stderr

    done = run(tmp_path, "--parts", "build", "engine", "kinds")

    assert "Building" not in done.stderr
    assert "## 80 items" in done.stdout
    assert done.stdout.count("| 50 of 50 |") == 2
    assert "| Phrases from titles |" in done.stdout
    assert max(tmp_path.glob("results/*/speed.md")).read_text() == done.stdout


def test_saves_are_timed_with_and_without_the_index(tmp_path):
    write_corpus(tmp_path / "corpus.jsonl")

    done = run(tmp_path, "--parts", "writes", "--copies", "1", "--port", str(free_port()))

    assert "| A save, with no indexing |" in done.stdout
    assert "| `import_items` of the corpus into a new tracker, indexed |" in done.stdout


def test_every_feature_answers_the_requests_that_time_it(tmp_path):
    write_corpus(tmp_path / "corpus.jsonl")

    options = ["--copies", "1", "--titles", "1", "--port", str(free_port())]
    done = run(tmp_path, "--parts", "wide", "outliers", *options)

    assert "| MCP: read_item |" in done.stdout
    assert "| 3,000 comments: The item page |" in done.stdout
