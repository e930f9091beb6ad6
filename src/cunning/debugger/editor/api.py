"""What the editor's server answers."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

from ..views.api import Definition

Address: TypeAlias = Sequence[str | int]  # The keys and indices that lead to a value.
Data: TypeAlias = "bool | float | str | list[Data] | dict[str, Data] | None"  # Infinity is the text ".inf".
PartKind: TypeAlias = Literal[
    "node", "state", "history", "behavior", "transition", "consideration", "input", "entry", "rule", "curve"
]


class AssetFile(TypedDict):
    id: str  # What requests call `file`.
    name: str
    archetypes: list[str]  # In a live game, those whose own file this is.


class EditorSession(TypedDict):
    files: list[AssetFile]  # One under `cunning edit`. In a live game, those of its archetypes, if any.
    live: bool
    recording: str | None  # Its title. If there is one, the debugger's own routes answer too.


class Stored(TypedDict):
    text: str  # As on disk, with its byte order mark and line endings. Empty if the file is gone.
    revision: str | None  # Changes when the bytes on disk do. None if the file is gone.


class Saved(TypedDict):
    saved: Literal[True]
    revision: str


class NotSaved(TypedDict):
    saved: Literal[False]
    disk: Stored  # The file has changed. To overwrite it, save with this revision.


class WrittenPart(TypedDict):
    address: Address  # It has no index where one item stands for a list of one, as in `initial: Idle`.
    kind: PartKind
    name: str  # A node's word; else its name, or "" if it has none.
    parent: Address | None  # None for the root, a declaration, a rule, or what `define` holds.
    slot: str  # The key that holds it: "root", "define", "states", "transitions", "do"...
    use: str | None  # The name in `define` that it uses.
    ids: list[str]  # Those that a brain knows it by: one for each time that it is used.
    targets: Sequence[Address]  # For a transition or history, each state that it names and that exists.
    line: int | None  # None if it comes from another file.


class Problem(TypedDict):
    message: str
    line: int | None
    address: Address  # The innermost value that it is about; empty for the whole asset.


class Fault(Problem):
    file: str | None  # None if it is in this text; else the name of the file that `line` is in.


class Finding(Problem):
    code: str
    node: str | None


class View(TypedDict):
    text: str
    data: dict[str, Data] | None  # As written, with aliases expanded. None if it is not a YAML mapping.
    whole: dict[str, Data] | None  # With what `include` and `extends` bring in, if it has either.
    parts: list[WrittenPart]  # Those of `whole` or else `data`, in written order. Faults hide none.
    faults: list[Fault]
    definition: Definition | None  # With every `use` expanded. None while there are faults.
    read_only: str | None  # Why no edit can be made.
    caution: str | None  # What to know before saving this file.


class Edited(View):
    selected: Address | None  # Where what the last edit made or moved is now.
    notes: list[str]  # What else was done, or is left to do, a sentence each.


class CheckReport(TypedDict):
    findings: list[Finding]
    unchecked: list[str]  # What could not be checked and why, a sentence each.


class Vocabulary(TypedDict):
    schema: dict[str, Data]  # The JSON Schema of an asset, with the game's actions.
    names: dict[Literal["functions", "built_in_functions", "words"], list[str]]  # For expressions.
