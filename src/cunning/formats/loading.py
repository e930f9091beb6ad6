"""Loads archetypes from assets."""

import functools
import os
from pathlib import Path
from typing import Any

from ..model.blueprint import Origin, Unchecked, check
from ..model.definition import word_of
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping, Numeral, entries
from ..model.reading import brief
from ..navigation.find_position import FindPosition
from ..navigation.move_to import MoveTo
from ..runtime import Archetype
from ..runtime.tooling import NODES, Table, action_table, function_table
from .documents import TEXT, Gatherer, file_name

_KINDS: tuple[type, ...] = (*NODES, MoveTo, FindPosition)
BUILT_IN_NODES: dict[str, object] = {word_of(kind): kind for kind in _KINDS}

FilePath = str | os.PathLike[str]


def load(
    path: FilePath, actions: Table = None, functions: Table = None, root: FilePath | None = None
) -> Archetype:
    """Load a YAML, JSON or SCXML asset, by its suffix, or raise a `DefinitionError` with its every fault.

    `actions` and `functions` are each a list, a `{name: thing}` or a module. The asset may include and
    extend only files inside `root`, which by default is its own folder.
    """
    return load_file(
        Path(path), action_table(actions), function_table(functions), None if root is None else Path(root)
    )


def loads(
    text: str, actions: Table = None, functions: Table = None, *, root: FilePath | None = None
) -> Archetype:
    """Load an asset from YAML text. It can include or extend files only if given their folder as `root`."""
    if not isinstance(text, str):
        raise TypeError(f"loads takes YAML text, not {type(text).__name__}; for a file, use load")
    folder = None if root is None else Path(root)
    gatherer = Gatherer(folder, Faults())
    document = gatherer.from_text(text, folder)
    tables = action_table(actions), function_table(functions)
    return build(document, Place(TEXT, 1, 1), gatherer.faults, *tables)


def load_file(
    path: Path,
    actions: dict[str, object],
    functions: dict[str, Any],
    root: Path | None,
    *,
    stand_ins: bool = False,
) -> Archetype:
    """With `stand_ins`, an action or function that was not supplied is known by its name alone."""
    gatherer = Gatherer(root or path.parent, Faults())
    document = gatherer.from_file(path)
    # The editor reads these keywords, to load a text that is not saved yet in the same way.
    options: dict[str, Any] = {"actions": actions, "functions": functions, "stand_ins": stand_ins}
    load_again = functools.partial(load_file, path.absolute(), root=gatherer.root, **options)
    origin = Origin(tuple(gatherer.files), tuple(gatherer.stamps), load_again)
    return build(document, Place(str(path), 1, 1), gatherer.faults, origin=origin, **options)


def load_for_a_tool(
    path: Path,
    actions: dict[str, object],
    functions: dict[str, Any],
    root: Path | None,
    *,
    stand_ins: bool = True,
) -> Archetype:
    """Load, by default with stubs for missing code. A file that cannot be read is one more fault."""
    try:
        return load_file(path, actions, functions, root, stand_ins=stand_ins)
    except OSError as error:
        raise Faults().refusal(Place(str(path)), f"cannot be read: {error.strerror}") from None


def build(
    document: LocatedMapping,
    place: Place,
    faults: Faults,
    actions: dict[str, object],
    functions: dict[str, Any],
    origin: Origin | None = None,
    *,
    stand_ins: bool = False,
) -> Archetype:
    """Check a gathered asset. `place` is the top of its file, after which it is named by default."""
    name = document.get("name")
    if not isinstance(name, str | int | float | None):
        faults.add(document.value_places["name"], f'"name" must be a name, not {brief(name)}')
    if not isinstance(name, str | int | float) or not str(name).strip():
        name = "Character" if place.file == TEXT else file_name(Path(place.file).stem)
    defined = {str(key): (body, at) for key, body, _, at in entries(document.get("define") or {}, place)}
    kinds = BUILT_IN_NODES | actions
    name = name.text if isinstance(name, Numeral) else str(name)
    unchecked = Unchecked(name, document, place, functions, faults, kinds, defined, stand_ins, origin)
    return Archetype._of(check(unchecked))
