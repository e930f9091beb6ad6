"""Writes senses and their sightings as plain data, and reads them back."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterator, Mapping
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

from cunning.expressions.identity import key_of
from cunning.navigation.navigator import Point
from cunning.navigation.sightings import Sightings
from cunning.runtime import SaveError
from cunning.runtime.tooling import (
    Decode,
    Encode,
    Packer,
    Unpacker,
    damage_as_error,
    expect,
    expect_time,
    formed,
)

if TYPE_CHECKING:
    from cunning.navigation.senses import Senses

_FORMAT = 1
NUMBER = int | float


class SavedSenses(NamedTuple):
    sees: bool
    heard: bool
    position: Point | None
    age: float
    seen: list[Hashable]
    target: Any


class SavedSighting(NamedTuple):
    thing: Any
    position: Point
    time: float
    is_heard: bool
    witnesses: list[int]


class Things:
    """Numbers the things in a save, so that `encode` and `decode` are asked once for each."""

    def __init__(self, encode: Encode | None) -> None:
        self.packed: list[Any] = []
        self._packer = Packer(encode)
        self._numbers: dict[Hashable, int] = {}

    def number(self, thing: Any) -> int | None:
        if thing is None:
            return None
        if (key := key_of(thing)) not in self._numbers:
            self._numbers[key] = len(self.packed)
            self.packed.append(self._packer.pack_thing(thing, "a sensed thing"))
        return self._numbers[key]


def read_things(saved: Mapping[str, Any], decode: Decode | None) -> dict[int | None, Any]:
    things = expect(Unpacker(decode).unpack(saved["things"]), list, "the things")
    return {None: None, **dict(enumerate(things))}


@contextlib.contextmanager
def reading(saved: Any, key: str, version: int, writer: str) -> Iterator[None]:
    found = saved.get(key) if isinstance(saved, Mapping) else None
    if type(found) is int and found > version:
        raise SaveError(f"these senses were saved in format {found}, by a newer release of cunning")
    if found != version:
        raise SaveError(f"this is not what {writer} gives: {saved!r:.200}")
    with damage_as_error():
        yield


def write_senses(senses: Senses, encode: Encode | None) -> dict[str, Any]:
    if encode is None:
        return {"cunning_senses": _FORMAT, **write_state(senses, None)}
    things, sightings = Things(encode), senses._sightings
    return {
        "cunning_senses": _FORMAT,
        **write_state(senses, things),
        "now": sightings.clock.now,
        "sightings": write_sightings(sightings, things),
        "things": things.packed,
    }


def read_senses(saved: Any, decode: Decode | None) -> tuple[SavedSenses, float, list[SavedSighting]]:
    with reading(saved, "cunning_senses", _FORMAT, "Senses.save"):
        if "things" not in saved:
            return read_state(saved, {None: None}, "Senses.save"), 0.0, []
        things, now = read_things(saved, decode), expect_time(saved["now"], "the clock")
        return read_state(saved, things, "Senses.save"), now, read_sightings(saved["sightings"], things, now)


def write_state(senses: Senses, things: Things | None) -> dict[str, Any]:
    state: dict[str, Any] = {
        "sees": senses._sees,
        "heard": senses._heard,
        "position": None if senses._position is None else list(senses._position),
        "age": None if senses._age == inf else senses._age,
    }
    if things is not None:
        state["seen"] = [things.number(sighting.thing) for sighting in senses._seen.values()]
        state["target"] = things.number(senses._target)
    return state


def read_state(saved: Any, things: Mapping[int | None, Any], writer: str) -> SavedSenses:
    match saved:
        case {
            "sees": bool(sees),
            "heard": bool(heard),
            "position": None | [_, *_] as position,
            "age": None | int() | float() as age,
        } if (age or 0) >= 0 and all(isinstance(value, NUMBER) for value in position or ()):
            seen = [things[number] for number in formed(saved.get("seen", []), [int], "what is seen")]
            return SavedSenses(
                sees,
                heard,
                None if position is None else tuple(map(float, position)),
                inf if age is None else age,
                [key_of(thing) for thing in seen if thing is not None],
                things[saved.get("target")],
            )
    raise SaveError(f"this is not what {writer} gives: {saved!r:.200}")


def write_sightings(sightings: Sightings, things: Things) -> list[Any]:
    return [
        [things.number(each.thing), list(each.position), each.time, each.is_heard, sorted(each.witnesses)]
        for each in sightings.remembered.values()
    ]


def read_sightings(saved: Any, things: Mapping[int | None, Any], now: float) -> list[SavedSighting]:
    """A thing that `decode` gave `None` for has left the game, and is forgotten."""
    rows = formed(saved, [(int | None, [NUMBER], NUMBER, bool, [int])], "a sighting")
    if any(not time <= now or not position for _, position, time, *_ in rows):
        raise SaveError("this save is damaged: a sighting has no position, or lies in the future")
    return [
        SavedSighting(things[number], tuple(map(float, position)), *rest)
        for number, position, *rest in rows
        if number is None or things[number] is not None
    ]


def restore_sightings(sightings: Sightings, saved: list[SavedSighting]) -> None:
    sightings.restored_at = sightings.clock.now
    for thing, position, time, is_heard, witnesses in saved:
        sighting = sightings.remember(thing, key_of(thing))
        sighting.thing, sighting.position = thing, position
        sighting.time, sighting.is_heard, sighting.witnesses = time, is_heard, set(witnesses)
