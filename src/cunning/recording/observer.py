"""Watches one brain, on the game's thread, and turns each of its steps into plain data."""

import contextlib
import types
import weakref
from collections.abc import Callable, Mapping
from operator import is_
from typing import Any

from ..navigation.sense_shapes import shapes_of
from ..runtime import Archetype, Brain
from ..runtime.tooling import Program, Run, find_senses, state_of, ways_to_senses
from .chunks import Track
from .frames import Event, Step
from .positions import PositionQuery
from .rows import drawing, header
from .values import MOST_ITEMS, Copier

_HEARD_BY = ("heard", "transition", "latched")
_WITH_READS = ("consideration", "invalid", "veto", "score", "scored", "error")
_MARKED = ("message", "log", "error", "resumed")
_OF_OTHERS = ("holders", "partner")
_ABSENT = object()


class BrainObserver:
    def __init__(
        self,
        brain: Brain,
        track: Track,
        copier: Copier,
        deliver: "Callable[[BrainObserver, Step, list[Any], list[Event]], None]",
        definition_of: Callable[[Archetype], int],
        ids: Mapping[Brain, int],
    ) -> None:
        self._brain = weakref.ref(brain)
        self.track = track
        self._copier = copier
        self._copy = copier.copy
        self._deliver = deliver
        self._definition_of = definition_of
        self._ids = ids
        self._events: list[Any] = []
        self._marked: list[Event] = []
        self._reads: dict[str, Any] = {}
        self._inputs: dict[str, Any] = {}
        self._program: Program | None = None
        self._plain: list[str] = []
        self._computed: set[str] = set()
        self._unread: set[str] = set()
        self._messages: list[tuple[str, list[str]]] = []
        """The messages that are being delivered, each with its `heard_by`."""
        self._archetype: Archetype | None = None
        self._ways_to_senses: list[Callable[[Any], Any]] = []
        self._last: Step = {}
        self._pass = -1
        self._may_have_moved = True
        """Whether anything but guards and drawing has happened, so that other nodes may be running."""
        self._is_in_line = False
        """Whether it waits for a token, whose holders change without any event of its own."""
        self._queries: dict[str, PositionQuery] = {}

    @property
    def last_tick(self) -> int:
        return int(self._last.get("tick", 0))

    @property
    def brain(self) -> Brain:
        """It is held weakly, so that being recorded keeps no brain alive."""
        brain = self._brain()
        assert brain is not None
        return brain

    @property
    def is_in_a_step(self) -> bool:
        return bool(self._events)

    def step_begins(self) -> None:
        """Copy the inputs that run none of the game's code. Others are kept when a decision reads them."""
        brain = state_of(self.brain)
        program, agent = brain.program, brain.agent
        if program is not self._program:
            self._program, self._plain = program, _plain_inputs(program, agent)
            self._computed = program.blueprint.inputs.keys() - self._plain
        self._unread = self._computed.copy()
        for name in self._plain:
            try:
                # `get` leaves a defaultdict as it was.
                value = agent.get(name, _ABSENT) if program.inputs.by_key else getattr(agent, name, _ABSENT)
            except Exception:
                self._unread.add(name)
                continue
            if value is not _ABSENT and value is not self._inputs.get(name, _ABSENT):
                self._inputs[name] = self._copy(value)

    def read(self, text: str, value: object, is_input: bool) -> None:
        self._reads[text] = copied = value if type(value) is bool else self._copy(value)
        if is_input:
            self._inputs[text] = copied
            self._unread.discard(text)

    def saw(self, about: Mapping[str, str], holds: bool) -> None:
        part, reads = about["part"], self._reads
        words = ("guard", about["node"], part, about.get("transition"), holds)
        if reads and part != "due":
            self._events += header(*words, *reads), *reads.values()
        else:
            self._events.append(header(*words))
        reads.clear()

    def note(self, kind: str, owner: str, values: Mapping[str, Any]) -> None:
        if kind == "draw":
            self._events += drawing(owner, values, self._copier, self.brain.navigator)
            return
        self._may_have_moved = True
        if kind in _HEARD_BY:
            hearers = (heard_by for name, heard_by in reversed(self._messages) if name == values["message"])
            next(hearers, []).append(owner)
        if kind in ("began", "heard", "listens", "send", "broadcast"):
            return
        if kind in ("candidate", "position") or (kind == "start" and values["action"] == "find_position"):
            self._queries.setdefault(owner, PositionQuery(self._copier, self._position_of))
        if owner in self._queries:
            self._queries[owner].see(kind, values)
            if kind == "candidate":
                return
            if kind == "position":
                fields = self._queries[owner].result(values)
                self._events += header(kind, owner, *fields), *fields.values()
                return
            if kind == "stop":
                del self._queries[owner]
        copy, fields = self._copy, {}
        for key, value in values.items():
            if key in _OF_OTHERS:
                fields[key] = self._others(key, value)
            elif key == "transition":
                fields["transition"] = value.key
                if kind == "transition":
                    fields["targets"] = list(value.as_written.targets) or [value.targets_in_words]
            else:
                fields[key] = copy(value)
        if kind in _WITH_READS:
            fields["reads"], self._reads = self._reads, {}
        elif kind == "message":
            fields["heard_by"] = []
            # An event may be raised while a message is still on its way to other listeners.
            self._messages[1 if values.get("raised") else 0 :] = [(fields["name"], fields["heard_by"])]
        self._events += header(kind, owner, *fields), *fields.values()
        if kind in _MARKED:
            self._marked.append({"kind": kind, "node": owner, **fields})

    def step_ended(self) -> None:
        brain = state_of(self.brain)
        if brain.archetype is not self._archetype:
            if brain.passes == self._pass and brain.root is not None:
                # A reload between ticks goes with the next, or the wrong edition would explain the last.
                return
            self._archetype, self._may_have_moved = brain.archetype, True
            self._ways_to_senses = ways_to_senses([brain.archetype])
            self._inputs = {name: v for name, v in self._inputs.items() if name in brain.archetype.inputs}
            self._last = {
                "definition": self._definition_of(brain.archetype),
                "running": None,
                "blackboard": {},
            }
        step = self._last = self._last.copy()
        if self._may_have_moved or self._is_in_line:
            self._add_runs(step)
        step["now"], step["dt"] = brain.now, brain.dt
        step["brain_tick"], step["offset"] = brain.tick_number, brain.offset
        step["inputs"], step["unread"] = self._inputs.copy(), sorted(self._unread)
        if not _is_identical(brain.blackboard, step["blackboard"]):
            step["blackboard"] = self._copier.entries(brain.blackboard.items())
        step["position"] = self._copier.position(brain.agent, brain.navigator)
        if (senses := find_senses(brain.agent, self._ways_to_senses)) is not None:
            with contextlib.suppress(Exception):  # the game's own errors are for `Perception.update` to raise
                for shape in shapes_of(senses):
                    self.note("draw", brain.program.root.id, shape)
        events, marked = self._events, self._marked
        self._events, self._marked, self._messages = [], [], []
        self._pass, self._may_have_moved = brain.passes, False
        self._deliver(self, step, events, marked)

    def _add_runs(self, step: Step) -> None:
        brain, running, waits, tokens = state_of(self.brain), {}, {}, {}
        runs: list[Run[Any]] = [] if brain.root is None else [brain.root]
        self._is_in_line = False
        for run in runs:
            id = run.plan.id
            running[id] = run.began
            runs += run.children()
            if wait := run.waits_for():
                waits[id] = {
                    k: self._others(k, v) if k in _OF_OTHERS else self._copy(v) for k, v in wait.items()
                }
                self._is_in_line |= "holders" in wait
            if held := run.held_tokens():
                tokens[id] = self._copy(held[0] if run.plan.definition.tokens is None else held)
        step["waits"], step["tokens"] = waits, tokens
        if running != step["running"]:
            step["running"], step["active"] = running, brain.active()

    def _position_of(self, thing: object) -> Any:
        """The navigator is not kept, since one with a query under way refers to the brain."""
        return self._copier.position(thing, self.brain.navigator)

    def _others(self, key: str, value: Any) -> Any:
        """Name the brain of a `partner`, or those of the claims that are `holders`."""
        if key == "partner":
            return value and self._agent(value)
        return [{**self._agent(claim.brain.owner), "node": claim.plan.id} for claim in value[:MOST_ITEMS]]

    def _agent(self, brain: Brain) -> dict[str, Any]:
        return {"agent": self._copier.name(brain.name), "agent_id": self._ids.get(brain)}


def _plain_inputs(program: Program, agent: object) -> list[str]:
    def is_plain(name: str) -> bool:
        if name in program.inputs.functions or name in program.inputs.cached:
            return False
        if program.inputs.by_key:
            return isinstance(agent, dict)
        on_the_class = getattr(type(agent), name, None)
        is_computed = hasattr(on_the_class, "__get__") and not isinstance(
            on_the_class, types.MemberDescriptorType
        )
        return not is_computed and not hasattr(type(agent), "__getattr__")

    return list(filter(is_plain, program.blueprint.inputs))


def _is_identical(values: Mapping[Any, Any], copies: Mapping[str, Any]) -> bool:
    """A value that cannot change is its own copy."""
    return len(values) == len(copies) and all(
        map(is_, [*values, *values.values()], [*copies, *copies.values()])
    )
