"""Tells the game's own dicts and lists from plain data, so that a save points at them and copies none."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...expressions import Type
from ...expressions.contacts import Contact
from ...expressions.identity import is_same
from ...model.copies import is_copy
from ...model.leaves import GROUP_PREFIX
from ..core.blackboard import at_default
from ..core.run import RootScope, walk
from ..core.state import Membership
from ..core.ticking import Runner
from .contacts import ways_to_senses
from .memory import remembered_targets
from .values import Encode, Packer, Unpacker, looks_like_a_thing, tagged

_CONTAINERS = (dict, list, tuple)


def dicts_among(values: Iterable[Any], *, deep: bool = False) -> list[dict[Any, Any]]:
    """Return the dicts among values and in their lists and, if `deep`, all that those hold in turn."""
    found, pending, seen = [], list(values), set()
    for value in pending:
        if type(value) is Contact:
            pending.append(value.thing)
        elif type(value) in _CONTAINERS and id(value) not in seen:
            seen.add(id(value))
            if type(value) is dict:
                found.append(value)
            pending += value if type(value) is not dict else value.values() if deep else ()
    return found


def values_of_inputs(brain: Runner) -> dict[str, Any]:
    """Return what each input gives now, if that may be a dict or a list."""
    values = {}
    for name, declared in brain.program.blueprint.inputs.items():
        if declared._known_type in (Type.OBJECT, Type.LIST):
            try:
                values[name] = brain.program.cached_input(name)[0](RootScope(brain))
            except Exception:
                # An input that cannot be read now points at nothing.
                continue
    return values


def remembered_things(brain: Runner) -> Iterator[object]:
    """Yield what is in the entries that `set` copies an input or a target to. That may be long gone there."""
    for key in brain.program.entries_for_things:
        is_shared = brain.member is not None and key.startswith(GROUP_PREFIX)
        board = brain.membership("a group").group_blackboard() if is_shared else brain.blackboard
        yield board.get(key.removeprefix(GROUP_PREFIX))


class Places:
    """Numbers the dicts and lists of a value: itself and its elements or, if `deep`, every dict in it."""

    def __init__(self, value: Any, *, deep: bool = False) -> None:
        self._value = value  # whose `id` a caller may go by
        parts = [value, *value] if isinstance(value, list | tuple) else [value]
        shallow = (part for part in parts if type(part) in (dict, list))
        self._parts: list[Any] = dicts_among([value], deep=True) if deep else list(shallow)
        self.numbers = {id(part): number for number, part in enumerate(self._parts)}

    def find(self, number: int, copy: object) -> Any:
        """Return the part that a copy was made of, even if it has moved, or else the copy."""
        for parts in (self._parts[number : number + 1], self._parts):
            for part in parts:
                if is_same(part, copy) or is_copy(part, copy):
                    return part
        return copy


class BrainPacker(Packer):
    """Packs the values of some brains, one `brain` after another."""

    def __init__(self, encode: Encode | None, brains: Sequence[Runner], members: dict[int, int]) -> None:
        super().__init__(encode)
        self._members = members
        """A director's numbers, by the `id` of their agents."""
        self._inputs = {brain: values_of_inputs(brain) for brain in brains}
        self._shared_places: dict[int, Places] = {}
        self._agent: object = None
        self._member: Membership | None = None
        self._lists: list[tuple[str, Places]] = []
        self._defaults: list[tuple[str, Places]] = []
        given = [value for inputs in self._inputs.values() for value in inputs.values()]
        held = [thing for brain in brains for run in walk(brain.root) for thing in run.game_objects()]
        targets = [each for b in brains for each in (*remembered_targets(b), *remembered_things(b))]
        cached = [brain.recall("input", name, ()) for brain in brains for name in self._inputs[brain]]
        things = dicts_among([*given, *held, *targets])
        inside = dicts_among([*things, *cached, *(brain.agent for brain in brains)], deep=True)
        self.things = {id(thing): thing for thing in (*things, *filter(looks_like_a_thing, inside))}

    def turn_to(self, brain: Runner | None) -> None:
        self._agent, self._lists, self._defaults = None, [], []
        if brain is not None:
            self._agent, self._member = brain.agent, brain.member
            self._lists = [
                (n, _places_of(value, self._shared_places)) for n, value in self._inputs[brain].items()
            ]
            keys = at_default(brain.blackboard, brain.program.blueprint, brain.settings)
            self._defaults = [(key, Places(brain.blackboard[key], deep=True)) for key in keys]

    def reference_to(self, value: object, place: str) -> Any:
        if value is self._agent:
            return tagged("agent", None)
        if id(value) in self._members:
            return tagged("member", self._members[id(value)])
        if type(value) is dict and self._member is not None and self._member.receivers(value):
            return self.pack_game_object(value, place)
        # The game knows nothing of the dicts in an asset's own defaults, and has no name for a mere list.
        for name, places in self._defaults if type(value) is dict else self._lists:
            if id(value) in places.numbers:
                return tagged("input", [name, places.numbers[id(value)], self.pack_by_value(value, place)])
        return super().reference_to(value, place)


def point_at(brain: Runner, unpacker: Unpacker) -> None:
    """Have an unpacker find again what `BrainPacker` pointed at. The brain's blackboard is still new."""
    inputs, defaults = functools.cache(lambda: values_of_inputs(brain)), brain.blackboard

    @functools.cache
    def places_in(name: str) -> Places:
        if name in defaults:
            return Places(defaults[name], deep=True)
        return _places_of(inputs().get(name), unpacker.places)

    ways = functools.cache(lambda: ways_to_senses([brain.archetype, *unpacker.archetypes]))
    unpacker.find_contact = lambda copy: unpacker.contacts.live(copy, ways(), lambda: inputs().values())
    unpacker.agent, unpacker.find = brain.agent, lambda name, number, copy: places_in(name).find(number, copy)


def _places_of(value: object, known: dict[int, Places]) -> Places:
    if id(value) not in known:
        known[id(value)] = Places(value)
    return known[id(value)]
