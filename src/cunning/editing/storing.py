"""Reads and saves a file that is being edited, without ever losing a change that another program made."""

import hashlib
import os
import stat
import threading
from pathlib import Path
from typing import NamedTuple

from ..formats.atomic import write_atomically
from ..formats.documents import LARGEST_FILE
from .asset_file import AssetFile
from .data import EditError

_ONE_SAVE_AT_A_TIME = threading.Lock()
_LIBRARY = Path(__file__).resolve().parents[1]


class Stored(NamedTuple):
    text: str
    """With its byte order mark and line endings."""
    revision: str | None
    """A digest of the bytes; `None` if there is no file."""


def read(file: AssetFile) -> Stored:
    name = file.path.name
    try:
        if not stat.S_ISREG(file.path.stat().st_mode):
            raise EditError(f"{name} is not a file.")
        with file.path.open("rb") as opened:
            data = opened.read(LARGEST_FILE + 1)
        _check_size(name, data)
        return Stored(data.decode(), _revision_of(data))
    except FileNotFoundError:
        return Stored("", None)
    except UnicodeDecodeError:
        raise EditError(f"{name} is not UTF-8; save it as UTF-8 in a text editor.") from None
    except OSError as error:
        raise EditError(f"{name} cannot be read: {error.strerror}.") from None


def save(file: AssetFile, text: str, revision: str | None) -> str | None:
    """Return the new revision or, if the file is no longer at `revision`, leave it and return `None`."""
    name = file.path.name
    try:
        data = text.encode()
        _check_size(name, data)
        with _ONE_SAVE_AT_A_TIME:
            # What is there already is not written again, so that nothing reloads for it.
            is_there = read(file).revision == _revision_of(data)
            return _revision_of(data) if is_there or _replace(file, data, revision) else None
    except UnicodeEncodeError:
        raise EditError("This text holds half of a character, which cannot be saved; remove it.") from None
    except OSError as error:
        raise EditError(f"{name} cannot be written: {error.strerror}.") from None


def why_not_saved(file: AssetFile) -> str | None:
    if file.why_read_only or Path(os.path.realpath(file.path)).is_relative_to(file.root):
        return file.why_read_only
    return (
        f"{file.path.name} leads outside the asset's folder, so it is not saved; edit the file that it names."
    )


def caution(file: AssetFile) -> str | None:
    """The demo runs from the library's own assets unless it is given others, which is easy to miss."""
    if not Path(os.path.realpath(file.path)).is_relative_to(_LIBRARY):
        return None
    fate = "a save changes your checkout" if _is_checkout() else "edits can be tried here, but not saved"
    advice = "For copies of your own, run: cunning demo --debug --assets my-brains"
    return f"{file.path.name} is part of cunning itself, so {fate}. {advice}"


def _is_checkout() -> bool:
    return _LIBRARY.parent.name == "src"


def _replace(file: AssetFile, data: bytes, revision: str | None) -> bool:
    real = Path(os.path.realpath(file.path))
    if reason := why_not_saved(file) or (not _is_checkout() and caution(file)):
        raise EditError(reason)
    # A rename would also replace a read-only file, which version control may have locked.
    if real.exists() and not (real.stat().st_mode & 0o222 and os.access(real, os.W_OK)):
        raise EditError(f"{file.path.name} is read-only; check it out or make it writable, and save again.")
    return write_atomically(real, data, only_if=lambda: read(file).revision == revision)


def _check_size(name: str, data: bytes) -> None:
    if len(data) > LARGEST_FILE:
        raise EditError(f"{name} is larger than the limit of {LARGEST_FILE:,} bytes.")


def _revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
