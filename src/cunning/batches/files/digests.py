"""Short digests of what files hold."""

import hashlib
import os
import stat
import subprocess
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

databases: set[Path] = set()
"""Those that SQLite may have open. Closing one here would drop its locks, so another process reads it."""
_DIGEST_PROGRAM = """import hashlib, sys
print(hashlib.file_digest(open(sys.argv[1], "rb"), "sha256").hexdigest())"""


def text_digest(texts: Iterable[bytes]) -> str:
    # A checkout on another system may differ in its line ends alone.
    return hashlib.sha256(b"\0".join(texts).replace(b"\r\n", b"\n")).hexdigest()[:16]


def file_digest(path: Path, *, is_cached: bool = True) -> str | None:
    """None if there is no file. A name such as `*.txt` stands for the list of the files that it matches."""
    try:
        if path.name.startswith("*"):
            names = (each.name for each in path.parent.iterdir() if pattern_of(each) == path)
            return text_digest(
                sorted(os.fsencode(name) for name in names if not name.startswith((".", "__")))
            )
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return None  # To read a pipe or a device would take the match's data, or never end.
        read = _content_digest if is_cached else _content_digest.__wrapped__
        digest = read(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        log = Path(f"{path}-wal")  # SQLite keeps its latest changes here.
        if log.is_file() and log.stat().st_size:
            return text_digest([f"{digest} {file_digest(log, is_cached=is_cached)}".encode()])
        return digest
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None


def pattern_of(path: Path) -> Path:
    return path.parent / f"*{path.suffix}"


@lru_cache(maxsize=4096)
def _content_digest(path: Path, *_status: int) -> str:
    if path.suffix == ".py":
        return text_digest([path.read_bytes()])
    if path in databases:
        return subprocess.check_output([sys.executable, "-IS", "-c", _DIGEST_PROGRAM, path]).decode()[:16]
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
