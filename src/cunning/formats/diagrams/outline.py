"""An archetype as an indented outline."""

from collections.abc import Iterator
from typing import Any

from ...model import History, Machine, Node, Transition, Utility
from ...model.faults import printable
from ...model.outline import children_of, kind_of
from ...runtime import Archetype
from .wording import given, heading, holds_parts, setting, triggers, words

_INDENT = "  "
_LATE = {"do": 1, "exit": 2, "transitions": 3, "histories": 4, "states": 5}


def as_outline(archetype: Archetype) -> str:
    lines = [archetype.name]
    if archetype.inputs:
        inputs = (f"{name} ({declared._known_type.value})" for name, declared in archetype.inputs.items())
        lines.append(f"{_INDENT}inputs: {', '.join(inputs)}")
    if archetype.blackboard:
        entries = (f"{name} = {words(entry.default)}" for name, entry in archetype.blackboard.items())
        lines.append(f"{_INDENT}blackboard: {', '.join(entries)}")
    lines += _indented(_lines(archetype.root))
    return "\n".join(map(printable, lines))


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (_INDENT + line for line in lines)


def _lines(definition: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(definition, Node) and not isinstance(definition, Machine | Utility):
        yield prefix + heading(definition)
        for trail, child in children_of(definition):
            word = trail.partition(".")[0]
            yield from _indented(_lines(child, "" if word == "do" else f"{word}: "))
        return
    fields = given(definition)
    if isinstance(definition, Node):
        title = kind_of(definition)
    else:
        title = fields.pop("name") + (" [history]" if isinstance(definition, History) else "")
    options = [setting(word, fields.pop(word)) for word in list(fields) if _is_option(fields[word])]
    yield prefix + title + (f" ({'; '.join(options)})" if options else "")
    # A state's own lines come before those of its children.
    for word in sorted(fields, key=lambda word: _LATE.get(word, 0)):
        yield from _indented(_field(word, fields[word]))


def _is_option(value: Any) -> bool:
    return not holds_parts(value) and not (
        isinstance(value, tuple) and value and not isinstance(value[0], str)
    )


def _field(word: str, value: Any) -> Iterator[str]:
    if isinstance(value, Node):
        yield from _lines(value, f"{word}: ")
    elif isinstance(value[0], Node):
        yield setting(word, value)
    else:
        for item in value:
            if isinstance(item, Transition):
                lead = "" if word == "transitions" else f"{word} "
                yield f"{lead}-> {', '.join(item.to or ['(stay)'])} {triggers(item)}".rstrip()
            else:
                yield from _lines(item) if holds_parts(item) else [words(item)]
