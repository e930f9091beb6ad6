"""The discs that agents avoid, and the index that finds those nearby. Lengths here are in tiles."""

from collections.abc import Callable, Hashable
from math import inf
from typing import Any
from weakref import ref

from cunning.expressions.identity import key_of
from cunning.navigation.geometry import Spot
from cunning.navigation.grid import Grid
from cunning.navigation.positions import is_point
from cunning.runtime import Brain
from cunning.runtime.tooling import STOPPED, SpatialIndex

_CELL_SIZE = 3.0
LARGEST_RADIUS = 16
_MEASURE_EVERY = 16  # updates between two readings of a body's radius and priority

Amount = float | Callable[[Any], float]
"""A number, or a function of the agent."""
Rank = tuple[float, float, int]
"""The higher goes first: by priority, then by the least way to go, then by the fewest bodies between."""


class Body:
    """An agent or another thing that takes up room."""

    def __init__(self, number: int, key: Hashable) -> None:
        self.number, self.turn = number, number % _MEASURE_EVERY
        self.key = key
        """`None` once it has been removed."""
        self.thing: Any = None
        """What `add_body` was given. Any other body is held only through its brain."""
        self.brain: ref[Brain] | None = None
        self.is_added = False
        self.is_agent = False
        """Whether the navigator has ever moved it. No one squeezes past any other."""
        self.own_radius: float | None = None
        self.own_priority: float | None = None
        self.radius = self.priority = 0.0
        self.x = self.y = 0.0
        self.seen: object = None
        """The game's position from which `x` and `y` were last worked out."""
        self.filed: Spot = (0.0, 0.0)
        """Where the index has it."""
        self.speed = 0.0
        """0 unless the navigator is walking it, so that it can give way."""
        self.vx = self.vy = 0.0
        """The velocity that others expect of it."""
        self.rank: Rank = (0.0, 0.0, 0)
        self.arrived_at: tuple[float, ...] | None = None
        """The target of its last move, if it succeeded; how near was near enough; and where it then stood."""

    def stand(self) -> None:
        self.speed = self.vx = self.vy = 0.0
        self.seen = None

    def living_brain(self) -> Brain | None:
        """The brain that last moved it, unless that has stopped."""
        brain = None if self.brain is None else self.brain()
        return None if brain is None or is_stopped(brain) else brain


class Bodies:
    """All the bodies of one navigator."""

    def __init__(
        self, grid: Grid, get_position: Callable[[Any], Any], radius: Amount, priority: Amount
    ) -> None:
        self._grid, self._get_position, self._radius, self._priority = grid, get_position, radius, priority
        self.by_key: dict[Hashable, Body] = {}
        self.index: SpatialIndex[Body] = SpatialIndex(_CELL_SIZE)
        self.largest = 0.0
        self.count = 0
        """How many there have ever been."""
        self.turn = 0
        """Tells whose size is read next."""

    def of(self, thing: Any) -> Body | None:
        """A thing's body, if it has one."""
        body = self.by_key.get(key_for(thing))
        if body is not None and not body.is_added and body.living_brain() is None:
            self.remove(body)  # the thing may be another that has come to lie at its address
            return None
        return body

    def radius_of(self, agent: Any) -> float:
        """The radius that an agent walks with."""
        if not (self._radius or self.by_key) or is_point(agent):
            return 0.0
        body = self.of(agent)
        return self._measure(agent, None if body is None else body.own_radius, 0.0)[0]

    def add_thing(self, thing: Any, radius: float | None, priority: float | None) -> None:
        """Give a thing a body that stays until it is removed."""
        radius = None if radius is None else amount_of("radius", radius, thing) / self._grid.tile_size
        priority = None if priority is None else amount_of("priority", priority, thing)
        body = self._enter(thing, self.of(thing), radius, priority)
        body.thing, body.is_added = thing, True

    def add_agent(self, brain: Brain) -> Body | None:
        """The body of an agent that sets off, if it has one or the navigator gives it one."""
        body = self.of(brain.agent) if self.by_key else None
        if body is None and not self._radius:
            return None
        own = (None, None) if body is None else (body.own_radius, body.own_priority)
        body = self._enter(brain.agent, body, *own)
        body.brain, body.is_agent, body.arrived_at = ref(brain), True, None
        return body

    def remove(self, body: Body) -> None:
        self._resize(body, 0.0)
        del self.by_key[body.key]
        self.index.remove(body)
        body.thing = body.key = None

    def clear(self) -> None:
        for body in self.by_key.values():
            body.radius, body.key = 0.0, None
        self.by_key, self.index, self.largest = {}, SpatialIndex(_CELL_SIZE), 0.0

    def file(self, body: Body, x: float, y: float) -> None:
        """Tell the index where a body is."""
        body.filed = x, y
        self.index.place(body, x, y)

    def watch(self) -> list[Exception]:
        """Read where the standing bodies are, and the sizes of a few. One that cannot be read is removed."""
        errors: list[Exception] = []
        self.turn = turn = (self.turn + 1) % _MEASURE_EVERY
        get_position = self._get_position
        if not (callable(self._radius) or callable(self._priority)):
            turn = -1
        for body in [b for b in self.by_key.values() if not b.speed or b.turn == turn]:
            if body.is_added:
                thing = body.thing
            elif (brain := body.living_brain()) is not None:
                thing = brain.agent
            else:
                self.remove(body)
                continue
            try:
                if not body.speed and (position := get_position(thing)) is not body.seen:
                    body.x, body.y = self._grid._spot_of(position, thing)
                    body.seen = position if type(position) is tuple else None  # any other may change in place
                    self.file(body, body.x, body.y)
                if body.turn == turn:
                    radius, body.priority = self._measure(thing, body.own_radius, body.own_priority)
                    self._resize(body, radius)
            except Exception as error:
                error.add_note(
                    f"a {type(thing).__name__} has lost its body; call remove_body before it leaves the game"
                )
                errors.append(error)
                self.remove(body)
        return errors

    def _enter(self, thing: Any, body: Body | None, radius: float | None, priority: float | None) -> Body:
        spot = self._grid._spot_of(self._get_position(thing), thing)
        measures = self._measure(thing, radius, priority)
        if body is None:
            body = Body(self.count, key_for(thing))
            self.count += 1
            self.by_key[body.key] = body
        body.own_radius, body.own_priority, body.priority = radius, priority, measures[1]
        self._resize(body, measures[0])
        if not body.speed:
            body.x, body.y, body.seen = *spot, None
            self.file(body, *spot)
        return body

    def _measure(self, thing: Any, radius: float | None, priority: float | None) -> tuple[float, float]:
        if radius is None:
            radius = amount_of("radius", self._radius, thing) / self._grid.tile_size
        if radius > LARGEST_RADIUS:
            raise ValueError(
                f"the radius of {thing!r} is {radius:g} tiles, and the limit is {LARGEST_RADIUS}; "
                "is the grid's tile_size right?"
            )
        return radius, amount_of("priority", self._priority, thing) if priority is None else priority

    def _resize(self, body: Body, radius: float) -> None:
        old, body.radius = body.radius, radius
        if radius >= self.largest:
            self.largest = radius
        elif old == self.largest and not any(each.radius == old for each in self.by_key.values()):
            self.largest = max(each.radius for each in self.by_key.values())


def amount_of(name: str, amount: Amount, thing: Any = None) -> float:
    """An amount's value for a thing. It must be finite and, unless it is a priority, not negative."""
    value = amount(thing) if callable(amount) else amount
    if not (-inf < value < inf if name == "priority" else 0 <= value < inf):
        rule = "" if name == "priority" else " that is not negative"
        raise ValueError(f"{name} must be a finite number{rule}, not {value!r}")
    return float(value)


def is_stopped(brain: Brain) -> bool:
    """Whether a brain has been stopped, as when its director removes it."""
    return bool(brain._state.mode & STOPPED)


def key_for(thing: Any) -> Hashable:
    """A thing's value if it has one, as an entity's number does; else its `id`, which keeps nothing alive."""
    hashing: object = type(thing).__hash__
    return id(thing) if hashing is None or hashing is object.__hash__ else (key_of(thing),)
