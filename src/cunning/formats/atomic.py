"""Writes a file so that a reader sees the old one or the whole new one, even if the writer is cut short."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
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


def write_atomically(file: Path, data: bytes) -> None:
    """Replace a file, keeping its permissions and links to it."""
    write_together({file: data})


def write_together(files: Mapping[Path, bytes | None], only_if: Callable[[], bool] = lambda: True) -> bool:
    """Replace several files or, after an error, none. `None` removes one. `only_if` is asked last of all."""
    with contextlib.ExitStack() as stack:

        def prepared(real: Path, data: bytes | None) -> Path | None:
            if data is None:
                return None
            temporary = stack.enter_context(temporary_beside(real))
            with temporary.open("xb") as opened:
                opened.write(data)
                opened.flush()
                os.fsync(opened.fileno())
            if real.exists():
                shutil.copymode(real, temporary)
            return temporary

        # The way back is written beforehand too, since a disk may be full by the time that it is needed.
        new = {(real := Path(os.path.realpath(file))): prepared(real, data) for file, data in files.items()}
        old = {real: prepared(real, real.read_bytes() if real.exists() else None) for real in list(new)[:-1]}
        if not only_if():
            return False
        with contextlib.ExitStack() as undoing:
            for real, temporary in new.items():
                _put(temporary, real)
                if real in old:
                    undoing.callback(_put, old[real], real)
            undoing.pop_all()
        return True


def _put(temporary: Path | None, real: Path) -> None:
    if temporary is None:
        real.unlink(missing_ok=True)
    else:
        temporary.replace(real)
