"""A machine's search for a transition to fire, made again."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ....decisions.timing import is_due
from ....decisions.transitions import triggers
from ....model import State
from ....model.chart import ResolvedTransition
from ....model.definition import term_of
from ....rules.locks import held_back_inside, own_lock
from ....rules.transitions import (
    Enabled,
    domain_of,
    is_polled,
    listeners,
    most_firings,
    offer,
    ranked,
    rate_of,
)
from ...frames import Event
from ...outline import Outline
from ..guards import reads_of
from ..moment import Moment
from ..replay import NotRecorded, Replay, ReplayScope, digest, same
from .editions import Difference, Editions, Unknown

_OWN_READS = ("elapsed", "after")
"""These mean something else for each state."""


class Delivery(NamedTuple):
    """A message, and the guards that were tested for it."""

    name: str
    is_raised: bool
    guards: list[Event]


@dataclasses.dataclass(slots=True)
class TransitionSearch:
    """One active leaf, from the start of a tick or its entry, until it is left or the tick ends."""

    node: str
    moment: Moment
    is_settling: bool
    running: Mapping[str, float | None]
    """With the time at which each began, if that is known."""
    outcomes: Mapping[str, bool | None]
    """How each activity that is not running last ended. `None` if that was in this tick."""
    latched: frozenset[tuple[str, str]]
    fired_before: tuple[tuple[str, str], ...]
    messages: list[Delivery] = dataclasses.field(default_factory=list)
    events: list[Event] = dataclasses.field(default_factory=list)
    """The guards that were tested, and the transitions that were held."""
    fired: ResolvedTransition | None = None

    def judge(self, editions: Editions) -> Difference | None:
        recorded, edited = editions.once(_both_editions, self.node)
        if recorded.state.children and not same(recorded.state.machine, edited.state.machine):
            raise NotRecorded(f"the active state inside {self.node}")
        if recorded is edited:
            return None
        old, new = (_Rerun(self, editions, recorded, leaf).fired() for leaf in (recorded, edited))
        if old[0] is not self.fired:
            raise Unknown(f"the transitions of {self.node} could not be replayed")
        before, after = (self._outcome(t) + (f" ahead of {kept}" if kept else "") for t, kept in (old, new))
        return None if before == after else Difference(before, after)

    def _outcome(self, transition: ResolvedTransition | None) -> str:
        if transition is None:
            return f"staying in {self.node}"
        within = f"a transition within {transition.source.definition.path}"
        return transition.targets_in_words if domain_of(transition) else within


class _Leaf:
    """A state in one edition, with the transitions and locks that bear on it."""

    def __init__(self, outline: Outline, id: str) -> None:
        self.outline, self.state = outline, outline.vertices[id]
        self.ranked = ranked(self.state)
        self.tests = {_key(each): _tests(each) for each in self.ranked}
        self.locks = {
            id: node for id, node in outline.nodes.items() if getattr(node, "uninterruptible", False)
        }
        self.lock_digest = digest(tuple((id, node.uninterruptible) for id, node in self.locks.items()))
        self.digest = [(_key(t), _tests(t), digest(t.definition), t.targets_in_words) for t in self.ranked]


def _tests(transition: ResolvedTransition) -> dict[str, str]:
    """Return a digest of each guard that a transition has, by its `part` in a recording."""
    parts = {part: getattr(transition.definition, part) for part in ("done", "after", "when")}
    parts["due"] = rate_of(transition)
    return {part: digest((part, value)) for part, value in parts.items() if value is not None}


def _both_editions(editions: Editions, id: str) -> tuple[_Leaf, _Leaf]:
    """Return a leaf as recorded and as edited, which are one object if they are alike."""
    editions.counterpart(id)
    old, new = _Leaf(editions.recorded, id), _Leaf(editions.edited, id)
    is_alike = (old.digest, old.lock_digest) == (new.digest, new.lock_digest) and not old.state.children
    return old, old if is_alike else new


def _guard_replay(_: Editions, transition: ResolvedTransition, part: str) -> Replay:
    if part == "due" and (rate := rate_of(transition)):
        return Replay.of(is_due(rate))
    return Replay.of(triggers(transition)[list(_tests(transition)).index(part)])


def _lock_replay(_: Editions, outline: Outline, id: str) -> Replay:
    return Replay.of(term_of(outline.nodes[id].uninterruptible))


@dataclasses.dataclass
class _Rerun:
    search: TransitionSearch
    editions: Editions
    recorded: _Leaf
    leaf: _Leaf

    def fired(self) -> tuple[ResolvedTransition | None, str | None]:
        """Return the transition, and the message that yielded to it and goes on to the new state."""
        search, leaf = self.search, self.leaf
        if search.is_settling and (transition := self.poll(leaf.ranked)):
            return transition, None
        for name, is_raised, guards in search.messages:
            try_message = functools.partial(self.if_enabled, events=guards)
            taker, rival, _ = offer(
                listeners(leaf.state, name), try_message, None if is_raised else self.poll
            )
            if taker is not None:
                return (rival, name) if rival else (taker, None)
        return None if search.is_settling else self.poll(leaf.ranked, is_urgent=False), None

    def poll(
        self, transitions: Iterable[ResolvedTransition], *, is_urgent: bool = True
    ) -> ResolvedTransition | None:
        search = self.search
        for each in transitions:
            if is_polled(each):
                is_spent = search.fired_before.count(shared_key(each)) == most_firings(each)
                is_tried = not is_spent and (
                    is_urgent or not rate_of(each) or self.holds(each, "due", search.events)
                )
            else:
                is_tried = each.definition.latch and _key(each) in search.latched
            if is_tried and self.if_enabled(each, search.events):
                return each
        return None

    def if_enabled(self, transition: ResolvedTransition, events: list[Event]) -> ResolvedTransition | None:
        """One test that fails settles it, even if the others are unknown."""
        missing = None
        for part in [*(part for part in self.leaf.tests[_key(transition)] if part != "due"), None]:
            try:
                if not self.holds(transition, part, events) if part else self.is_held(transition):
                    return None
            except NotRecorded as error:
                missing = error
        if missing is not None:
            raise missing
        return transition

    def holds(self, transition: ResolvedTransition, part: str, events: list[Event]) -> bool:
        """Use the recorded value of a guard that is unchanged."""
        key = _key(transition)
        for event in events if part == "due" else reversed(events):
            tested = event["node"], event["transition"]
            is_comparable = event.get("part") == part and (
                tested == key if part == "due" else tested[0] == key[0]
            )
            if is_comparable and self.recorded.tests.get(tested, {}).get(part) == self.leaf.tests[key][part]:
                return bool(event["value"])
        replay = self.editions.once(_guard_replay, transition, part)
        return bool(replay.run(_StateScope(self, transition.source.definition, events)))

    def is_held(self, transition: ResolvedTransition) -> bool:
        search, leaf = self.search, self.leaf
        if not (layer := held_back_inside(Enabled(transition, domain_of(transition)))):
            return False
        if leaf.lock_digest == self.recorded.lock_digest:
            if any(
                e["kind"] == "held" and (e["node"], e["transition"]) == _key(transition)
                for e in search.events
            ):
                return True
            fired = search.fired
            if fired and shared_key(fired) == shared_key(transition) and not fired.definition.force:
                return False
        return any(
            self.is_locked(holder)
            for id, holder in leaf.locks.items()
            if id in search.running
            and any(leaf.outline.is_inside(id, each.definition) for each in layer.children)
        )

    def is_locked(self, holder: Any) -> bool:
        def holds(_: object) -> bool:
            tests = [e for e in self.search.moment.events("guard", node=holder.id) if e["part"] == "lock"]
            replay = self.editions.once(_lock_replay, self.leaf.outline, holder.id)
            return bool(replay.run(_StateScope(self, holder, tests)))

        if isinstance(holder, State):
            return own_lock(holder, lambda: self.outcome(holder) is None, holds)
        return holder.do.id in self.search.running and own_lock(holder, lambda: True, holds)

    def outcome(self, state: Any) -> bool | None:
        search, activity = self.search, self.editions.recorded.nodes.get(state.id, state).do
        if activity is None:
            return None if state.states else True
        if search.running.get(state.id) == search.moment.frame.now and search.is_settling:
            return None
        if activity.id in search.running and search.outcomes.get(activity.id, False) is not None:
            return None
        if search.outcomes.get(activity.id) is None:
            raise NotRecorded(f"whether {state.path} was done")
        return search.outcomes[activity.id]


def _key(transition: ResolvedTransition) -> tuple[str, str]:
    return transition.source.definition.id, transition.key


def shared_key(transition: ResolvedTransition) -> tuple[str, str]:
    """Name a transition alike in both editions, and in all the states that `any` gives it to."""
    owner = transition.source.parent if transition.shared else transition.source
    return owner.definition.id if owner else "", transition.key


class _StateScope(ReplayScope):
    """Stands in for the run of a state."""

    def __init__(self, rerun: _Rerun, state: Any, events: Iterable[Event]) -> None:
        self.rerun, self.state = rerun, state
        moment, began = rerun.search.moment, rerun.search.running.get(state.id)
        elapsed = {} if began is None else {"elapsed": moment.frame.now - began}
        reads = {name: value for name, value in reads_of(events).items() if name not in _OWN_READS}
        super().__init__(rerun.editions.known_at(moment) | elapsed | reads)

    @property
    def outcome(self) -> bool | None:
        return self.rerun.outcome(self.state)

    def layer_outcome(self) -> bool | None:
        own, running, nodes = self.outcome, self.rerun.search.running, self.rerun.leaf.outline.nodes
        inside = (nodes.get(id) for id in running if id.startswith(f"{self.state.id}/"))
        if own is None and any(getattr(state, "final", False) for state in inside):
            raise NotRecorded(f"whether {self.state.path} was done")
        return own
