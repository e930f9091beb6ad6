"""Ticks many brains, and holds what they share."""

import math
import time
import weakref
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Any

from ...expressions import did_you_mean
from ...expressions.access import own_position
from ...expressions.contacts import locatable, thing_behind
from ...expressions.identity import is_same, key_of
from ..brain.brain import Brain, OnChange, OnError
from ..core import trace
from ..core.archetype import Archetype, by_name
from ..core.rng import checked_seed, derive_seed
from ..core.state import HOLD_ALL
from ..core.ticking import checked_dt, milliseconds_warning, raise_together
from ..core.tokens import Tokens
from ..saves.values import Decode, Encode
from .members import AT_ONCE, Frame, GroupBlackboard, Member, MemberIndex, checked_rate, serve, type_name
from .nearby import Nearby
from .saving import read_director, write_director

_BRAIN_OPTIONS = ("seed", "blackboard", "offset", "world", "navigator", "on_change", "on_error")


class Director:
    """Ticks many brains, and holds what they share: tokens, group blackboards, a world and a navigator.

    `tokens` gives the capacity of each token that more than one brain may hold. `budget` is in milliseconds
    a frame, read from `clock`; it is the one thing that makes a run differ from machine to machine.
    """

    def __init__(
        self,
        seed: int | None = None,
        tokens: Mapping[Any, int] | None = None,
        *,
        world: Any = None,
        navigator: Any = None,
        budget: float | None = None,
        clock: Callable[[], float] = time.perf_counter,
        on_change: OnChange | None = None,
        on_error: OnError | None = None,
    ) -> None:
        for token, capacity in (tokens or {}).items():
            if not isinstance(capacity, int) or capacity < 0:
                raise ValueError(
                    f"the capacity of the token {token!r} is a whole number, 0 or more, not {capacity!r}"
                )
        if budget is not None and not (isinstance(budget, int | float) and budget >= 0):
            raise ValueError(f"a budget is a number of milliseconds, 0 or more, not {budget!r}")
        self.seed = checked_seed(seed)
        self.world = world
        self.navigator = navigator
        self.budget = budget
        self.now = 0.0
        self._clock = clock
        self._on_change = on_change
        self._on_error = on_error
        self._tokens = Tokens(tokens or {})
        self._members: dict[Brain, Member] = {}
        """In the order that they are served."""
        self._queue: list[Member] | None = None
        """The same as a list, until they change."""
        self._by_address = MemberIndex()
        self._by_agent = MemberIndex()
        self._by_group = MemberIndex()
        self._agent_types: set[str] = set()
        """Of every agent so far. Keeping the removed agents themselves would keep them alive."""
        self._nearby: Nearby | None = None
        """Set during a tick."""
        self._blackboards: dict[Hashable, GroupBlackboard] = {}
        self._editions: weakref.WeakKeyDictionary[Archetype, Archetype | None] = weakref.WeakKeyDictionary()
        """Every archetype seen here, and what replaced it, if anything has."""
        self._frame = 0
        self._spawned = 0
        self._turns_given: dict[str, int] = {}
        """Counts members by rate and by archetype, so that each kind is spread over the frames for itself."""
        self._is_ticking = False
        self._frame_jobs: list[tuple[int, Callable[[], None]]] = []
        self._has_warned = False
        self._listeners: tuple[Callable[[Director, Brain, bool], None], ...] = ()
        """Told of each brain that joins or leaves."""
        self._hooks: tuple[Callable[[], None], ...] = ()

    @property
    def brains(self) -> tuple[Brain, ...]:
        """The brains, in the order they were spawned."""
        return tuple(member.brain for member in self._in_spawn_order())

    def spawn(
        self,
        archetype: Archetype,
        agent: Any = None,
        name: str | None = None,
        *,
        group: Hashable = None,
        every: int = 1,
        **options: Any,
    ) -> Brain:
        """Add a brain that is ticked once in `every` frames, from the next on. `options` go to `Brain`."""
        number, every = self._spawned, checked_rate(every)
        hash(group)
        for option in options.keys() - _BRAIN_OPTIONS:
            hint = did_you_mean(option, ["group", "every", *_BRAIN_OPTIONS])
            raise TypeError(f'spawn has no argument "{option}"{hint}')
        archetype = self._latest(archetype) if isinstance(archetype, Archetype) else archetype
        # With the frame in it, a slow layer falls on the same frames whenever its brain was spawned.
        offset = (self._frame + self._next_turn(f"{getattr(archetype, 'name', '')} every {every}")) // every
        defaults = {"seed": derive_seed(self.seed, number), "offset": offset, **self._shared_options()}
        brain = Brain(archetype, agent, name, **defaults | options)
        brain.name = f"{archetype.name} {number + 1}" if name is None else name
        self._spawned += 1
        frame = Frame(self._frame, self.now)
        member = Member(self, brain, number, group, every, frame, self._next_turn(f"every {every}"))
        member.schedule(self._frame)
        self._admit(member)
        for listener in self._listeners:
            listener(self, brain, True)
        return brain

    def remove(self, brain: Brain) -> None:
        """Stop a brain, which frees its tokens, and forget it. Removing it again does nothing."""
        if not isinstance(brain, Brain):
            raise TypeError(f"remove takes a Brain, not {type(brain).__name__}; brain_of(agent) finds one")
        member = self._members.get(brain)
        if member is None:
            return

        state = brain._state

        def leave() -> None:
            state.stop("removed")
            # A restart that was asked for meanwhile would leave it running with no director.
            tick = state.open_tick()
            tick.controls = tuple(control for control in tick.controls if control.is_a_stop)
            self._by_address.discard(member.address, member)
            self._by_agent.discard(member.key, member)
            self._by_group.discard(member.group, member)
            state.member = self._queue = None
            if self._members.pop(brain, None) is not None:
                for listener in self._listeners:
                    listener(self, brain, False)

        member.due_in = math.inf
        state.control(leave, hold=HOLD_ALL, is_a_stop=True)

    def tick(self, dt: float) -> None:
        """Tick the brains that are due, each with all the time since its last tick.

        One brain's exception does not cost the others their tick: it is raised at the end.
        """
        dt = checked_dt(dt)
        if self._is_ticking:
            raise RuntimeError("the director is in the middle of a tick, and cannot tick inside it")
        if not self._has_warned and (warning := milliseconds_warning(dt)):
            self._has_warned = True
            trace.logger.warning("director: %s", warning)
        errors: list[Exception] = []
        for hook in self._hooks:
            _collect(errors, hook)
        queue = self._queue = self._queue or list(self._members.values())
        nearby = self._nearby = Nearby(self._members.values(), self._position_of, errors)
        try:
            self._is_ticking = True
            self._frame += 1
            self.now += dt
            frame = Frame(self._frame, self.now, dt)
            if self.budget is None:
                serve(queue, frame, nearby, errors)
            else:
                self._serve_within_budget(queue, self.budget, frame, nearby, errors)
            nearby.finish()
        except BaseException:
            _expect_missed_frames(queue)
            raise
        finally:
            self._is_ticking, self._nearby = False, None
            if self._frame_jobs:
                self._frame_jobs.sort(key=lambda job: job[0])
            while self._frame_jobs:
                _collect(errors, self._frame_jobs.pop(0)[1])
        raise_together(errors, "the director")

    def _serve_within_budget(
        self, queue: list[Member], budget: float, frame: Frame, nearby: Nearby, errors: list[Exception]
    ) -> None:
        members = self._members
        deadline = self._clock() + budget / 1000
        _expect_missed_frames(queue)
        for position, member in enumerate(queue):
            if member.due_in > frame.number:
                continue
            serve((member,), frame, nearby, errors)
            if position + 1 < len(queue) and self._clock() >= deadline:
                # Those served go to the back, so that the next frame begins with those who waited.
                self._queue = None
                for served in queue[: position + 1]:
                    if served.brain in members:
                        members[served.brain] = members.pop(served.brain)
                return

    def set_rate(self, brain: Brain, every: int) -> None:
        """Tick a brain once in `every` frames. It still gets all the time that passes."""
        member = self._member(brain)
        if member.every != checked_rate(every):
            member.every, member.phase = every, self._next_turn(f"every {every}")
            if member.due_in != AT_ONCE:
                member.schedule(member.ticked.number)
            brain._state.end_rest()

    def set_group(self, brain: Brain, group: Hashable) -> None:
        """Move a brain to another group, or with `None` out of any."""
        member = self._member(brain)
        hash(group)
        self._by_group.discard(member.group, member)
        self._by_group.add(group, member)
        member.group = group

    def blackboard(self, group: Hashable = None) -> dict[str, Any]:
        """Return a group's blackboard. Brains in no group share one too. An unset key reads as `None`."""
        if group not in self._blackboards:
            self._blackboards[group] = GroupBlackboard()
        return self._blackboards[group]

    def brain_of(self, agent: object) -> Brain | None:
        """Return the brain that was spawned for an agent."""
        agent = thing_behind(agent)
        # The very object comes first, since its value or its `id` may have changed.
        members = self._by_address[id(agent)] or self._by_agent[key_of(agent)]
        return next((m.brain for m in reversed(members) if is_same(m.brain.agent, agent)), None)

    def holders(self, token: object) -> tuple[Brain, ...]:
        """Return the brains that hold a token, in the order they got it."""
        seats = sorted(self._tokens.holders(key_of(token)), key=lambda seat: seat.claim.ticket)
        return tuple(seat.brain.owner for seat in seats)

    def broadcast(
        self,
        name: str,
        data: Any = None,
        sender: Any = None,
        *,
        group: Hashable = None,
        around: Any = None,
        radius: float | None = None,
        **fields: Any,
    ) -> int:
        """Send a message to all, to a `group`, or to those within `radius` of `around` (default: the sender).

        `fields` are the other arguments of `Brain.send`. Return the number of brains it went to.
        """
        center = locatable(sender if around is None else around)
        return self._broadcast(name, {"data": data, "sender": sender, **fields}, group, center, radius)

    def reload(self, archetype: Archetype, *, replacing: Archetype | None = None) -> None:
        """Move every brain of the archetype of the same name, or of `replacing`, to this new edition.

        From then on, `spawn` takes the new edition when it is given an old one.
        """
        if not isinstance(archetype, Archetype):
            raise TypeError(f"reload takes an Archetype, as load() returns, not {archetype!r}")
        newest = self._earlier_editions(archetype) if replacing is None else [self._latest(replacing)]
        old = {*newest, *(seen for seen in self._editions if self._latest(seen) in newest)}
        self._editions.update({**dict.fromkeys(old, archetype), archetype: None})
        self._tokens.replaced = old - {archetype}
        errors: list[Exception] = []
        for brain in self.brains:
            if brain.archetype in old and brain.archetype is not archetype:
                _collect(errors, lambda brain=brain: brain.reload(archetype))  # type: ignore[misc]
        raise_together(errors, "the director")

    def _earlier_editions(self, archetype: Archetype) -> list[Archetype]:
        """Go by the name and, where different archetypes share that, by the file too."""
        namesakes = [latest for latest in map(self._latest, self._editions) if latest.name == archetype.name]
        in_use = {brain.archetype for brain in self._members}.intersection(namesakes) - {archetype}
        if len(by_name(in_use).get(archetype.name, ())) < 2:
            return namesakes
        file = archetype._blueprint.file
        if file is None or not any(each._blueprint.file == file for each in namesakes):
            raise ValueError(
                f'two different archetypes are named "{archetype.name}"; say which with replacing='
            )
        return [each for each in namesakes if each._blueprint.file == file]

    def save(self, *, encode: Encode | None = None, exact: bool = True) -> dict[str, Any]:
        """Return every brain, token and group blackboard as JSON data. Agents go through `encode` too."""
        return write_director(self, encode, exact=exact)

    @classmethod
    def restore(
        cls,
        archetypes: Archetype | Iterable[Archetype] | Mapping[str, Archetype],
        saved: Mapping[str, Any],
        *,
        decode: Decode | None = None,
        **options: Any,
    ) -> "Director":
        """Return a director that continues as the saved one would. `options` are those of `Director`."""
        director = cls(**options)
        read_director(director, archetypes, saved, decode)
        return director

    def _shared_options(self) -> dict[str, Any]:
        return {
            "world": self.world,
            "navigator": self.navigator,
            "on_change": self._on_change,
            "on_error": self._on_error,
        }

    def _admit(self, member: Member) -> None:
        brain = member.brain
        brain._state.member = member
        self._members[brain], self._queue = member, None
        self._editions.setdefault(brain.archetype, None)
        self._by_group.add(member.group, member)
        if brain.agent is not None:
            member.address, member.key = id(brain.agent), key_of(brain.agent)
            self._by_address.add(member.address, member)
            self._by_agent.add(member.key, member)
            self._agent_types.add(type_name(brain.agent))
        if self._nearby is not None and self._nearby.indexes:
            self._nearby.refresh(member)

    def _next_turn(self, kind: str) -> int:
        turn = self._turns_given.get(kind, self._spawned)
        self._turns_given[kind] = turn + 1
        return turn

    def _latest(self, archetype: Archetype) -> Archetype:
        return self._editions.get(archetype) or archetype

    def _member(self, brain: Brain) -> Member:
        if brain not in self._members:
            raise ValueError(f"{brain!r} is not one of this director's brains")
        return self._members[brain]

    def _in_spawn_order(self) -> list[Member]:
        return sorted(
            (m for m in self._members.values() if not m.is_leaving), key=lambda member: member.number
        )

    def _broadcast(
        self,
        name: str,
        fields: dict[str, Any],
        group: Hashable,
        center: Any,
        radius: float | None,
        but: Member | None = None,
    ) -> int:
        members: Collection[Member] = (
            self._members.values() if group is None else self._by_group[key_of(group)]
        )
        if radius is None:
            return _send(name, fields, [member for member in members if member is not but])
        if center is None:
            raise ValueError("a broadcast within a radius needs a center: pass around= or sender=")
        # A copy, since the game may move its vector in place before a latecomer is measured from it.
        here = tuple(self._position_of(center))

        def in_range(candidates: Iterable[Member]) -> list[Member]:
            return [
                member
                for member in candidates
                if member is not but
                and member.brain.agent is not None
                and member.brain in self._members
                and (group is None or is_same(member.group, group))
                and math.dist(self._position_of(member.brain.agent), here) <= radius
            ]

        if self._nearby is None or (near := self._nearby.candidates(members, here, radius)) is None:
            return _send(name, fields, in_range(members))
        audience = in_range(near)
        self._nearby.note_broadcast(
            here, radius, audience, lambda late: _send(name, fields, in_range([late]))
        )
        return _send(name, fields, audience)

    def _agents_near(self, agent: Any, radius: float) -> list[Any]:
        if agent is None:
            raise ValueError("nearby is measured from the brain's agent, and this brain has none")
        position_of, members = self._position_of, self._members
        here, own = position_of(agent), self._by_agent[key_of(agent)]
        near = self._nearby.candidates(members.values(), here, radius) if self._nearby else None
        found = [
            (gap, member.number, other)
            for member in (members.values() if near is None else near)
            if (other := member.brain.agent) is not None
            and other is not agent
            and member.due_in != math.inf
            and (gap := math.dist(position_of(other), here)) <= radius
            and member not in own
        ]
        found.sort()
        # An agent may have several brains.
        return list({id(other): other for _, _, other in found}.values())

    def _position_of(self, thing: Any) -> Any:
        return own_position(thing) if self.navigator is None else self.navigator.position_of(thing)


def _expect_missed_frames(members: list[Member]) -> None:
    """Have those that rest served in the ordinary way, which gives them all the time that they missed."""
    for member in members:
        member.skips_until = 0.0


def _send(name: str, fields: dict[str, Any], audience: list[Member]) -> int:
    for member in audience:
        member.brain.send(name, **fields)
    return len(audience)


def _collect(errors: list[Exception], job: Callable[[], object]) -> None:
    try:
        job()
    except Exception as error:
        errors.append(error)
