"""Reads the keys of one definition by its declared fields."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from . import advice
from .definition import Definition, Field, assign, fields_of, word_of
from .faults import Place
from .ignoring import problems_of_ignore
from .located import entries
from .outline import arguments_of
from .reading import INVALID, Nesting, Reading
from .shapes import Child, Expression, Many, Named, Part, Shape, Value
from .utility import Behavior, Consideration
from .value_reader import ValueReader

Given: TypeAlias = Iterable[tuple[Any, Any, Place, Place]]
"""Arguments as written: key, value, and the place of each."""
UNNAMED = "value"
"""The key of the lone argument in `play: idle`, where the action's own arguments are not known."""


_SCORES_TARGETS = (Many(Part(Consideration)), Part(Consideration))


class FieldReader:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.fault = reading.fault
        self.values = ValueReader(reading)

    def read(self, shape: Shape, word: str, value: Any, place: Place, nesting: Nesting) -> Any:
        raise NotImplementedError

    def definition(self, kind: type[Definition], given: Given, place: Place, nesting: Nesting) -> Any:
        self.reading.count_definition(place)
        fields, given = fields_of(kind), list(given)
        if kind is Behavior and any(key == "for_each" and value is not None for key, value, *_ in given):
            given.sort(key=lambda entry: entry[0] != "for_each")
        values, places = self.arguments(word_of(kind), fields, given, place, nesting, has_defaults=True)
        is_faulty = (value is INVALID or isinstance(value, Incomplete) for value in values.values())
        is_whole = len(places) == len(given) and not any(is_faulty)
        definition = object.__new__(kind)
        assign(definition, _place=place, _field_places=places)
        for declared in fields.values():
            value = values.get(declared.name, INVALID)
            is_whole &= value is not INVALID or not declared.required
            empty = () if isinstance(declared.shape, Many | Named) else None
            fallback = empty if declared.required else declared.default
            assign(definition, **{declared.name: fallback if value is INVALID else value})
        if not is_whole:
            return definition if hasattr(kind, "id") or "to" in fields else INVALID
        for name, sentence in definition._problems():
            self.fault(definition._place_of(name), sentence)
        for sentence in problems_of_ignore(values.get("ignore")):
            self.fault(definition._place_of("ignore"), sentence)
        return definition

    def arguments(
        self,
        owner: str,
        fields: Mapping[str, Field],
        given: Given,
        place: Place,
        nesting: Nesting,
        *,
        has_defaults: bool = False,
    ) -> tuple[dict[str, Any], dict[str, Place]]:
        """Read the keys of one definition or call. With `has_defaults`, an empty value means the default."""
        nesting = self.reading.deeper(place, nesting)
        values: dict[str, Any] = {}
        places: dict[str, Place] = {}
        misspelled = False
        for word, value, key_place, at in given:
            declared = fields.get(word) if isinstance(word, str) else None
            if declared is None:
                misspelled = True
                self.fault(key_place, advice.unknown_key(owner, word, value, fields, is_key=has_defaults))
                continue
            places[declared.name] = at
            if value is None and not declared.required and self.means_default(declared.shape, has_defaults):
                continue
            scores_targets = not has_defaults and declared.shape in _SCORES_TARGETS
            inner = nesting._replace(has_target=True) if scores_targets else nesting
            values[declared.name] = self.read(declared.shape, word, value, at, inner)
            if word == "for_each" and has_defaults:
                nesting = nesting._replace(has_target=True)
        for word, declared in fields.items():
            if declared.required and declared.name not in places and not misspelled:
                self.fault(place, f'{advice.noun_for(owner)} needs "{word}"')
        return values, places

    def means_default(self, shape: Shape, has_defaults: bool) -> bool:
        """Tell whether an empty value means the default. An asset's empty guard is a mistake."""
        if has_defaults:
            return not (self.reading.is_asset and isinstance(shape, Expression))
        return not isinstance(shape, Value)


class Incomplete(tuple[Any, ...]):
    """A list from which faulty items were left out, so that what is missing is not reported twice."""

    __slots__ = ()

    @classmethod
    def of(cls, results: list[Any], *, is_whole: bool = True) -> tuple[Any, ...]:
        valid = [result for result in results if result is not INVALID]
        return tuple(valid) if is_whole and len(valid) == len(results) else cls(valid)


def fields_given(definition: Any, place: Place) -> Given:
    """Return the fields that are not at their defaults, and those that were written as `false`."""
    fields, written = fields_of(type(definition)), definition._field_places
    return [
        (word, each, place, place)
        for word, each in arguments_of(definition).items()
        if each is not fields[word].default or (each is False and word in written)
    ]


def spread(fields: Mapping[str, Field], arguments: Any, place: Place, *, whole: bool = False) -> Given:
    """Return a node's arguments by key. Anything but a mapping of them is the value of its first field."""
    first = next(iter(fields.values()), None)
    if arguments is None:
        return []
    if isinstance(arguments, Mapping) and not whole:
        takes_node = first is not None and isinstance(first.shape, Child)
        if not takes_node or len(arguments) != 1 or arguments.keys() & fields:
            return entries(arguments, place)
    return [(UNNAMED if first is None else first.word, arguments, place, place)]
