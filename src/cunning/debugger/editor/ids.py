"""The names by which the page knows a project's files. None of them leads outside its folder."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from ...editing.asset_file import real_path
from ...editing.projects import Project
from ..source import RefusalError


def id_of(project: Project, path: Path) -> str:
    root = project.root_of(path) or path.parent
    return f"{_digest(root)}:{quote(os.fsencode(path.relative_to(root).as_posix()))}"


def path_of(project: Project, id: object) -> Path:
    digest, _, name = id.partition(":") if isinstance(id, str) and id.isascii() else ("", "", "")
    name = os.fsdecode(unquote_to_bytes(name))
    for root in project.roots:
        if digest == _digest(root) and "\0" not in name and project.holds(path := real_path(root / name)):
            return path
    raise RefusalError('This needs "file", the id of one of the project\'s files.')


def _digest(root: Path) -> str:
    """A running game may have its assets in several folders."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:6]
