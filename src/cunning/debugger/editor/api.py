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
    name: str  # Its path from the project's folder.
    kind: Literal["asset", "variant", "shared", "scenario"]
    base: str | None  # The id of what a variant extends, or a scenario tests.
    reads: list[str]  # The ids of all that it includes and extends.
    revision: str | None  # Of what is on disk.
    archetypes: list[str]  # In a live game, those whose own file this is.


class EditorSession(TypedDict):
    folder: str  # The name of the project's folder.
    files: list[AssetFile]  # With those that the request's unsaved texts would make.
    first: str | None  # The file to open if none is asked for.
    is_all_listed: bool  # Whether the folder was small enough to search whole.
    live: bool
    recording: str | None  # Its title. If there is one, the debugger's own routes answer too.


class Stored(TypedDict):
    text: str  # As on disk, with its byte order mark and line endings. Empty if the file is gone.
    revision: str | None  # Changes when the bytes on disk do. None if the file is gone.


class Change(TypedDict):
    file: str
    text: str
    stored: Stored  # What the file held when its changes began.


class Saved(TypedDict):
    revisions: list[str | None] | None  # In the order given. None if a file has changed, and none was saved.


class Leftover(TypedDict):  # What one page left unsaved.
    page: str
    time: float  # Seconds since 1970.
    names: list[str]
    changes: list[Change]


class Leftovers(TypedDict):
    leftovers: list[Leftover]
    problems: list[str]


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
    origin: str | None  # The id of the file that defines it, if that is another.


class Fault(TypedDict):
    message: str
    file: str | None  # None if it is in this text; else the name of the file that `line` is in.
    file_id: str | None
    line: int | None
    address: Address  # The innermost value that it is about; empty for the whole asset.


class Finding(Fault):
    code: str
    node: str | None


class View(TypedDict):
    text: str
    stamp: str  # Changes when the text does, or any file that it reads.
    used_by: list[str] | None  # For a shared file, the names of the assets that it is checked through.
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
    changes: list[Change]  # Every file that the edit changed.


class Sharing(TypedDict):  # The edit would change something shared, and must be sent again with `sharing`.
    shared: str
    source: str  # The name of the file that has it.
    asset: str
    others: list[str]  # The other assets that use it.
    touched: dict[str, list[str]]  # For each answer that can be given, the files that it would change.
    why_not: dict[str, str]  # For each answer that cannot be given, the reason.


class Created(TypedDict):
    change: Change
    name: str


class Mark(TypedDict):
    address: Address
    message: str


class StoryResult(TypedDict):
    name: str
    file: str  # The id of its scenario.
    lines: list[str]  # Its text.
    failure: str | None
    failed_line: int | None  # An index into `lines`.
    explanation: list[str]
    active: Sequence[Address]  # Where the brain was when it failed.


class StoryReport(TypedDict):
    stories: list[StoryResult]
    faults: list[str]  # Why scenarios did not load.
    reached: str  # How much of this file, in words.
    unreached: list[Mark]


class CheckReport(TypedDict):
    faults: list[Fault]  # Those of the variants and scenarios that depend on this file.
    findings: list[Finding]
    unchecked: list[str]  # What could not be checked and why, a sentence each.


class Vocabulary(TypedDict):
    schema: dict[str, Data]  # The JSON Schema of an asset, with the game's actions.
    names: dict[Literal["functions", "built_in_functions", "words"], list[str]]  # For expressions.
