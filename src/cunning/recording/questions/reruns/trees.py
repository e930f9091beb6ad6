"""One tick of a behavior tree, run again. Its actions end as they were recorded to."""

import collections
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

from .... import model
from ....model.calls import Call
from ....model.invitations import JointAction
from ....model.outline import children_of
from ....rules.timers import TOLERANCE
from ....rules.transitions import matches
from ..moment import Moment
from ..wording import name_of
from .goal import Goal
from .record import ENDED, Guard

Status: TypeAlias = bool | None
"""Whether a node has succeeded, or `None` while it runs."""
Phase: TypeAlias = Literal["start", "message", "update"]

_Value = TypeVar("_Value")
_REACTIVE = (model.ReactiveSequence, model.ReactiveSelector)
_LEAVES = (Call, model.Machine, model.Utility, model.Wait, model.WaitFor)
"""A tree takes these as a whole, and they may take time."""
_ANY_STATUS: tuple[Status, ...] = (None, True, False)


def is_branching(node: Any) -> bool:
    """Tell whether a node runs its children, if it has any, by the rules of trees."""
    return isinstance(node, model.Node) and not isinstance(node, _LEAVES)


def _ids_in(tree: Any) -> Iterator[str]:
    yield tree.id
    for _, child in children_of(tree) if is_branching(tree) else ():
        yield from _ids_in(child)


class NodeGoal(Goal):
    effect = "runs"

    def __init__(self, moment: Moment, node: Any) -> None:
        *around, _ = moment.outline.lineage(node.id)
        super().__init__(moment, node, [node, *itertools.takewhile(is_branching, reversed(around))][-1])
        events, owner = (
            list(enumerate(self.record.events)),
            getattr(self.outline.parents.get(self.top.id), "id", ""),
        )
        entries = [at for at, event in events if (event["kind"], event["node"]) == ("enter", owner)]
        self.first = entries[-1] if entries else 0
        self.ids = set(_ids_in(self.top))
        self.before = {} if entries else {id: t for id, t in self.record.before.items() if id in self.ids}
        self.messages: list[int] = []
        self.endings: dict[str, list[tuple[int, str]]] = {}
        self.seen = set(moment.running)
        """The nodes that ran, or have something inside that did."""
        for at, event in events[self.first :]:
            if event["kind"] in ("end", "stop"):
                self.endings.setdefault(event["node"], []).append((at, event["status"]))
            if event["kind"] == "message" and not event.get("raised"):
                self.messages.append(at)
            elif event["kind"] not in ("message", "exit"):
                self.seen.update(each.id for each in self.outline.lineage(event["node"]))

    @property
    def was_run(self) -> bool:
        """Whether its tree had a turn in this tick."""
        return self.top.id in self.seen

    def attempt(self) -> bool:
        frame, end = self.moment.frame, len(self.record.events)
        self.running = dict(self.before)
        """With the clock at each one's start."""
        self.ends = collections.Counter[str]()
        """How many runs of each node have ended."""
        self.ended: dict[str, Status] = {}
        self.passed_by_message: set[str] = set()
        self.resting: set[str] = set()
        """The repeats whose next round is in the next tick."""
        self.yielding: list[Any] = []
        """The lower branches that stop as soon as an action starts in a higher one."""
        self.message: int | None = None
        self.span = range(self.first, end)
        # A brain starts before its first tick's time is added.
        self.clock = (
            frame.now if self.outline.blueprint.root.id in self.record.before else frame.now - frame.dt
        )
        status = None if self.before else self._run(self.top, "start")
        self.clock = frame.now
        for at, following in itertools.pairwise([*self.messages, end]):
            self.message, self.span = at, range(at, following)
            status = self._run(self.top, "message") if status is None else status
        self.message, self.span = None, range(max([self.first, *self.messages]), end)[::-1]
        if status is None:
            self._run(self.top, "update")
        was_cut_off = self.top.id not in frame.running and self._recorded_end(self.top) is None
        self.has_strayed |= was_cut_off or self.running.keys() != self.ids & frame.running.keys()
        return self.node.id in self.running or bool(self.ended.get(self.node.id))

    def _run(self, node: Any, phase: Phase) -> Status:
        """A node that starts after a message is updated at once."""
        resumes = node.id in self.running
        self.running.setdefault(node.id, self.clock)
        acts = isinstance(node, (*_LEAVES, model.Claim, model.Cooldown, JointAction)) and not (
            resumes and phase == "message"
        )
        if acts and self.outline.is_inside(node.id, self.node):
            self.reach()
        status = self._status(
            node, "update" if phase == "message" and not resumes else phase, resumes=resumes
        )
        if status is not None:
            self._stop(node)
            self.ended[node.id] = status
        return status

    def _stop(self, node: Any) -> None:
        for each in self.outline.within(node):
            if self.running.pop(each.id, None) is not None:
                self.ends[each.id] += 1
                if each is self.node:
                    self.leave()

    def _status(self, node: Any, phase: Phase, *, resumes: bool) -> Status:
        children = [child for _, child in children_of(node)] if is_branching(node) else []
        if isinstance(node, model.Condition):
            return self._holds(node) if phase == "update" else None
        if isinstance(node, model.If):
            branch = node.then if self._holds(node) else node.else_
            return branch is None or self._run(branch, "update") is not False
        if isinstance(node, (model.Sequence, model.Selector, *_REACTIVE)):
            return self._in_turn(node, children, phase)
        if isinstance(node, model.Parallel | model.Race):
            return self._all_at_once(node, children, phase, resumes=resumes)
        if isinstance(node, model.Random):
            drawn = [child for child in children if child.id in (self.running if resumes else self.seen)]
            is_known = len(drawn) == 1 and (resumes or self._is_recorded(node))
            return self._run(drawn[0] if is_known else self._guess("the draw of", node, children), phase)
        if isinstance(node, JointAction):
            return self._with_partner(node, children[0], phase)
        if children:
            return self._decorate(node, children[0], phase)
        if isinstance(node, _LEAVES):
            return self._leaf(node, phase, resumes=resumes)
        if node.id not in self.seen or self.has_strayed:
            self.note_writes(node)
        return self._recorded_end(node) is not False

    def _holds(self, node: Any) -> bool:
        places = [each for each in self.outline.lineage(node.id) if not isinstance(each, model.Node)]
        elapsed = self.record.elapsed(places[-1].id, len(self.record.events)) if places else None
        is_stale = self.has_strayed and self.record.passing
        holds = self.holds(Guard(node.id, "condition"), range(0) if is_stale else self.span, elapsed)
        tests = self.moment.events("guard", node=node.id)
        self.has_strayed |= bool(self.change.name) and all(test["value"] is not holds for test in tests)
        return holds

    def _in_turn(self, node: Any, children: list[Any], phase: Phase) -> Status:
        goes_on = isinstance(node, model.Sequence | model.ReactiveSequence)
        first = next((at for at, child in enumerate(children) if child.id in self.running), None)
        running = None if first is None else children[first]
        if first is None and getattr(node, "resume", False):
            first = children.index(self._first_step(node, children))
        if isinstance(node, _REACTIVE):
            if phase != "update" and running is None:
                return None
            if phase == "update" and not (running and self._is_locked(running)):
                first = 0
        for child in children[first:]:
            is_repeated = goes_on and isinstance(node, _REACTIVE) and child.id in self.passed_by_message
            if is_repeated and not isinstance(child, model.Condition):
                continue
            below = [running] if running and running is not child and running.id in self.running else []
            outer, self.yielding = self.yielding, self.yielding + ([] if goes_on else below)
            status = self._run(child, phase)
            self.yielding = outer
            if status is not goes_on:
                for lower in below:
                    self._stop(lower)
                return status
            if phase == "message":
                self.passed_by_message.update(each.id for each in children[: children.index(child) + 1])
        return goes_on

    def _first_step(self, node: Any, children: list[Any]) -> Any:
        """A recording tells how far a job had come only when its sequence starts."""
        if node.id in self.record.before or node.id not in self.seen or self.ends[node.id]:
            return self._guess("the progress of", node, children)
        steps = [event["step"] for event in self.moment.events("continued", node=node.id)]
        return self.outline.nodes[steps[0]] if steps else children[0]

    def _is_locked(self, node: Any) -> bool:
        if not self.locks_in(node):
            return False
        # The tree asks just before it updates the node, which is after its own guards and the messages.
        since, events = max([self.first - 1, *self.messages]) + 1, self.record.events
        tests = (
            at
            for at in range(since, len(events))
            if events[at]["kind"] == "guard" and events[at]["node"] in self.ids
        )
        position = next(tests, since)
        if self.has_changed_inside(node, position) or node.id not in self.before or self.ends[node.id]:
            return self._guess("a lock in", node, (False, True))
        return self.has_a_lock_in_force(node, position)

    def _all_at_once(self, node: Any, children: list[Any], phase: Phase, *, resumes: bool) -> Status:
        count = 1 if isinstance(node, model.Race) else node.count or len(children)
        needed = (
            count
            if isinstance(count, int)
            else self._guess("the count of", node, range(len(children), 0, -1))
        )
        for child in children:
            if not resumes or child.id in self.running:
                self.ended[child.id] = None
            elif child.id not in self.ended:
                self.ended[child.id] = needed == len(children) or self._guess(
                    "the end of", child, (False, True)
                )
        # All the children start before any is updated.
        phases: list[Phase] = [phase] if resumes or phase == "start" else ["start", "update"]
        for own_phase, child in itertools.product(phases, children):
            if self.ended[child.id] is None and self._run(child, own_phase) is not None:
                ends = [self.ended[each.id] for each in children]
                is_won, is_lost = ends.count(True) >= needed, len(ends) - ends.count(False) < needed
                if is_won or is_lost or isinstance(node, model.Race):
                    return is_won
        return None

    def _decorate(self, node: Any, child: Any, phase: Phase) -> Status:
        if isinstance(node, model.Timeout) and phase == "update" and self._is_out_of_time(node, child):
            return False
        if child.id not in self.running:
            if node.id in self.resting or phase == "message":
                return None
            if isinstance(node, model.Claim | model.Cooldown) and not self._lets_it_start(node, child):
                return None if getattr(node, "wait", phase == "start") else False
        status = self._run(child, phase)
        if status is not None and isinstance(node, model.Invert):
            return not status
        if not isinstance(node, model.Repeat | model.Retry) or status is not isinstance(node, model.Repeat):
            return status
        self.resting.add(node.id)
        if node.times in (None, 1):
            return status if node.times else None
        if self._recorded_end(child) is status:
            return self._recorded_end(node)
        return self._guess("the rounds of", node, (None, status))

    def _with_partner(self, node: Any, child: Any, phase: Phase) -> Status:
        """What the partner does is known only where the recording shows this node's update."""
        is_known = self._is_recorded(node) and self.moment.ending(node) != "INTERRUPTED"
        phases = {event["phase"] for event in self.moment.events("invitation", node=node.id)}
        if child.id not in self.running:
            if phase != "update":
                return None
            if not is_known:
                self.note_writes(node)
                return self._guess("the outcome of", node, (None, False))
            if "together" not in phases and child.id not in self.seen:
                return self._recorded_end(node)
        status = self._run(child, phase)
        is_parted = is_known and phase == "update" and any(each.startswith("partner_") for each in phases)
        return self._recorded_end(node) if status is None and is_parted else status

    def _is_out_of_time(self, node: Any, child: Any) -> bool:
        if isinstance(node.seconds, int | float):
            return self._has_lasted(node)
        if node.id not in self.seen:
            return self._guess("the time of", node, (False, True))
        return self._recorded_end(node) is False and self._recorded_end(child) is not False

    def _has_lasted(self, node: Any) -> bool:
        return bool(self.clock - self.running[node.id] >= node.seconds - TOLERANCE)

    def _lets_it_start(self, node: Any, child: Any) -> bool:
        """For a claim or a cooldown. Off the recorded course, another branch may have the token."""
        own = {event["kind"] for event in self.moment.events("token", "refused", "end", node=node.id)}
        is_same = isinstance(node, model.Cooldown) or not self.has_strayed
        if is_same and (own or node.id in self.moment.running):
            return child.id in self.seen and "refused" not in own
        return self._guess("the outcome of", node, (True, False))

    def _leaf(self, node: Any, phase: Phase, *, resumes: bool) -> Status:
        events = self.record.events
        for lower in self.yielding if isinstance(node, Call) and not resumes else ():
            self._stop(lower)
        if isinstance(node, model.WaitFor):
            if phase != "message" or self.message is None:
                return None
            message = events[self.message]
            is_meant = (
                node.id in message["heard_by"]
                if node.request is not None
                else matches(node.name, message["name"])
            )
            return not message["failed"] if is_meant else None
        if isinstance(node, model.Wait) and (phase != "update" or isinstance(node.seconds, int | float)):
            return (phase == "update" and self._has_lasted(node)) or None
        if not self._is_recorded(node) or self.has_changed_inside(node, len(events)):
            self.note_writes(node)
            return self._guess("the outcome of", node, _ANY_STATUS)
        if not (later := self.endings.get(node.id, [])[self.ends[node.id] :]) or not self._is_due(
            node, later[0][0], phase
        ):
            return None
        return (
            ENDED[later[0][1]] if later[0][1] in ENDED else self._guess("the outcome of", node, _ANY_STATUS)
        )

    def _is_due(self, node: Any, ending: int, phase: Phase) -> bool:
        """Tell whether a leaf's ending, by its position, came in this phase."""
        events = self.record.events
        message = max((at for at in self.messages if at < ending), default=None)
        if phase == "start":
            return message is None and (events[ending - 1]["kind"], events[ending - 1]["node"]) == (
                "start",
                node.id,
            )
        if self.message is None or message is None:
            return True
        has_heard = any(self.outline.is_inside(id, node) for id in events[message]["heard_by"])
        return message <= self.message and (phase == "update" or has_heard)

    def _is_recorded(self, node: Any) -> bool:
        """Tell whether the recording shows how this run of a node went."""
        return self.ends[node.id] < len(self.endings.get(node.id, [])) + (node.id in self.moment.running)

    def _recorded_end(self, node: Any) -> Status:
        return ENDED.get(self.moment.ending(node) or "")

    def _guess(self, what: str, node: Any, options: Sequence[_Value]) -> _Value:
        self.has_strayed |= bool(self.change.name)
        return self.guess(f"{what} {name_of(node)}", options, (node.id, self.ends[node.id], self.message))
