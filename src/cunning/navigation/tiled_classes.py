"""The classes of a Tiled project, from which objects and tiles inherit properties."""

from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from cunning.navigation.tiled_files import TiledFile, children, errors_in, is_true

_Members = dict[str, bool]


class Classes:
    """Read when first asked, from the given project or else the nearest in or above the map's folder."""

    def __init__(self, file: TiledFile, project: Path | None) -> None:
        self._file = file
        if project is not None:
            file.document(project)  # a wrong path is an error even on a map that uses no class
        self._given = project

    @cached_property
    def projects(self) -> list[Path]:
        """The files that the classes come from."""
        if self._given is not None:
            return [self._given]
        found = (sorted(folder.glob("[!.]*.tiled-project")) for folder in self._file.path.resolve().parents)
        return next(filter(None, found), [])

    def names(self) -> set[str]:
        """The name of each class."""
        return {name for classes in self._classes for name, _ in classes}

    def flag(self, name: str, use: str, member: str) -> bool | None:
        """Whether a member is true in a class that is used for an "object" or a "tile", if it has it."""
        if not name:
            return None
        answers = {each[name, use].get(member) for each in self._classes if (name, use) in each}
        if True in answers and len(answers) > 1:
            listing = " and ".join(path.name for path in self.projects)
            raise ValueError(f'{listing} disagree on "{member}" of the class "{name}"; choose with project=')
        return next(iter(answers), None)

    @cached_property
    def _classes(self) -> list[dict[tuple[str, str], _Members]]:
        return [self._read(path) for path in self.projects]

    def _read(self, path: Path) -> dict[tuple[str, str], _Members]:
        project = self._file.document(path)
        with errors_in(path):
            classes = [each for each in project.get("propertyTypes", []) if each.get("type") == "class"]
            # Until Tiled 1.9 they had a file of their own.
            if (name := project.get("objectTypesFile")) and (path.parent / name).is_file():
                classes = [*self._file.document(path.parent / name), *classes]
            return {
                (each.get("name"), use): _members(each)
                for each in classes
                for use in each.get("useAs", ("object", "tile"))
            }


def _members(owner: Any) -> _Members:
    listed = children(owner, "property", "members") or children(owner, "property", "properties")
    value = "default" if isinstance(owner, Element) else "value"
    return {each.get("name"): is_true(each.get(value)) for each in listed}
