"""Makes room for a new recording without losing an earlier one, or one that is being written.

SQLite pairs a file with its -wal and -shm files by name, so a file that is renamed while it is open can meet
those of its successor (https://www.sqlite.org/howtocorrupt.html). Hence a writer locks the name, and a
recording is made one file, which SQLite allows only when nobody else has it open, before it is renamed.
"""

import contextlib
import itertools
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from ..formats.atomic import temporary_beside
from ..runtime.tooling import logger
from . import schema
from .schema import RecordingError

EARLIER_RUNS = 3
MOST_NAMES = 100
_SIDE_FILES = ("-wal", "-shm", "-journal")
_PAUSES = (0.005,) * 100
"""Seconds between tries. Our own readers have a file open for a moment at a time."""


def earlier_names(path: Path) -> Iterator[Path]:
    """Yield `run.1.db`, `run.2.db` and so on, without end."""
    return (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in itertools.count(1))


def other_names(path: Path) -> Iterator[Path]:
    """Yield `run-2.db`, `run-3.db` and so on: the names for games that find `run.db` in use."""
    return (path.with_name(f"{path.stem}-{number}{path.suffix}") for number in range(2, MOST_NAMES + 1))


@contextlib.contextmanager
def claim(wanted: Path, *, keeps_all: bool = False) -> Iterator[Path]:
    """Give a name with no file, which no other recorder takes meanwhile: `wanted`, unless that is in use."""
    if wanted.is_dir():
        raise RecordingError(f"{wanted} is a folder; a recording needs the name of a file, such as run.db")
    obstacle = None
    for path in itertools.chain([wanted], other_names(wanted)):
        with _lock(path) as is_ours:
            if not is_ours:
                obstacle = obstacle or "another recorder is writing it"
                continue
            if _is_foreign(path):
                if path == wanted:
                    raise RecordingError(
                        f"{path} exists and is not a recording; choose another name, or remove it"
                    )
                continue
            try:
                _move_aside(path, keeps_all)
            except (OSError, sqlite3.Error) as error:
                obstacle = obstacle or getattr(error, "strerror", None) or "another program has it open"
                continue
            if path != wanted:
                logger.warning("%s is in use (%s), so this recording is %s", wanted, obstacle, path)
            yield path
            return
    raise RecordingError(f"{wanted} is in use ({obstacle}), and so are {MOST_NAMES - 1} names like it")


def write_copy(connection: sqlite3.Connection, wanted: Path, *, keeps_all: bool) -> Path:
    """Write a database as one file. Earlier recordings make room only once it is complete."""
    try:
        with temporary_beside(wanted) as temporary:
            with contextlib.closing(sqlite3.connect(temporary)) as copy:
                connection.backup(copy)
                make_one_file(copy)
                schema.stamp(copy)
            with claim(wanted, keeps_all=keeps_all) as path:
                return temporary.replace(path)
    except sqlite3.Error as error:
        raise RecordingError(f"cannot write {wanted}: {error}") from None


def make_one_file(connection: sqlite3.Connection) -> None:
    """Take in the -wal file and remove it, so that the file can be moved, and opens anywhere."""
    _with_retries(lambda: connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;"))


@contextlib.contextmanager
def _lock(path: Path) -> Iterator[bool]:
    """Try to lock a name. SQLite's lock works on every system, and ends with a game that is killed."""
    file = Path(f"{path}-lock")
    with contextlib.ExitStack() as stack:
        try:
            file.touch()
            before = file.stat()
            lock = stack.enter_context(contextlib.closing(sqlite3.connect(file, 0, check_same_thread=False)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE;")
            # Its last holder may have removed it meanwhile.
            is_ours = os.path.samestat(before, file.stat())
        except (OSError, sqlite3.Error) as error:
            if not (_is_busy(error) or (isinstance(error, FileNotFoundError) and path.parent.is_dir())):
                raise RecordingError(
                    f"cannot record to {path}: {getattr(error, 'strerror', error)}"
                ) from None
            is_ours = False
        try:
            yield is_ours
        finally:
            if is_ours:
                # Windows removes no open file. Elsewhere, closing first would let a rival lock it in vain.
                if os.name == "nt":
                    stack.close()
                with contextlib.suppress(OSError):
                    file.unlink()


def _is_foreign(path: Path) -> bool:
    """A file that is no recording is someone's work, and is left alone."""
    if not path.is_file():
        return path.exists()
    with path.open("rb") as file:
        header = file.read(72)
    is_recording = (
        header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == schema.APPLICATION_ID
    )
    return bool(header) and not is_recording


def _move_aside(path: Path, keeps_all: bool) -> None:
    if path.exists() and path.stat().st_size:
        names = [path]
        for name in earlier_names(path):
            if _is_being_written(name) or _is_foreign(name):
                continue
            names.append(name)
            if not name.exists() or (len(names) > EARLIER_RUNS and not keeps_all):
                break
        for name in filter(Path.exists, names):
            _recover(name)
        for old, new in reversed(list(itertools.pairwise(names))):
            _rename(old, new)
    for suffix in _SIDE_FILES:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _is_being_written(path: Path) -> bool:
    if not Path(f"{path}-lock").exists():
        return False
    with _lock(path) as is_ours:
        return not is_ours


def _recover(path: Path) -> None:
    """Finish what a killed game left. A file that is damaged or read-only moves with its side files."""
    try:
        with contextlib.closing(sqlite3.connect(path)) as connection:
            make_one_file(connection)
    except sqlite3.Error as error:
        if _is_busy(error):
            raise


def _rename(old: Path, new: Path) -> None:
    _with_retries(lambda: old.replace(new))
    for suffix in _SIDE_FILES:
        try:
            Path(f"{old}{suffix}").replace(f"{new}{suffix}")
        except FileNotFoundError:
            Path(f"{new}{suffix}").unlink(missing_ok=True)


def _with_retries(attempt: Callable[[], object]) -> None:
    for pause in _PAUSES:
        try:
            attempt()
            return
        except (PermissionError, sqlite3.Error) as error:
            # Windows renames no file that is open.
            if not (isinstance(error, PermissionError) or _is_busy(error)):
                raise
        time.sleep(pause)
    attempt()


def code_of(error: Exception) -> int:
    """Return SQLite's primary result code, or 0."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_busy(error: Exception) -> bool:
    return code_of(error) == sqlite3.SQLITE_BUSY
