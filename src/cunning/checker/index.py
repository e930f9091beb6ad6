"""An index of one archetype: what lies inside what, and every expression in it."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..expressions import Term, walk
from ..model import Behavior, Set, State
from ..model.blueprint import Blueprint
from ..model.definition import Checked, Definition
from ..model.outline import arguments_of, is_on_path


def contents(value: Any) -> Iterator[Any]:
    """Yield the definitions, expressions and literals in a field's value."""
    if type(value) is tuple or type(value) is dict:
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from contents(item)
    else:
        yield value


def fields_in(definition: Definition) -> Iterator[Any]:
    return contents({word: value for word, value in arguments_of(definition).items() if word != "ignore"})


def everything_in(value: Any) -> Iterator[Any]:
    """Yield the definitions in a value, and all those inside them."""
    for item in contents(value):
        if isinstance(item, Definition):
            yield item
            yield from everything_in(tuple(fields_in(item)))


def can_lock(value: Any) -> bool:
    return any(isinstance(each, State | Behavior) and each.uninterruptible for each in everything_in(value))


class AssetIndex:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        declarations = (*blueprint.inputs.values(), *blueprint.blackboard.values())
        self.definitions: list[Any] = list(everything_in((blueprint.root, *blueprint.rules, *declarations)))
        self.places = [each for each in self.definitions if isinstance(each, State | Behavior)]
        self.terms: list[Term] = []
        self._parents: dict[int, Any] = {}
        for definition in self.definitions:
            for item in fields_in(definition):
                if isinstance(item, Definition):
                    self._parents[id(item)] = definition
                elif isinstance(item, Checked):
                    self.terms.append(item.term)
        self.written = {key for node in self.definitions if isinstance(node, Set) for key in node.values}
        self.parts = [part for term in self.terms for part in walk(term)]

    def ancestors(self, definition: Any) -> Iterator[Any]:
        """Yield the definitions that hold this one, innermost first."""
        while (definition := self._parents.get(id(definition))) is not None:
            yield definition

    def contains(self, outer: Any, inner: Any) -> bool:
        """Tell whether a definition holds another, at any depth."""
        return any(each is outer for each in self.ancestors(inner))

    def for_each_owner(self, definition: Any) -> str:
        """Return the id of the behavior whose `for_each` gives a definition its target, if one does."""
        return next((each.id for each in self.ancestors(definition) if getattr(each, "for_each", None)), "")

    def named(self, *names: str | None) -> list[Any]:
        """Return the states and behaviors that `is_in` or a rule means by some names."""
        return [p for name in names if name for p in self.places if f"/{p.path}".endswith(f"/{name}")]

    def lies_under(self, place: Any, names: Any) -> bool:
        return not names or any(is_on_path(name, place.path) for name in names)
