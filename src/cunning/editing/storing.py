"""Reads and saves the files that are being edited, without ever losing a change that another program made."""

import hashlib
import os
import stat
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..formats.atomic import write_together
from ..formats.documents import LARGEST_FILE
from .asset_file import AssetFile, real_path
from .data import EditError

_ONE_SAVE_AT_A_TIME = threading.Lock()
_LIBRARY = Path(__file__).resolve().parents[1]


class Stored(NamedTuple):
    text: str
    """With its byte order mark and line endings."""
    revision: str | None
    """A digest of the bytes; `None` if there is no file."""


class Change(NamedTuple):
    file: AssetFile
    text: str | None
    """`None` removes the file."""
    revision: str | None
    """That of the file which the text was made from."""


def read(file: AssetFile) -> Stored:
    name = file.path.name
    if not real_path(file.path).is_relative_to(file.root):
        raise EditError(f"{name} leads outside the project's folder; edit the file that it names.")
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


def save(changes: Sequence[Change]) -> list[str | None] | None:
    """Save all of them, and return their new revisions. If one has changed on disk, save none."""
    data = [_encoded(change) for change in changes]
    revisions = [None if each is None else _revision_of(each) for each in data]
    with _ONE_SAVE_AT_A_TIME:
        # What is there already is not written again, so that nothing reloads for it.
        due = [i for i, change in enumerate(changes) if read(change.file).revision != revisions[i]]
        for index in due:
            _check_writable(changes[index].file)
        try:
            for index in due:
                real_path(changes[index].file.path).parent.mkdir(parents=True, exist_ok=True)
            is_saved = write_together(
                {changes[i].file.path: data[i] for i in due},
                lambda: all(read(changes[i].file).revision == changes[i].revision for i in due),
            )
        except OSError as error:
            names = " and ".join(changes[i].file.path.name for i in due)
            raise EditError(f"{names} cannot be written: {error.strerror}. Nothing was saved.") from None
    return revisions if is_saved else None


def caution(file: AssetFile) -> str | None:
    """The demo runs from the library's own assets unless it is given others, which is easy to miss."""
    if not real_path(file.path).is_relative_to(_LIBRARY):
        return None
    fate = "a save changes your checkout" if _is_checkout() else "edits can be tried here, but not saved"
    advice = "For copies of your own, run: cunning demo --debug --assets my-brains"
    return f"{file.path.name} is part of cunning itself, so {fate}. {advice}"


def _is_checkout() -> bool:
    return _LIBRARY.parent.name == "src"


def _encoded(change: Change) -> bytes | None:
    if change.text is None:
        return None
    try:
        data = change.text.encode()
    except UnicodeEncodeError:
        raise EditError("This text holds half of a character, which cannot be saved; remove it.") from None
    _check_size(change.file.path.name, data)
    return data


def _check_writable(file: AssetFile) -> None:
    real = real_path(file.path)
    if reason := file.why_read_only or (not _is_checkout() and caution(file)):
        raise EditError(reason)
    # A rename would also replace a read-only file, which version control may have locked.
    if real.exists() and not (real.stat().st_mode & 0o222 and os.access(real, os.W_OK)):
        raise EditError(f"{file.path.name} is read-only; check it out or make it writable, and save again.")


def _check_size(name: str, data: bytes) -> None:
    if len(data) > LARGEST_FILE:
        raise EditError(f"{name} is larger than the limit of {LARGEST_FILE:,} bytes.")


def _revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
