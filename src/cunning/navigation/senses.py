"""Sight, hearing and a memory that fades."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import cos, dist, hypot, inf, radians
from operator import mul, sub
from typing import Any, NamedTuple

from cunning.expressions.contacts import Clock, Contact, Sighting, locatable, thing_behind
from cunning.expressions.identity import key_of
from cunning.navigation.navigator import Navigator, Point
from cunning.navigation.saved_senses import SavedSenses, read_senses, restore_sightings, write_senses
from cunning.navigation.sightings import Sightings
from cunning.rules.timers import TOLERANCE
from cunning.runtime import Context
from cunning.runtime.tooling import Decode, Encode, with_senses_of

_INPUTS = (
    "sees_target",
    "seen_target",
    "heard_noise",
    "awareness",
    "last_known_position",
    "time_since_sensed",
    "contacts",
)


class Enrollment(NamedTuple):
    """What a `Perception` adds to the senses that it updates."""

    team: Hashable
    notices: Callable[[Any, Any], bool]
    get_facing: Callable[[Any], Any]


class Senses:
    """What one agent perceives and remembers.

    It sees as far as `sight` within a `cone` of degrees, hears a noise of loudness 1 as far as `hearing`,
    and forgets after `memory` seconds. The game may change these attributes at any time.
    """

    def __init__(
        self,
        navigator: Navigator,
        agent: Any,
        *,
        sight: float = 10.0,
        cone: float = 360.0,
        hearing: float = 10.0,
        memory: float = 5.0,
    ) -> None:
        for name, value in (("sight", sight), ("cone", cone), ("hearing", hearing), ("memory", memory)):
            if not value >= 0:
                raise ValueError(f"{name} must be 0 or more, not {value!r}")
        self.sight = sight
        self.cone = cone
        self.hearing = hearing
        self.memory = memory
        self._navigator = navigator
        self._agent = agent
        self._enrollment: Enrollment | None = None
        self._number = 0
        """Tells it from its teammates."""
        self._sightings = Sightings(Clock())
        self._seen: dict[Hashable, Sighting] = {}
        """Always changed in place, since its contacts read it."""
        self._contacts: dict[Hashable, Contact] = {}
        self._facing: Point | None = None
        """At its last look, for drawing."""
        self._target: Any = None
        self._sees = False
        self._heard = False
        self._position: Point | None = None
        self._age = inf

    @staticmethod
    def inputs(
        senses_of: Callable[[Any], "Senses"] = lambda agent: agent.senses,
    ) -> dict[str, Callable[[Context], Any]]:
        """The `functions` that give an asset its sense inputs. `senses_of(agent)` finds an agent's senses."""

        def reader(name: str) -> Callable[[Context], Any]:
            return with_senses_of(lambda ctx: getattr(senses_of(ctx.agent), name), senses_of)

        return {name: reader(name) for name in _INPUTS}

    @property
    def sees_target(self) -> bool:
        """Whether a target was visible at the last look."""
        return self._sees

    @property
    def seen_target(self) -> Any:
        """The visible target that it watches, or `None`."""
        return self._target

    @property
    def heard_noise(self) -> bool:
        """Whether the freshest thing it remembers is a noise."""
        report = self._enrollment and self._fresher_report()
        return report.is_heard if report else self._heard

    @property
    def awareness(self) -> float:
        """1 when it senses something, falling to 0 as it forgets."""
        if not self._age and self._position is not None:
            return 1.0
        report = self._enrollment and self._fresher_report()
        if not report and self._position is None:
            return 0.0
        age = report.age if report else self._age
        return 1 - age / self.memory if age < self.memory else float(age == 0)

    @property
    def last_known_position(self) -> Point | None:
        """Where it last sensed something, until it forgets."""
        report = self._enrollment and self._fresher_report()
        return report.position if report else self._position

    @property
    def time_since_sensed(self) -> float:
        """Seconds since it last sensed something; infinite if it never has."""
        report = self._enrollment and self._fresher_report()
        return report.age if report else self._age

    @property
    def contacts(self) -> list[Contact]:
        """A record for each thing that it sees or remembers, in the order that they were first sensed."""
        self._contacts = {
            key: self._contact(sighting)
            for key, sighting in self._sightings.remembered.items()
            if key is not None and self._knows(sighting)
        }
        return list(self._contacts.values())

    def update(
        self, dt: float, targets: Iterable[Any] = (), *, facing: Sequence[float] | None = None
    ) -> None:
        """Let memory fade by `dt` seconds, look at `targets`, and watch the nearest that is visible."""
        if self._enrollment:
            raise RuntimeError("these senses belong to a Perception; call its update(dt) instead")
        dt, position_of = checked_seconds(dt), self._navigator.position_of
        eye, visible = position_of(self._agent), []
        for target in targets:
            position = position_of(target)
            if target is not self._agent and self._in_view(eye, target, position, facing, self.sight):
                key = None if _is_point(target, position) else key_of(target)
                visible.append((target, key, tuple(map(float, position))))
        sightings = self._sightings
        sightings.clock.now += dt
        if visible or self._sees:
            self._see(eye, visible)
        self._fade(dt)
        if len(sightings.remembered) > len(self._seen):
            sightings.fade(self.memory)

    def can_see(self, thing: Any, *, facing: Sequence[float] | None = None) -> bool:
        """Whether a thing or point is in range, in the cone and in plain sight. Nothing is remembered."""
        if facing is None and self._enrollment and self.cone < 360:
            facing = self._enrollment.get_facing(self._agent)
        position_of, thing = self._navigator.position_of, locatable(thing)
        return self._in_view(position_of(self._agent), thing, position_of(thing), facing, self.sight)

    def hear(self, source: Any, loudness: float = 1.0) -> bool:
        """Offer a noise at a thing or point, and tell whether it is heard. Loudness multiplies the range."""
        position = self._navigator.position_of(locatable(source))
        if not self._in_earshot(position, loudness):
            return False
        source, enrollment = thing_behind(source), self._enrollment
        if enrollment:
            is_known = enrollment.notices(self._agent, source)
        else:
            is_known = source is not self._agent and not _is_point(source, position)
        self._hear(source if is_known else None, position)
        return True

    def save(self, *, encode: Encode | None = None) -> dict[str, Any]:
        """Its memory, as plain JSON data. With `encode`, which names the things, its contacts too."""
        return write_senses(self, encode)

    def restore(self, saved: Mapping[str, Any], *, decode: Decode | None = None) -> None:
        """Take back what `save` gave. Damaged data is a `SaveError` and changes nothing."""
        state, now, sightings = read_senses(saved, decode)
        # A Perception's clock and sightings are not this agent's alone.
        if not self._enrollment:
            self._sightings.clear(now)
            self._sightings.clock.now = now
            restore_sightings(self._sightings, sightings)
        self._restore(state)

    def _restore(self, state: SavedSenses) -> None:
        self._sees, self._heard, self._position, self._age, seen, self._target = state
        remembered = self._sightings.remembered
        self._seen.clear()
        self._seen.update({key: remembered[key] for key in seen if key in remembered})
        if self._enrollment and not self._seen:
            self._sees, self._target = False, None

    def _in_view(
        self, eye: Point, thing: Any, position: Point, facing: Sequence[float] | None, reach: float
    ) -> bool:
        if facing is None:
            if self.cone < 360:
                raise ValueError(
                    f"a cone of {self.cone} degrees needs facing=, the direction the agent looks in"
                )
        elif type(facing) is not tuple and isinstance(facing, int | float):
            raise TypeError("facing is a direction such as (cos(angle), sin(angle)), not an angle")
        gap = dist(eye, position)
        if reach <= 0 or not gap <= reach:
            return False
        if facing is not None and self.cone < 360:
            if len(facing) != len(eye):
                raise ValueError(f"facing needs {len(eye)} coordinates, as positions have, not {facing!r}")
            ahead = sum(map(mul, facing, map(sub, position, eye)))
            if ahead < gap * hypot(*facing) * (cos(radians(self.cone / 2)) - 1e-9):
                return False
        line_of_sight = getattr(self._navigator, "line_of_sight", None)
        return line_of_sight is None or bool(line_of_sight(self._agent, thing))

    def _see(self, eye: Point, visible: list[tuple[Any, Hashable, Point]], switch_at: float = 1.0) -> None:
        """Take in what a look found. A point has no key, and gets no contact.

        The watched target counts as `switch_at` times as far as it is.
        """
        seen, watched, nearest = self._seen, self._target, inf
        seen.clear()
        self._sees, self._target = bool(visible), None
        for thing, key, position in visible:
            if key is not None:
                seen[key] = self._sightings.note(thing, key, position, self._number, is_heard=False)
            gap = dist(eye, position) * (switch_at if thing is watched else 1.0)
            if gap < nearest:
                nearest, self._target, self._position = gap, thing, position

    def _fade(self, dt: float) -> None:
        if self._sees:
            self._age, self._heard = 0.0, False
        else:
            self._age += dt
            if self._age >= self.memory - TOLERANCE:
                self._position, self._heard = None, False

    def _lose(self, key: Hashable) -> None:
        """Stop seeing a thing that has left the game."""
        self._contacts.pop(key, None)
        if (lost := self._seen.pop(key, None)) is not None and lost.thing is self._target:
            others = [(each.thing, each.key, each.position) for each in self._seen.values()]
            self._see(lost.position, others)

    def _in_earshot(self, position: Point, loudness: float) -> bool:
        reach = self.hearing * loudness
        return reach > 0 and dist(self._navigator.position_of(self._agent), position) <= reach

    def _hear(self, thing: Any, position: Point) -> None:
        position = tuple(map(float, position))
        if thing is not None or self._enrollment:
            self._sightings.note(thing, key_of(thing), position, self._number, is_heard=True)
        if not self._sees:
            self._position, self._age, self._heard = position, 0.0, True

    def _knows(self, sighting: Sighting) -> bool:
        """A team remembers as long as its best member, and holds things that only some of them notice."""
        if (age := sighting.age) and age >= self.memory - TOLERANCE:
            return False
        if self._enrollment is None or sighting.key is None or self._number in sighting.witnesses:
            return True
        return self._enrollment.notices(self._agent, sighting.thing)

    def _fresher_report(self) -> Sighting | None:
        """What its team knows that is newer than anything it has sensed itself."""
        if self._enrollment and self._enrollment.team is not None:
            newer_than = min(self._age - TOLERANCE, self.memory)
            for sighting in self._sightings.freshest_first() if newer_than >= 0 else ():
                if sighting.age > newer_than:
                    break
                if self._knows(sighting):
                    return sighting
        return None

    def _contact(self, sighting: Sighting) -> Contact:
        contact = self._contacts.get(sighting.key)
        if contact is None or contact._sighting is not sighting:
            contact = Contact(self._agent, sighting, self._seen)
            sighting.has_contacts = True
        return contact

    def _adopt(self, copy: Contact) -> Contact:
        """Return the contact that a brain's save has a copy of."""
        sighting = self._sightings.adopt(copy._sighting)
        contact = self._contacts[sighting.key] = self._contact(sighting)
        return contact


def checked_seconds(dt: float) -> float:
    if not 0 <= dt < inf:
        raise ValueError(f"dt must be a finite number that is not negative, not {dt!r}")
    return float(dt)


def _is_point(thing: Any, position: Point) -> bool:
    if not hasattr(thing, "__getitem__") or isinstance(thing, Mapping):
        return False
    try:
        return len(thing) == len(position) and all(thing[i] == at for i, at in enumerate(position))
    except (LookupError, TypeError):
        return False
