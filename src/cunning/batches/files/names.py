"""Names for files that still hold when a game's folder is moved, or lies elsewhere on another worker."""

import os
import sys
from pathlib import Path


class FileNames:
    """`./x` is in the working folder. Another name is sought in the match's folder, then as imports are."""

    def __init__(self, folder: Path, working_folder: Path) -> None:
        self.working_folder = working_folder
        self._roots = [folder, *(Path(entry).absolute() for entry in sys.path)]

    def name(self, path: Path) -> str:
        inside = [path.relative_to(root) for root in self._roots if path.is_relative_to(root)]
        for each in sorted(inside, key=lambda each: len(each.parts)):
            if self.path(each.as_posix()) == path:
                return each.as_posix()
        return self.name_from_match(path)

    def name_from_match(self, path: Path) -> str:
        return _relative(path, self._roots[0])

    def name_from_working_folder(self, path: Path) -> str:
        name = _relative(path, self.working_folder)
        return name if Path(name).is_absolute() else f"./{name}"

    def path(self, name: str) -> Path:
        if name.startswith("./"):
            roots = [self.working_folder]
        else:
            roots = self._roots[:1] if name.startswith("../") else self._roots
        paths = [Path(os.path.normpath(root / name)) for root in roots]
        found = (path for path in paths if os.access(path.parent if "*" in path.name else path, os.F_OK))
        return next(found, paths[0])


def _relative(path: Path, folder: Path) -> str:
    """A file that shares no folder with the game does not move with it."""
    if path.parts[:2] != folder.parts[:2]:
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()
