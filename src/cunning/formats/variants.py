"""Merges a variant over the asset that it `extends`."""

from typing import Any

from ..expressions import did_you_mean
from ..model import Behavior, State, Transition
from ..model.declarations import is_declaration
from ..model.definition import fields_of
from ..model.faults import Faults, Place
from ..model.located import LocatedList, LocatedMapping, entries, items, mapping

MOST_MERGED = 300_000

_NAMED = ("states", "behaviors", "histories", "define", "inputs", "blackboard")
_ONE_KIND = ("root", "do", "then", "else", "curve", "every", "pick", "use")
_NAMED_LISTS = ("transitions", "any", "considerations", "rules")
_STATE_KEYS = (
    fields_of(State).keys() | fields_of(Behavior).keys() | fields_of(Transition).keys() | {"parameters"}
)


class Merger:
    """Mappings merge key by key, and lists of named items by name. Anything else is replaced."""

    def __init__(self, faults: Faults) -> None:
        self.faults = faults
        self.count = 0

    def merge(self, base: Any, variant: Any, word: object = None) -> Any:
        """Merge the values of the key `word`."""
        if isinstance(base, LocatedMapping) and isinstance(variant, LocatedMapping):
            is_other_kind = word in _ONE_KIND and not variant.keys() <= {*base, "name"}
            return variant if is_other_kind else self.mappings(base, variant, word)
        if word in _NAMED_LISTS and isinstance(variant, LocatedList) and any(map(_name_of, variant)):
            return self.named_lists(base if isinstance(base, LocatedList) else LocatedList(), variant, word)
        return variant

    def mappings(self, base: LocatedMapping, variant: LocatedMapping, word: object) -> LocatedMapping:
        merged = base.without()
        for key, value, key_place, place in entries(variant, Place("")):
            self.count_merged(len(base) // len(variant) + 1, key_place)
            if _is_removal(value):
                if merged.pop(key, self) is self:
                    self.faults.add(
                        key_place, f'there is no "{key}" to remove{did_you_mean(key, map(str, base))}'
                    )
            elif word not in _NAMED:
                merged.put(key, self.merge(base.get(key), value, key), key_place, place)
            else:
                merged.put(
                    key, self.named(base[key], value, word, place) if key in base else value, key_place, place
                )
        return merged

    def named(self, base: Any, variant: Any, word: object, place: Place) -> Any:
        """Merge a state, a behavior, a definition or a declaration with the one of the same name."""
        if word == "blackboard":
            if not is_declaration(base) and not is_declaration(variant):
                return variant
            base, variant = (
                v if is_declaration(v) else mapping(place, {"default": v}) for v in (base, variant)
            )
        elif word == "inputs":
            base, variant = (
                v if isinstance(v, dict) else mapping(place, {"type": v}) for v in (base, variant)
            )
        is_node = word == "define" and isinstance(variant, dict) and not variant.keys() <= _STATE_KEYS
        if is_node and isinstance(base, dict) and not variant.keys() - {"parameters", "name"} <= base.keys():
            return variant
        return base if variant is None else self.merge(base, variant)

    def named_lists(self, base: LocatedList, variant: LocatedList, word: object) -> LocatedList:
        """Items with a known name change the items of that name, and the others are added."""
        merged = LocatedList()
        known = dict.fromkeys(name for name in map(_name_of, base) if name)
        changes = {_name_of(item): item for item in variant if _name_of(item) in known}
        for item, place in items(base, Place("")):
            self.count_merged(1, place)
            change = changes.get(_name_of(item))
            if not _is_removal(change):
                merged.put(item if change is None else self.merge(item, change), place)
        for item, place in items(variant, Place("")):
            name = _name_of(item)
            if name in changes:
                continue
            does_nothing = word in ("transitions", "any") and name and not item.keys() & {"to", "do", "use"}
            if _is_removal(item) or does_nothing:
                hint = did_you_mean(name, known, 'change one inside "define" there')
                self.faults.add(place, f'the base has no "{name}" here to change{hint}')
            else:
                merged.put(item, place)
        return merged

    def count_merged(self, count: int, place: Place) -> None:
        self.count += count
        if self.count > MOST_MERGED:
            raise self.faults.refusal(
                place, f'"extends" merges more than the limit of {MOST_MERGED:,} values'
            )


def _is_removal(value: object) -> bool:
    return isinstance(value, LocatedMapping) and value.get("remove") is True


def _name_of(item: object) -> str | None:
    name = item.get("name") if isinstance(item, LocatedMapping) else None
    return str(name) if isinstance(name, str | int | float) else None
