"""Expands `use` into the definition that it names."""

from collections.abc import Callable, Mapping
from typing import Any

from ..expressions import did_you_mean
from .faults import Place
from .located import LocatedList, LocatedMapping, entries, items, mapping
from .reading import INVALID, Nesting, UseArgument, brief
from .value_reader import ValueReader, substitute

ADDED_TO = ("transitions", "any", "enter", "exit", "considerations")
"""Written beside `use`, these lists add to the definition's own. Other keys replace."""


def is_use(value: object) -> bool:
    return isinstance(value, LocatedMapping) and "use" in value


def expand_use(
    values: ValueReader, use: LocatedMapping, nesting: Nesting, read: Callable[[Any, Place, Nesting], Any]
) -> Any:
    """Call `read` on the definition, with the keys written beside `use` added to it."""
    reading = values.reading
    written, place, _ = substitute(use["use"], use.value_places["use"], nesting)
    given: Any = None
    if isinstance(written, Mapping) and len(written) == 1:
        ((written, given, place, _),) = entries(written, place)
    name = values.name("use", written, place)
    if name is INVALID:
        return INVALID
    if name not in reading.defined:
        hint = did_you_mean(name, reading.defined, "add it under define, or include the file that has it")
        return reading.fault(place, f'nothing is defined as "{name}"{hint}')
    if name in nesting.uses:
        cycle = " -> ".join((*nesting.uses[nesting.uses.index(name) :], name))
        return reading.fault(place, f'"{name}" uses itself, in a cycle: {cycle}')
    if not isinstance(given, Mapping | None):
        return reading.fault(place, f'the arguments of "{name}" must be a mapping, not {brief(given)}')

    body, body_place = reading.defined[name]
    reading.used.add(name)
    reading.count_definition(place)
    inner = reading.deeper(place, nesting)._replace(uses=(*nesting.uses, name))
    declared = body.get("parameters") if isinstance(body, LocatedMapping) else None
    if not isinstance(declared, Mapping | None):
        return reading.fault(body_place, '"parameters" must map each name to its default')
    defaults = _arguments(values, declared or {}, body_place, inner._replace(arguments={}))
    arguments = _arguments(values, given or {}, place, nesting)
    inner = inner._replace(arguments={**defaults, **arguments})
    if len(use) > 1 and not isinstance(body, LocatedMapping | None):
        body = mapping(body_place, {"sequence": body})
    if len(use) > 1 or declared is not None:
        body, inner = _with_additions(body or LocatedMapping(), use, inner, nesting)

    faults_before = reading.faults.count
    result = read(body, body_place, inner)
    for key, argument in arguments.items():
        if key not in defaults and (
            declared is not None or (not argument.used and reading.faults.count == faults_before)
        ):
            reading.fault(argument.place, f'"{name}" has no parameter "{key}"{did_you_mean(key, defaults)}')
    return result


def _arguments(
    values: ValueReader, written: Mapping[Any, Any], place: Place, nesting: Nesting
) -> dict[str, UseArgument]:
    return {
        str(key): UseArgument(values.plain(value, at, nesting, marks=True), False, value, at, nesting)
        for key, value, _, at in entries(written, place)
    }


def _with_additions(
    body: LocatedMapping, use: LocatedMapping, inner: Nesting, outer: Nesting
) -> tuple[LocatedMapping, Nesting]:
    merged, arguments = body.without("parameters"), dict(inner.arguments)

    def from_outside(value: Any, place: Place) -> str:
        # Passed as a nameless argument, it is read with the names of the place that wrote it.
        handle = f"#{len(arguments)}"
        arguments[handle] = UseArgument(None, True, value, place, outer)
        return f"={handle}"

    for key, value, key_place, at in entries(use, use.key_places["use"]):
        if key in ADDED_TO and merged.get(key):
            added = [(from_outside(item, place), place) for item, place in items(value, at)]
            merged.put(key, LocatedList(items(merged[key], merged.value_places[key]) + added), key_place, at)
        elif key != "use":
            merged.put(key, value if key == "name" else from_outside(value, at), key_place, at)
    return merged, inner._replace(arguments=arguments)
