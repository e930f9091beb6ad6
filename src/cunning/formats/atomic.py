"""Writes a file so that a reader sees the old one or the whole new one, even if the writer is cut short."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path


@contextlib.contextmanager
def temporary_beside(file: Path) -> Iterator[Path]:
    """Yield an unused name in a file's folder. What is written there is removed unless it is moved."""
    # A file from `tempfile` would stay private to this user.
    temporary = file.with_name(f".cunning-{secrets.token_hex(8)}.tmp")
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(file: Path, data: bytes, *, only_if: Callable[[], bool] = lambda: True) -> bool:
    """Replace a file, keeping its permissions and links to it. `only_if` is asked at the last moment."""
    real = Path(os.path.realpath(file))
    with temporary_beside(real) as temporary:
        with temporary.open("xb") as opened:
            opened.write(data)
            opened.flush()
            os.fsync(opened.fileno())
        if real.exists():
            shutil.copymode(real, temporary)
        if is_wanted := only_if():
            temporary.replace(real)
        return is_wanted
