"""Writes a `Perception` as plain data, and reads it back."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from cunning.expressions.identity import key_of
from cunning.navigation.saved_senses import (
    NUMBER,
    SavedSenses,
    SavedSighting,
    Things,
    read_sightings,
    read_state,
    read_things,
    reading,
    write_sightings,
    write_state,
)
from cunning.runtime import SaveError
from cunning.runtime.tooling import Decode, Encode, Packer, Unpacker, expect, expect_time, formed

if TYPE_CHECKING:
    from cunning.navigation.perception import Perception, Target

_FORMAT = 1
_SETTINGS = ("sight", "cone", "hearing", "memory")


class SavedMember(NamedTuple):
    settings: list[float]
    team: Hashable
    state: SavedSenses
    sightings: list[SavedSighting]


class SavedPerception(NamedTuple):
    now: float
    frame: int
    added: int
    teams: dict[Hashable, list[SavedSighting]]
    targets: list[tuple[Any, int, SavedMember | None]]


def write_perception(perception: Perception, encode: Encode | None) -> dict[str, Any]:
    things = Things(encode)
    return {
        "cunning_perception": _FORMAT,
        "now": perception._clock.now,
        "frame": perception._frame,
        "added": perception._added,
        "targets": [_write_target(target, things) for target in perception._targets.values()],
        "teams": [
            [things.number(team), write_sightings(sightings, things)]
            for team, sightings in perception._teams.items()
        ],
        "things": things.packed,
    }


def _write_target(target: Target, things: Things) -> dict[str, Any]:
    record: dict[str, Any] = {"thing": things.number(target.thing), "number": target.number}
    if (senses := target.senses) is not None:
        record["senses"] = {
            **{name: Packer(None).pack(float(getattr(senses, name)), name) for name in _SETTINGS},
            **write_state(senses, things),
            "team": things.number(target.team),
            "sightings": write_sightings(senses._sightings, things) if target.team is None else [],
        }
    return record


def read_perception(saved: Any, decode: Decode | None) -> SavedPerception:
    with reading(saved, "cunning_perception", _FORMAT, "Perception.save"):
        things, now = read_things(saved, decode), expect_time(saved["now"], "the clock")
        frame, added = (expect(saved[key], int, key) for key in ("frame", "added"))
        teams = {
            things[team]: read_sightings(sightings, things, now)
            for team, sightings in formed(saved["teams"], [(int, list)], "a team")
        }
        if None in teams:
            raise SaveError("decode gave nothing for a team")
        targets = [
            (
                things[record["thing"]],
                expect(record["number"], int, "a number"),
                _read_member(record["senses"], things, now) if "senses" in record else None,
            )
            for record in formed(saved["targets"], [dict], "a target")
        ]
        targets = [target for target in targets if target[0] is not None]
        if len({key_of(thing) for thing, _, _ in targets}) < len(targets):
            raise SaveError("two targets in this save decode to the same thing")
        return SavedPerception(now, frame, added, teams, targets)


def _read_member(saved: Mapping[str, Any], things: Mapping[int | None, Any], now: float) -> SavedMember:
    settings = [expect(Unpacker(None).unpack(saved[name]), NUMBER, name) for name in _SETTINGS]
    hash(team := things[saved["team"]])
    state = read_state(saved, things, "Perception.save")
    return SavedMember(settings, team, state, read_sightings(saved["sightings"], things, now))
