"""A whole kind of character, read and checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from ..expressions import Names, Read, Source, did_you_mean
from . import advice
from .calls import takes
from .chart import Chart
from .declarations import Entry, Input, Rule, is_declaration, own_copy
from .definition import Identified, Node, assign
from .faults import Faults, Place
from .located import LocatedMapping, entries
from .machine import Machine
from .outline import endings, identify
from .reader import Reader
from .reading import INVALID, TOO_DEEP, Nesting, Reading, brief
from .shapes import Child, Many, Part


@dataclass(frozen=True)
class Origin:
    """The files that an archetype came from, and how to load them again."""

    files: tuple[Path, ...]
    stamp: tuple[object, ...]
    """Each file's time, size and inode when it was read."""
    load_again: Callable[[], Any]


@dataclass(frozen=True, eq=False)
class Blueprint:
    name: str
    inputs: Mapping[str, Input]
    blackboard: Mapping[str, Entry]
    names: Names
    root: Node
    rules: tuple[Rule, ...]
    by_id: Mapping[str, Identified]
    charts: Mapping[str, Chart]
    origin: Origin | None = None
    unused: Mapping[str, Place] = field(default_factory=dict)
    """What its own file has under `define` and never uses."""

    @property
    def file(self) -> Path | None:
        return self.origin.files[0] if self.origin and self.origin.files else None


@dataclass
class Unchecked:
    """An archetype as written. `parts` has its `inputs`, `blackboard`, `root` and `rules`."""

    name: str
    parts: Mapping[str, Any]
    place: Place
    functions: Mapping[str, Callable[..., object]]
    faults: Faults = field(default_factory=Faults)
    kinds: Mapping[str, object] | None = None
    defined: Mapping[str, tuple[Any, Place]] = field(default_factory=dict)
    stand_ins: bool = False
    origin: Origin | None = None

    def part(self, word: str) -> tuple[Any, Place]:
        is_located = isinstance(self.parts, LocatedMapping) and word in self.parts
        return self.parts.get(word), self.parts.value_places[word] if is_located else self.place  # type: ignore[attr-defined]


def check(unchecked: Unchecked) -> Blueprint:
    """Return the checked archetype, or raise one `DefinitionError` with every fault."""
    try:
        return _check(unchecked)
    except RecursionError:
        raise unchecked.faults.refusal(unchecked.place, TOO_DEEP) from None


def _check(unchecked: Unchecked) -> Blueprint:
    variables: dict[str, Read] = {}
    names = Names({}, unchecked.functions, unchecked.stand_ins)
    reading = Reading(unchecked.faults, names, {}, unchecked.kinds, unchecked.defined)
    reader = Reader(reading)
    if reading.is_asset:
        parts = [unchecked.part(word)[0] for word in ("inputs", "blackboard", "root", "rules")]
        reading.check_expanded_size(parts, unchecked.part("root")[1])
    inputs = _declarations(reader, unchecked, "inputs", variables)
    reading.blackboard = _declarations(reader, unchecked, "blackboard", variables)
    sections = (unchecked.part(word)[0] for word in ("inputs", "blackboard"))
    is_incomplete = not all(isinstance(each, Mapping | None) for each in sections)
    reading.names = Names(variables, unchecked.functions, unchecked.stand_ins, is_incomplete)

    for name in inputs.keys() & unchecked.functions.keys():
        if not takes(unchecked.functions[name], 1):
            reading.fault(
                inputs[name]._place, f'the function for the input "{name}" must take ctx, and nothing else'
            )

    written, place = unchecked.part("root")
    if written is None:
        root = reading.fault(place, 'there is no "root": the node that this character runs')
    else:
        root = reader.read(Child(), "root", written, place, Nesting())
    written, place = unchecked.part("rules")
    rules = reader.read(Many(Part(Rule)), "rules", written or (), place, Nesting())

    by_id = identify(root, unchecked.faults) if isinstance(root, Node) else {}
    charts = charts_of(by_id, unchecked.faults)
    for rule in rules:
        for word in ("from_", "reaches", "never"):
            named = getattr(rule, word) or ()
            wanted = [named] if isinstance(named, str) else named
            reading.states_asked_for += [(name, rule._place_of(word)) for name in wanted]
    if root is not INVALID:
        _check_states_asked_for(reading, by_id)
    unchecked.faults.raise_any()
    assert isinstance(root, Node)
    own = {name: at for name, (_, at) in unchecked.defined.items() if at.file == unchecked.place.file}
    unused = {name: at for name, at in own.items() if name not in reading.used}
    names, blackboard = reading.names, reading.blackboard
    return Blueprint(
        unchecked.name, inputs, blackboard, names, root, rules, by_id, charts, unchecked.origin, unused
    )


def check_addition(blueprint: Blueprint, node: object, beside: Identified) -> Node:
    """Check a node that a running action yields, against the names of its archetype."""
    faults = Faults()
    reader = Reader(Reading(faults, replace(blueprint.names, labels={}), blueprint.blackboard))
    place = Place(f"{blueprint.name}/{beside.id}")
    checked = reader.node(node, place, Nesting(in_machine=True, has_target=True))
    if checked is not INVALID:
        charts_of(identify(checked, faults, beside.path, f"{beside.id}.yield"), faults)
    faults.raise_any()
    return cast(Node, checked)


def charts_of(by_id: Mapping[str, Identified], faults: Faults) -> dict[str, Chart]:
    charts = {id: Chart(node, faults) for id, node in by_id.items() if isinstance(node, Machine)}
    for chart in charts.values():
        assign(chart.machine, _chart=chart)
    return charts


def _declarations(
    reader: Reader, unchecked: Unchecked, word: str, variables: dict[str, Read]
) -> dict[str, Any]:
    written, place = unchecked.part(word)
    if not isinstance(written, Mapping | None):
        reader.fault(place, f'"{word}" must be a mapping by name, not {brief(written)}')
        return {}
    kind, source = (Input, Source.INPUT) if word == "inputs" else (Entry, Source.BLACKBOARD)
    declared: dict[str, Any] = {}
    for key, value, key_place, value_place in entries(written or {}, place):
        name = reader.values.name(word, key, key_place)
        if name is INVALID:
            continue
        if name in variables:
            reader.fault(key_place, f'"{name}" is both an input and a blackboard entry; rename one')
        if kind is Input and (name.startswith("_") or not name.isidentifier()):
            reader.fault(key_place, f'the input "{name}" needs a public name: letters, digits and "_" inside')
        at = value_place.inside(f"{word}/{name}")
        if kind is Entry and reader.reading.is_asset and (typo := advice.typo_in_default(value)):
            reader.fault(at, typo)
            variables[name], declared[name] = Read(source, name), Entry()
            continue
        is_spelled_out = isinstance(value, Mapping) if kind is Input else is_declaration(value)
        if isinstance(value, kind) or is_spelled_out:
            variable = reader.part(Part(kind), name, value, at, Nesting())
        else:
            first = "type" if kind is Input else "default"
            variable = reader.definition(kind, [(first, value, at, at)], at, Nesting())
        declared[name] = variable = kind() if variable is INVALID else variable
        if isinstance(variable, Entry):
            assign(variable, default=own_copy(variable.default))
        variables[name] = Read(source, name, variable._known_type, tuple(variable.values))
    return declared


def _check_states_asked_for(reading: Reading, by_id: Mapping[str, Identified]) -> None:
    if not reading.states_asked_for:
        return
    paths = [definition.path for definition in by_id.values() if not isinstance(definition, Node)]
    unknown = {name for name, _ in reading.states_asked_for}
    unknown.difference_update(endings(*paths))
    for name, place in reading.states_asked_for:
        if name in unknown:
            reading.fault(place, f'no state or behavior "{name}"{did_you_mean(name, endings(*paths))}')
