"""Puts any definition into a line of words, from its declared fields alone."""

import enum
import json
from collections.abc import Mapping
from typing import Any

from ...expressions import Apply, Const, Term, text_of
from ...model import CurveKey, If, Node, Rate, Sequence, Set, Transition, Within
from ...model.calls import Call
from ...model.definition import Checked, Definition, Identified, fields_of, word_of
from ...model.outline import given_arguments, kind_of

_TRIGGERS = ("on", "done", "after", "when")


def given(definition: Any) -> dict[str, Any]:
    """Return the fields that differ from their defaults, by their keys in an asset."""
    if not isinstance(definition, Call | Set):
        return given_arguments(definition)
    arguments = definition.arguments if isinstance(definition, Call) else definition.values
    return {**arguments, **({"name": definition.name} if definition.name else {})}


def holds_parts(value: object) -> bool:
    """Tell whether a field's value is nodes, states or behaviors."""
    return any(isinstance(item, Identified) for item in (value if isinstance(value, tuple) else (value,)))


def heading(node: Node) -> str:
    """Return a node's kind and arguments, without its children."""
    return _call(kind_of(node), node, {word: v for word, v in given(node).items() if not holds_parts(v)})


def setting(word: str, value: object) -> str:
    return word if value is True else f"{word}: {words(value, is_bare=True)}"


def cause(transition: Transition) -> str:
    """Return what makes a transition fire: `on Hit when armor < 1`."""
    fields = given(transition)
    return " ".join(setting(word, fields[word]).replace(": ", " ", 1) for word in _TRIGGERS if word in fields)


def triggers(transition: Transition) -> str:
    """Return all that a transition says but where it leads: `on Hit when armor < 1 / flinch`."""
    fields = {word: value for word, value in given(transition).items() if word not in ("to", *_TRIGGERS)}
    steps = fields.pop("do", ())
    options = f"({', '.join(setting(word, value) for word, value in fields.items())})" if fields else ""
    return " ".join(filter(None, [cause(transition), options, steps and f"/ {words(steps, is_bare=True)}"]))


def words(value: Any, *, is_bare: bool = False) -> str:
    """Return a value in one line. A bare one is a name, or a list without its brackets."""
    match value:
        case Checked() if not value.source or value._arguments:
            return _term(value.term)
        case Checked(source=str(source)):
            return " ".join(line.strip() for line in source.strip().splitlines())
        case Checked():
            return words(value.source)
        case Sequence(name=None, resume=False):
            return words(value.do)
        case If(when=when, then=then, else_=otherwise):
            branches = [
                f" {word} {words(node)}" for word, node in (("then", then), ("else", otherwise)) if node
            ]
            return f"if {words(when)}{''.join(branches)}"
        case Node():
            return _call(kind_of(value), value, given(value))
        case Rate(ticks=ticks, seconds=seconds):
            return f"{words(seconds)} seconds" if ticks is None else f"{words(ticks)} ticks"
        case Within(within=within):
            return f"within {words(within)}"
        case CurveKey():
            return words(list(given(value).values()))
        case Definition():
            return _call(word_of(type(value)), value, given(value))
        case enum.Enum():
            return value.name.lower()
        case tuple() | list():
            listed = ", ".join(words(item, is_bare=is_bare and not isinstance(item, tuple)) for item in value)
            return listed if is_bare else f"[{listed}]"
        case Mapping():
            return f"{{{', '.join(f'{key}: {words(item)}' for key, item in value.items())}}}"
        case str():
            return value if is_bare else json.dumps(value, ensure_ascii=False)
        case None | bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")
    return str(getattr(value, "__name__", value))


def _call(kind: str, definition: Any, arguments: Mapping[str, Any]) -> str:
    """The first argument goes without its key where an asset can leave that out too."""
    fields = definition.callee.fields if isinstance(definition, Call) else fields_of(type(definition))
    first = next(iter(fields.values()), None)
    unnamed = "value" if first is None else first.word if first.required and first.positional else None
    parts = [f"{word}: {words(value)}" for word, value in arguments.items()]
    if next(iter(arguments), "") == unnamed and not isinstance(definition, Set):
        parts[0] = words(arguments[unnamed])
    return f"{kind}({', '.join(parts)})" if parts else kind


def _term(term: Term) -> str:
    """For a list or mapping, which keeps no text, and for an expression with the arguments of a `use`."""
    if isinstance(term, Apply) and term.operation in ("list", "tuple", "dict"):
        parts = [_term(operand) for operand in term.operands]
        if term.operation == "dict":
            return f"{{{', '.join(map(': '.join, zip(parts[::2], parts[1::2], strict=True)))}}}"
        return f"[{', '.join(parts)}]"
    return words(term.value) if isinstance(term, Const) else text_of(term, literal=words)
