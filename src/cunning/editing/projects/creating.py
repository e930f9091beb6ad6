"""Makes the text of a project's new files."""

import os
import re
from pathlib import Path

from ...formats.documents import ASSET_FORMAT
from ...formats.yaml_writing import write_yaml
from ...scenarios.suite import SUFFIXES
from ..asset_file import real_path
from ..data import EditError
from .project import Project

_NOT_IN_A_NAME = re.compile(
    r"""[<>:"|?*\\]|(^|/)(\.|/|$)|[ .](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)""", re.IGNORECASE
)
"""What some system would refuse or hide. A project moves between systems."""
_LONGEST_NAME = 200


def new_file(project: Project, folder: Path, name: str, kind: str, base: Path | None) -> tuple[Path, str]:
    """Return the path and the first text of an "asset", a "variant" of `base` or a "shared" file."""
    name = name.strip()
    if _NOT_IN_A_NAME.search(name) or not name.isprintable() or len(name.encode()) > _LONGEST_NAME:
        raise EditError(
            f'A file cannot be called "{name[:80]}". Use a name such as "guard" or "bosses/warden".'
        )
    path = real_path(folder / (name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml"))
    if path.name.lower().endswith(SUFFIXES):
        raise EditError(
            "That is a scenario's name. To make a scenario, keep a run in the sandbox as a story."
        )
    if project.root_of(path) is None:
        raise EditError(f"{name} would be outside the project's folder.")
    if os.path.lexists(path) or str(path).casefold() in (str(each).casefold() for each in project.paths()):
        raise EditError(f"There is already a file {project.name(path)}.")
    more: dict[str, object] = (
        {"extends": named_from(path, base)} if base else {"define": {}} if kind == "shared" else {}
    )
    return path, write_yaml({"cunning": ASSET_FORMAT, **more})


def named_from(file: Path, other: Path) -> str:
    """Return the path by which one file names another."""
    return Path(os.path.relpath(other, file.parent)).as_posix()
