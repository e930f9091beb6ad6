"""Measures an asset as if every alias and `use` were expanded, which is far quicker than expanding them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

CHARACTERS_PER_VALUE = 20

_TERM = re.compile(r"""[\w.]+|"[^"]*"|'[^']*'|[-+*/%<>]+=?|[=!]=""")


class _Argument(NamedTuple):
    size: int
    written: Any


@dataclass
class _Scope:
    """The inside of one definition, with one set of arguments."""

    arguments: Mapping[str, _Argument] = field(default_factory=dict)
    sizes: dict[int, int] = field(default_factory=dict)
    """By the `id` of what has been measured here. An alias is the very object that it names."""


class _TooLargeError(Exception):
    pass


def expands_past(most: int, value: object, defined: Mapping[str, Any]) -> bool:
    """Tell whether data has more than `most` values: lists, mappings, numbers, words and operators."""
    try:
        _Measurer(most, defined).size(value, _Scope())
    except _TooLargeError:
        return True
    return False


class _Measurer:
    def __init__(self, most: int, defined: Mapping[str, Any]) -> None:
        self.most = most
        self.defined = defined
        self.scopes: dict[object, _Scope] = {}
        self.being_used: set[str] = set()

    def size(self, value: object, scope: _Scope) -> int:
        if not isinstance(value, str | list | dict):
            return 1
        size = scope.sizes.get(id(value))
        if size is None:
            size = 0
            for part in self.parts(value, scope):
                size += part
                if size > self.most:
                    raise _TooLargeError
            scope.sizes[id(value)] = size
        return size

    def parts(self, value: str | list[Any] | dict[Any, Any], scope: _Scope) -> Iterator[int]:
        if isinstance(value, str):
            yield len(value) // CHARACTERS_PER_VALUE
            for term in _TERM.findall(value) or [""]:
                argument = scope.arguments.get(term.partition(".")[0])
                yield argument.size if argument else 1
            return
        yield 1
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield len(str(key)) // CHARACTERS_PER_VALUE
            yield self.use(part, scope) if key == "use" else self.size(part, scope)

    def use(self, written: object, scope: _Scope) -> int:
        """A faulty use counts as little, and is reported by the reader."""
        name, given = self.argument(written, scope).written, None
        if isinstance(name, dict) and len(name) == 1:
            ((name, given),) = name.items()
        name = "" if isinstance(name, list | dict) else getattr(name, "text", str(name))
        if name not in self.defined or name in self.being_used:
            return self.size(written, scope)
        body, _ = self.defined[name]
        declared = body.get("parameters") if isinstance(body, dict) else None
        passed = self.arguments(given, scope)
        self.being_used.add(name)
        arguments = self.arguments(declared, _Scope()) | passed
        key = name, tuple((word, each.size, id(each.written)) for word, each in arguments.items())
        size = self.size(body, self.scopes.setdefault(key, _Scope(arguments)))
        self.being_used.remove(name)
        return size + self.size(given, scope)

    def arguments(self, written: object, scope: _Scope) -> dict[str, _Argument]:
        pairs = written.items() if isinstance(written, dict) else ()
        return {str(word): self.argument(value, scope) for word, value in pairs}

    def argument(self, value: object, scope: _Scope) -> _Argument:
        passed_on = isinstance(value, str) and value[:1] == "=" and scope.arguments.get(value[1:].strip())
        return passed_on or _Argument(self.size(value, scope), value)
