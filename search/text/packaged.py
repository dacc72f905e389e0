"""Find a library's data without importing its code, which would take megabytes in each process."""

from importlib.metadata import distribution
from pathlib import Path


def packaged(library: str, name: str) -> Path:
    return Path(str(distribution(library).locate_file(f"{library}/{name}")))
