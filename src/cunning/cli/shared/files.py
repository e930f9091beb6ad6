"""The files that commands name and write."""

import os
from pathlib import Path

import click

from ...formats.atomic import write_atomically
from .terminal import RefusalError

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def replace_file(out: Path, data: bytes) -> None:
    try:
        write_atomically(out, data)
    except OSError as error:
        raise RefusalError(f"{out}: cannot be written: {error.strerror}") from None


def seen_from(folder: Path, file: Path) -> Path:
    """Return the path by which a scenario in `folder` names `file`."""
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve()))
    except ValueError:
        # On Windows, no relative path leads to another drive.
        return file.resolve()
