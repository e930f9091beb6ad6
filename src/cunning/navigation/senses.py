"""Sight, hearing and a memory that fades."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import cos, dist, hypot, inf, radians
from typing import Any

from cunning.navigation.navigator import Navigator, Point
from cunning.rules.timers import TOLERANCE
from cunning.runtime import Context, SaveError

_INPUTS = (
    "sees_target",
    "seen_target",
    "heard_noise",
    "awareness",
    "last_known_position",
    "time_since_sensed",
)
_FORMAT = 1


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
            return lambda ctx: getattr(senses_of(ctx.agent), name)

        return {name: reader(name) for name in _INPUTS}

    @property
    def sees_target(self) -> bool:
        """Whether a target was visible at the last update."""
        return self._sees

    @property
    def seen_target(self) -> Any:
        """The nearest target visible at the last update, or `None`."""
        return self._target

    @property
    def heard_noise(self) -> bool:
        """Whether the freshest thing it remembers is a noise."""
        return self._heard

    @property
    def awareness(self) -> float:
        """1 when it senses something, falling to 0 as it forgets."""
        if self._position is None:
            return 0.0
        return 1 - self._age / self.memory if self._age < self.memory else float(self._age == 0)

    @property
    def last_known_position(self) -> Point | None:
        """Where it last sensed something, until it forgets."""
        return self._position

    @property
    def time_since_sensed(self) -> float:
        """Seconds since it last sensed something; infinite if it never has."""
        return self._age

    def update(
        self, dt: float, targets: Iterable[Any] = (), *, facing: Sequence[float] | None = None
    ) -> None:
        """Let memory fade by `dt` seconds, then look for the nearest visible one of `targets`."""
        if not 0 <= dt < inf:
            raise ValueError(f"dt must be a finite number that is not negative, not {dt!r}")
        eye, nearest, seen = self._navigator.position_of(self._agent), inf, None
        for target in targets:
            position = self._navigator.position_of(target)
            gap = dist(eye, position)
            if gap < nearest and target is not self._agent and self._in_view(eye, target, position, facing):
                nearest, seen = gap, (target, position)
        self._age += float(dt)
        self._sees, self._target = seen is not None, None
        if seen is not None:
            self._target, self._position = seen[0], _point(seen[1])
            self._age, self._heard = 0.0, False
        elif self._age >= self.memory - TOLERANCE:
            self._position, self._heard = None, False

    def can_see(self, thing: Any, *, facing: Sequence[float] | None = None) -> bool:
        """Whether a thing or point is in range, in the cone and in plain sight. Nothing is remembered."""
        position_of = self._navigator.position_of
        return self._in_view(position_of(self._agent), thing, position_of(thing), facing)

    def hear(self, source: Any, loudness: float = 1.0) -> bool:
        """Offer a noise at a thing or point, and tell whether it is heard. Loudness multiplies the range."""
        position, reach = self._navigator.position_of(source), self.hearing * loudness
        if not (reach > 0 and dist(self._navigator.position_of(self._agent), position) <= reach):
            return False
        if not self._sees:
            self._position, self._age, self._heard = _point(position), 0.0, True
        return True

    def save(self) -> dict[str, Any]:
        """Its memory, as plain JSON data."""
        return {
            "cunning_senses": _FORMAT,
            "sees": self._sees,
            "heard": self._heard,
            "position": None if self._position is None else list(self._position),
            "age": None if self._age == inf else self._age,
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Take back what `save` gave. Damaged data is a `SaveError` and changes nothing."""
        match saved:
            case {
                "cunning_senses": 1,
                "sees": bool(sees),
                "heard": bool(heard),
                "position": None | [_, *_] as position,
                "age": None | int() | float() as age,
            } if (age or 0) >= 0 and all(isinstance(value, int | float) for value in position or ()):
                self._sees, self._heard, self._target = sees, heard, None
                self._position = None if position is None else _point(position)
                self._age = inf if age is None else age
            case {"cunning_senses": int(version)} if version > _FORMAT:
                raise SaveError(f"these senses were saved in format {version}, by a newer release of cunning")
            case _:
                raise SaveError(f"this is not what Senses.save gives: {saved!r}")

    def _in_view(self, eye: Point, thing: Any, position: Point, facing: Sequence[float] | None) -> bool:
        if facing is None and self.cone < 360:
            raise ValueError(f"a cone of {self.cone} degrees needs facing=, the direction the agent looks in")
        if isinstance(facing, int | float):
            raise TypeError("facing is a direction such as (cos(angle), sin(angle)), not an angle")
        gap = dist(eye, position)
        if self.sight <= 0 or not gap <= self.sight:
            return False
        if facing is not None and self.cone < 360:
            ahead = sum(f * (p - e) for f, p, e in zip(facing, position, eye, strict=True))
            if ahead < gap * hypot(*facing) * (cos(radians(self.cone / 2)) - 1e-9):
                return False
        line_of_sight = getattr(self._navigator, "line_of_sight", None)
        return line_of_sight is None or bool(line_of_sight(self._agent, thing))


def _point(position: Iterable[float]) -> Point:
    return tuple(map(float, position))
