"""The conditions on which a live game pauses."""

import dataclasses
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from ...decisions.form import Answer, Decision
from ...decisions.python import compile_decision
from ...expressions import Expr, Term, check_expression, did_you_mean
from ...model import Behavior, State
from ...rules.transitions import matches
from ...runtime import Archetype, Brain
from ...runtime.tooling import Program, RootScope, runs_of, state_of
from .. import api
from ..source import RefusalError
from ..views.api import Event

Events = Sequence[Event]


@dataclasses.dataclass
class Breakpoint:
    """Hit when a message of that name arrives. The other kinds extend it, and need no watched brain."""

    kind: ClassVar[api.BreakpointKind] = "message"
    id: int
    text: str
    agent: int | None
    hits: int = 0
    _held: weakref.WeakSet[Brain] = dataclasses.field(default_factory=weakref.WeakSet)

    def prepare(self, brains: Sequence[Brain]) -> None:
        """Refuse a text that fits none of the brains."""

    def prime(self, brain: Brain) -> None:
        """What holds already when a brain is first seen has not become true."""
        self._has_become_true(brain, self._holds(brain))

    def describe(self) -> api.Breakpoint:
        return {"id": self.id, "kind": self.kind, "text": self.text, "agent": self.agent, "hits": self.hits}

    def what_happened(self, brain: Brain, events: Events) -> str | None:
        """Describe how a brain has hit it since the last call, if it has. Only watched ones have `events`."""
        names = (event["name"] for event in events if event["kind"] == "message")
        return next((f"got {name}" for name in names if matches(self.text, name)), None)

    def _holds(self, brain: Brain) -> bool:
        return False

    def _has_become_true(self, brain: Brain, holds: bool) -> bool:
        held = brain in self._held
        if holds != held:
            (self._held.add if holds else self._held.discard)(brain)
        return holds and not held


class _Entering(Breakpoint):
    kind: ClassVar[api.BreakpointKind] = "state"
    model: type[State | Behavior] = State

    def prepare(self, brains: Sequence[Brain]) -> None:
        self._paths: weakref.WeakKeyDictionary[Archetype, set[str]] = weakref.WeakKeyDictionary()
        if not any(self._paths_in(brain.archetype) for brain in brains):
            kinds = {brain.archetype for brain in brains}
            hint = did_you_mean(self.text, sorted(part.name for kind in kinds for part in self._parts(kind)))
            raise RefusalError(f'There is no {self.kind} "{self.text}"{hint or "."}')

    def what_happened(self, brain: Brain, events: Events) -> str | None:
        paths = self._paths_in(brain.archetype)
        # Only a watched brain has events, which also tell of what was entered again or passed through.
        entered = (event["node"] for event in events if event["kind"] == "enter")
        is_hit = self._has_become_true(brain, self._holds(brain)) or not paths.isdisjoint(entered)
        return f"entered {self.text}" if is_hit else None

    def _holds(self, brain: Brain) -> bool:
        paths = self._paths_in(brain.archetype)
        return bool(paths) and any(f"{at}/".startswith(f"{path}/") for at in brain.active for path in paths)

    def _parts(self, archetype: Archetype) -> Iterable[State | Behavior]:
        return (part for part in archetype._blueprint.by_id.values() if isinstance(part, self.model))

    def _paths_in(self, archetype: Archetype) -> set[str]:
        if archetype not in self._paths:
            paths = (part.path for part in self._parts(archetype))
            self._paths[archetype] = {path for path in paths if f"/{path}".endswith(f"/{self.text}")}
        return self._paths[archetype]


class _Choosing(_Entering):
    kind = "behavior"
    model = Behavior


class _Expression(Breakpoint):
    kind = "expression"

    def prepare(self, brains: Sequence[Brain]) -> None:
        self._tests = weakref.WeakKeyDictionary[Program, Callable[..., object] | None]()
        faults = [self._checked(program)[1] for program in dict.fromkeys(state_of(b).program for b in brains)]
        if faults and all(faults):
            raise RefusalError(min(faults, key=len)[0])

    def what_happened(self, brain: Brain, events: Events) -> str | None:
        return f"has {self.text}" if self._has_become_true(brain, self._holds(brain)) else None

    def _holds(self, brain: Brain) -> bool:
        state = state_of(brain)
        test = self._test_for(state.program)
        if test is None or state.is_stopped:
            return False
        # A tree that has just finished has no root until its next tick.
        outermost = RootScope(state) if state.root is None else state.root.scope
        places = [run for run in runs_of(brain) if run.plan.is_place]
        try:
            return bool(test(places[-1] if places else outermost))
        except Exception:
            # As with a guard: `target.health < 5` is false while there is no target.
            return False

    def _checked(self, program: Program) -> tuple[Term, list[str]]:
        faults: list[str] = []
        names = program.blueprint.names
        return check_expression(Expr(self.text), names, faults.append, is_guard=True, has_target=True), faults

    def _test_for(self, program: Program) -> Callable[..., object] | None:
        if program not in self._tests:
            term, faults = self._checked(program)
            # Filling an input's cache could change what the brain decides.
            afresh = dataclasses.replace(program.inputs, cached=frozenset())
            decision = Decision("breakpoint", (Answer(term),))
            self._tests[program] = None if faults else compile_decision(decision, afresh)
        return self._tests[program]


KINDS = {each.kind: each for each in (_Entering, _Choosing, Breakpoint, _Expression)}
