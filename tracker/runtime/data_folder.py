"""Creates the data folder, and names what is in it: SQLite, the secret key and Redis's socket."""

import hashlib
import os
import secrets
import tempfile
from pathlib import Path

import platformdirs
from filelock import FileLock

from tracker.runtime import environment
from tracker.runtime.environment import SetupError

# A Unix socket's path has room for 104 bytes on macOS and 108 on Linux.
LONGEST_SOCKET_PATH = 100
# SQLite has room for 512, and names its journal after the database.
LONGEST_SQLITE_PATH = 500


def prepare() -> Path:
    chosen = environment.text("FLYSWAT_DATA_DIR", platformdirs.user_data_dir("flyswat"))
    folder = Path(chosen).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SetupError(
            f"Cannot write to the data folder {folder}: {error.strerror}. "
            "Change its permissions, or set FLYSWAT_DATA_DIR to another folder."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def sqlite_file(folder: Path) -> Path:
    path = folder / "flyswat.sqlite3"
    if len(bytes(path)) > LONGEST_SQLITE_PATH:
        raise SetupError(
            f"SQLite cannot open a path of more than {LONGEST_SQLITE_PATH} bytes. "
            "Set FLYSWAT_DATA_DIR to a shorter one."
        )
    if not path.exists():
        path.touch(mode=0o600)  # SQLite would let every local user read it.
    return path


def redis_socket(folder: Path) -> Path:
    path = folder / "redis" / "redis.sock"
    if len(bytes(path)) <= LONGEST_SOCKET_PATH:
        return path
    # Not $TMPDIR: every command must arrive at the same path, whatever its environment.
    digest = hashlib.sha256(bytes(folder)).hexdigest()[:16]
    return Path("/tmp", f"flyswat-{os.getuid()}", f"{digest}.sock")
