"""The senses of many agents, who are each other's targets."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from math import dist, inf
from operator import attrgetter
from typing import Any

from cunning.expressions.contacts import Clock, locatable, thing_behind
from cunning.expressions.identity import key_of
from cunning.navigation.navigator import Navigator, Point
from cunning.navigation.saved_perception import read_perception, write_perception
from cunning.navigation.saved_senses import restore_sightings
from cunning.navigation.senses import Enrollment, Senses, checked_seconds
from cunning.navigation.sightings import Sightings
from cunning.runtime.tooling import (
    MOST_SCANS,
    Decode,
    Encode,
    SpatialIndex,
    cell_size_for,
    checked_rate,
    coordinates,
    raise_together,
)

_LOST_AT = 1.1
"""A thing stays in sight out to this many times the range at which it is first seen."""
_SWITCH_AT = 0.75
"""Another target takes over from the watched one at this share of its distance."""
_NOISE_SLACK = 1.25
"""A noise searches this much farther than it carries, for listeners who have moved since they were read."""
_BY_NUMBER = attrgetter("number")


@dataclass(slots=True, eq=False)
class Target:
    thing: Any
    key: Hashable
    number: int
    team: Hashable = None
    senses: Senses | None = None
    position: Point = ()


def _own_facing(agent: Any) -> Any:
    try:
        return agent["facing"] if isinstance(agent, Mapping) else agent.facing
    except (AttributeError, KeyError) as error:
        error.add_note("an agent with a cone needs a `facing`, or pass get_facing= to the Perception")
        raise


class Perception:
    """Updates the `Senses` of many agents. Call `update(dt)` once a frame, before the brains tick.

    `notices(agent, thing)` tells whether an agent cares about a target; without it, each notices all who are
    not on its team. `get_facing(agent)` gives the direction that it looks in. Each agent looks once in
    `every` frames.
    """

    def __init__(
        self,
        navigator: Navigator,
        *,
        notices: Callable[[Any, Any], object] | None = None,
        get_facing: Callable[[Any], Any] = _own_facing,
        every: int = 1,
    ) -> None:
        self._navigator = navigator
        self._notices = notices
        self._get_facing = get_facing
        self._every = checked_rate(every)
        self._clock = Clock()
        self._frame = 0
        self._added = 0
        self._targets: dict[Hashable, Target] = {}
        self._by_address: dict[int, Target] = {}
        """A thing's value or its `id` may change after it is added."""
        self._members: dict[Target, Senses] = {}
        self._teams: dict[Hashable, Sightings] = {}
        self._cell_size = 1.0
        self._index: SpatialIndex[Target] = SpatialIndex(self._cell_size)
        self._noises = 0
        """Since the last update."""
        self._best_hearing = 0.0

    def add(
        self,
        agent: Any,
        *,
        sight: float = 10.0,
        cone: float = 360.0,
        hearing: float = 10.0,
        memory: float = 5.0,
        team: Hashable = None,
    ) -> Senses:
        """Give an agent `Senses`, and make it a target. Those with the same `team` share what they know."""
        senses = Senses(self._navigator, agent, sight=sight, cone=cone, hearing=hearing, memory=memory)
        hash(team)
        if (known := self._find(agent)) is not None and known.senses is not None:
            raise ValueError(f"{agent!r:.60} has senses here already; senses_of(agent) gives them")
        self.add_target(agent)
        self._enroll(known or self._targets[key_of(agent)], senses, team)
        return senses

    def add_target(self, thing: Any) -> None:
        """Let a thing be sensed, such as the player. Adding it again does nothing."""
        if thing is None:
            raise ValueError("None cannot be sensed")
        if self._find(thing) is None:
            self._admit(Target(thing, key_of(thing), self._added))
            self._added += 1

    def remove(self, thing: Any) -> None:
        """Take out an agent or a target, which everyone forgets. Removing it again does nothing."""
        if (target := self._find(thing)) is None:
            return
        del self._targets[target.key], self._by_address[id(target.thing)]
        self._index.remove(target)
        if (own := self._members.pop(target, None)) is not None:
            own._see((), [])
            own._contacts, own._enrollment, own._sightings = {}, None, Sightings(Clock(self._clock.now))
        if target.team is not None and all(member.team != target.team for member in self._members):
            del self._teams[target.team]
        key = target.key
        for team in self._teams.values():
            team.forget([key])
        for senses in self._members.values():
            if key in senses._seen or key in senses._contacts:
                senses._lose(key)
            if key in senses._sightings.remembered:
                senses._sightings.forget([key])

    def senses_of(self, agent: Any) -> Senses:
        """Return the `Senses` that an agent was given."""
        if (target := self._find(agent)) is None or target.senses is None:
            raise LookupError(f"{agent!r:.60} has no senses here; give it some with add(agent)")
        return target.senses

    def noise(self, source: Any, loudness: float = 1.0) -> list[Any]:
        """Make a noise at a thing or point, and return the agents who hear it.

        A target's noise is heard only by those who notice that target, and gives them a contact.
        """
        if not loudness >= 0:
            raise ValueError(f"loudness must be 0 or more, not {loudness!r}")
        position, maker = self._navigator.position_of(locatable(source)), self._find(source)
        hearers = []
        for listener in self._listeners(position, loudness):
            senses = listener.senses
            if (
                senses
                and senses._in_earshot(position, loudness)
                and (not maker or self._heeds(listener, maker))
            ):
                senses._hear(maker and maker.thing, position)
                hearers.append(listener.thing)
        return hearers

    def update(self, dt: float) -> None:
        """Let every memory fade by `dt` seconds, and have the agents look whose turn it is.

        One agent's exception does not cost the others their look: it is raised at the end.
        """
        dt = checked_seconds(dt)
        errors = self._read_positions()
        self._frame += 1
        self._clock.now += dt
        self._noises = 0
        now, frame, every = self._clock.now, self._frame, self._every
        longest = dict.fromkeys(self._teams, 0.0)
        # Neighbors look one after another, while what they both see is still in the processor's cache.
        for member in sorted(sorted(self._members, key=_BY_NUMBER), key=self._index.cell_of):
            if (senses := self._members.get(member)) is None:
                continue
            if (frame + member.number) % every == 0:
                try:
                    self._look(member, senses)
                except Exception as error:
                    errors.append(error)
                    senses._see((), [])
            else:
                for sighting in senses._seen.values():
                    sighting.time, sighting.is_heard = now, False
            senses._fade(dt)
            if member.team is None:
                senses._sightings.fade(senses.memory)
            elif senses.memory > longest.get(member.team, inf):
                longest[member.team] = senses.memory
        for team, memory in longest.items():
            self._teams[team].fade(memory)
        raise_together(errors, "perception")

    def save(self, *, encode: Encode | None = None) -> dict[str, Any]:
        """Return its agents, targets, settings and memories as JSON data. Things go through `encode`."""
        return write_perception(self, encode)

    def restore(self, saved: Mapping[str, Any], *, decode: Decode | None = None) -> None:
        """Become what `save` gave. An agent that was added already keeps its `Senses` object.

        Damaged data is a `SaveError` and changes nothing.
        """
        state = read_perception(saved, decode)
        kept = {member.key: senses for member, senses in self._members.items()}
        own = {
            member.key: senses._sightings for member, senses in self._members.items() if member.team is None
        }
        for sightings in (*own.values(), *self._teams.values()):
            sightings.clear(state.now)
        for senses in kept.values():
            senses._see((), [])
            senses._enrollment, senses._sightings = None, Sightings(Clock(state.now))
        self._targets, self._by_address, self._members = {}, {}, {}
        self._index = SpatialIndex(self._cell_size)
        self._clock.now, self._frame, self._added = state.now, state.frame, state.added
        for team, remembered in state.teams.items():
            restore_sightings(self._teams.setdefault(team, Sightings(self._clock)), remembered)
        for thing, number, member in state.targets:
            self._admit(target := Target(thing, key_of(thing), number))
            if member is not None:
                senses = kept.get(target.key) or Senses(self._navigator, thing)
                senses._agent, senses._facing = thing, None
                senses.sight, senses.cone, senses.hearing, senses.memory = member.settings
                self._enroll(target, senses, member.team)
                if member.team is None:
                    senses._sightings = own.get(target.key, senses._sightings)
                    restore_sightings(senses._sightings, member.sightings)
                senses._restore(member.state)
        teams = {member.team for member in self._members}
        self._teams = {team: sightings for team, sightings in self._teams.items() if team in teams}
        self._noises = 0

    def _find(self, thing: Any) -> Target | None:
        thing = thing_behind(thing)
        return self._by_address.get(id(thing)) or self._targets.get(key_of(thing))

    def _admit(self, target: Target) -> None:
        self._targets[target.key] = self._by_address[id(target.thing)] = target

    def _enroll(self, target: Target, senses: Senses, team: Hashable) -> None:
        target.senses, target.team, self._members[target] = senses, team, senses
        senses._number = target.number
        senses._enrollment = Enrollment(team, self._is_noticed, self._get_facing)
        senses._sightings = Sightings(self._clock)
        if team is not None:
            senses._sightings = self._teams.setdefault(team, senses._sightings)
        self._noises = min(self._noises, MOST_SCANS)  # so that the next noise indexes it

    def _is_noticed(self, agent: Any, thing: Any) -> bool:
        member, target = self._find(agent), self._find(thing)
        return member is not None and target is not None and self._heeds(member, target)

    def _heeds(self, member: Target, target: Target) -> bool:
        if member is target:
            return False
        if self._notices is None:
            return member.team is None or member.team != target.team
        return bool(self._notices(member.thing, target.thing))

    def _read_positions(self) -> list[Exception]:
        sights = sorted([each.sight for each in self._members.values() if 0 < each.sight < inf] or [10.0])
        if (size := cell_size_for(sights[len(sights) // 2])) != self._cell_size:
            self._cell_size, self._index = size, SpatialIndex(size)
        position_of, place = self._navigator.position_of, self._index.place
        errors = []
        for target in self._targets.values():
            try:
                target.position = position = coordinates(position_of(target.thing))
                place(target, *position)
            except Exception as error:
                errors.append(error)
                target.position = ()
                self._index.remove(target)
        return errors

    def _look(self, member: Target, senses: Senses) -> None:
        eye, sight, seen, facing = member.position, senses.sight, senses._seen, None
        visible = []
        if eye and sight > 0:
            if senses.cone < 360:
                facing = self._get_facing(member.thing)
            reach = sight * _LOST_AT if seen else sight
            near = [each for each in self._index.near(reach, *eye) if dist(eye, each.position) <= reach]
            near.sort(key=_BY_NUMBER)
            for target in near:
                if self._heeds(member, target) and senses._in_view(
                    eye, target.thing, target.position, facing, reach if target.key in seen else sight
                ):
                    visible.append((target.thing, target.key, target.position))
        senses._facing = facing
        senses._see(eye, visible, _SWITCH_AT)

    def _listeners(self, position: Point, loudness: float) -> list[Target]:
        self._noises += 1
        if self._noises <= MOST_SCANS:
            return sorted(self._members, key=_BY_NUMBER)
        if self._noises == MOST_SCANS + 1:
            # A thing that cannot be located is reported by `update`.
            self._read_positions()
            self._best_hearing = max((senses.hearing for senses in self._members.values()), default=0.0)
        reach = self._best_hearing * loudness * _NOISE_SLACK
        return sorted(self._index.near(reach, *coordinates(position)), key=_BY_NUMBER)
