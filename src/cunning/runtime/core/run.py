"""One brain's run of a node, and the scopes that expressions are evaluated in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ...model import Transition
from . import trace
from .messages import Message
from .plan import Plan
from .rest import Rest
from .state import HOLD_ALL, HOLD_UPDATES, MOVED_ON, BrainState
from .status import FAILED, FINISHED, RUNNING, SUCCEEDED, Status, StopReason

PlanType = TypeVar("PlanType", bound="Plan")


class Saved(NamedTuple):
    """A piece of run state. `key` is its name in a save, and must never change; the attribute's may."""

    key: str
    attribute: str
    type: Any


class Score(NamedTuple):
    """An eligible candidate of a utility selector."""

    path: str
    target: Any
    score: float


class Run(Generic[PlanType]):
    """One brain's run of one node, as `Plan.new_run` makes it.

    `start`, `update` and `on_message` return a status. A run that returns anything but `RUNNING` has cleaned
    up after itself; `stop` is for one that is still running. No exception of the game's comes out of them.

    To start a child, get it from `plan.new_child`, put it where `children` finds it, and call its `begin`.
    """

    __slots__ = ("began", "brain", "plan", "scope")

    plan_type: ClassVar[type[Plan]] = Plan
    saved: ClassVar[tuple[Saved, ...]] = ()

    plan: PlanType
    scope: Scope[Any]
    brain: BrainState
    began: float

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "update" in vars(cls) and "can_rest" not in vars(cls):
            # What it inherits speaks of another `update`.
            cls.can_rest = Run.can_rest  # type: ignore[method-assign]

    def set_up(self) -> None:
        """Give its slots their first values, whether it is about to start or to be restored."""

    def prepare(self) -> None:
        """Evaluate its settings, as it starts. An exception here is reported, and fails the node."""

    def proceed(self, *, updates: bool) -> Status:
        """Go on from there: start whichever child is next."""
        return RUNNING

    def start(self) -> Status:
        try:
            self.prepare()
        except Exception as error:
            self.report(error, self.plan.id)
            return FAILED
        return self.proceed(updates=False)

    def update(self) -> Status:
        return RUNNING

    def on_message(self, message: Message) -> Status:
        return RUNNING

    def can_rest(self, rest: Rest) -> bool:
        """Tell whether its updates would do nothing until a message comes. End the rest at any timer."""
        return False

    def stop(self, reason: StopReason) -> None:
        for child in reversed(self.children()):
            child.stop(reason)

    def children(self) -> Sequence[Run[Any]]:
        return ()

    def report(self, error: BaseException, owner: str) -> None:
        self.brain.report(error, owner)

    def tell_observer(self, kind: str, /, **values: Any) -> None:
        """Tell of an event that only a recording has a use for."""
        if (observer := self.brain.observer) is not None:
            observer.note(kind, self.plan.id, values)

    # What a control call or a turn's command holds up. A step is part of something that must be finished.

    def may_start(self) -> bool:
        return not self.brain.hold or self.plan.is_step

    def may_update(self) -> bool:
        return self.brain.hold < HOLD_UPDATES or self.plan.is_step

    def may_deliver(self) -> bool:
        return self.brain.hold < HOLD_ALL

    def begin(self, *, updates: bool = True) -> Status:
        """Start, and take the update of this tick."""
        status = self.start()
        if status is RUNNING and updates and (not self.brain.hold or self.may_update()):
            return self.update()
        return status

    # What the brain and its tools ask of every node.

    def is_locked(self) -> bool:
        return any(child.is_locked() for child in self.children())

    def paths(self) -> list[str]:
        """Return the paths of the innermost active states and behaviors, here or inside."""
        paths = [path for child in self.children() for path in child.paths()]
        return paths or ([self.plan.definition.path] if self.plan.is_place else [])

    def replan(self) -> None:
        for child in self.children():
            child.replan()

    def scores(self) -> Sequence[Score]:
        """Return its own candidates as they score now, best first."""
        return ()

    def chosen_targets(self) -> Sequence[object]:
        """Return what it was itself chosen for."""
        return ()

    def awaits(self, message: Message) -> bool:
        """Tell whether a message answers a request of its own."""
        return False

    def waits_for(self) -> dict[str, Any] | None:
        """For a recording: return its `seconds`, `messages`, `token` and `holders`, or `partner`."""
        return None

    def held_tokens(self) -> Sequence[object]:
        return ()

    def turn_marks(self) -> object:
        """Return what tells one idle pass of a turn from the next, besides which runs there are."""
        return None

    # Saving and reloading.

    def is_whole(self) -> bool:
        """Tell whether it can go on. Ctrl-C may leave one in place that is half started, or has ended."""
        return all(hasattr(self, each.attribute) for each in self.saved)

    def snapshot(self) -> dict[str, Any]:
        """Return its own run state, without reference to any plan."""
        return {each.key: getattr(self, each.attribute) for each in self.saved}

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        """Take up a snapshot and the children that are left, perhaps under a new edition of its plan."""
        for each in self.saved:
            setattr(self, each.attribute, state[each.key])

    def load(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        """Do as `restore` does, for a new run and a snapshot from a save."""
        self.restore(state, children)

    def game_objects(self) -> Sequence[object]:
        """Return what its run state points at in the game, which a save must never copy."""
        return self.chosen_targets()

    def reloaded_children(self) -> Sequence[Run[Any]]:
        return self.children()

    def saved_children(self) -> Sequence[Run[Any]]:
        return self.children()

    def retake_token(self) -> None:
        """Hold again what it held when it was saved."""

    def resume(self) -> None:
        """Reach out to the game again, once a whole save has been read."""

    def repair(self) -> None:
        """Start what a new edition of the definition needs running."""


class Finished(Run[Any]):
    """Stands for a root that ended in its very start, until an update can report it."""

    __slots__ = ("succeeded",)
    succeeded: bool

    def update(self) -> Status:
        return SUCCEEDED if self.succeeded else FAILED

    def snapshot(self) -> dict[str, Any]:
        return {"finished": self.succeeded}

    @staticmethod
    def of(plan: Plan, scope: Scope[Any], *, succeeded: bool) -> Finished:
        run: Finished = Plan.new_run(plan, scope, Finished)
        run.succeeded = succeeded
        return run


class Scope(Run[PlanType]):
    """A run that expressions and guards are about: the root, a machine, a state or a behavior."""

    __slots__ = ("cached_context",)

    def set_up(self) -> None:
        self.cached_context: Any = None

    @property
    def context(self) -> Any:
        if self.cached_context is None:
            self.cached_context = self.brain.owner._context_of(self)
        return self.cached_context

    @property
    def target(self) -> Any:
        return self.scope.target

    @property
    def message(self) -> Message | None:
        return self.scope.message

    @property
    def transition(self) -> Transition | None:
        return self.scope.transition

    def report(self, error: BaseException, owner: str) -> None:
        self.brain.report(error, owner, may_recur=True)

    def holds_a_lock(self) -> bool:
        """Tell whether its own `uninterruptible` is in force."""
        return False

    def raise_event(self, event: Message) -> None:
        self.scope.raise_event(event)

    def note_failure(self, *, is_refusal: bool) -> None:
        """Tell the behaviors around it whether the latest thing to fail was a claim, or an action."""
        self.scope.note_failure(is_refusal=is_refusal)

    # Compiled decisions call these.

    def cached_input(self, name: str) -> Any:
        read, period_number = self.brain.program.cached_input(name)
        period, cached = period_number(self), self.brain.recall("input", name, None)
        if cached is None or cached[0] != period:
            cached = self.brain.remember("input", name, [period, read(self)])
        return cached[1]

    def note(self, kind: str, owner: str, values: dict[str, Any]) -> None:
        if kind == "invalid" and (key := (kind, owner, values["name"])) not in self.brain.archetype._warned:
            trace.warn_once(self.brain, key, trace.describe(kind, owner, values))
        self.brain.note(kind, owner, **values)

    def read(self, text: str, value: Any, is_input: bool) -> Any:
        if (observer := self.brain.observer) is not None:
            observer.read(text, value, is_input)
        return value

    def saw(self, about: dict[str, str], value: Any) -> bool:
        holds = bool(value)
        if (observer := self.brain.observer) is not None:
            observer.saw(about, holds)
        return holds


class RootScope(Scope[Plan]):
    __slots__ = ()

    target = message = transition = None

    def __init__(self, brain: BrainState) -> None:
        self.plan = brain.program.root
        self.brain = brain
        self.began = brain.now
        self.cached_context = None

    def raise_event(self, event: Message) -> None:
        raise RuntimeError("raise is for the machine around it, and there is none; use send")

    def note_failure(self, *, is_refusal: bool) -> None:
        pass


class TargetScope(Scope[PlanType]):
    """A scope that tries candidates: each in turn is its `target`."""

    __slots__ = ("candidate",)

    def set_up(self) -> None:
        self.cached_context = None
        self.candidate = self.scope.target

    @property
    def target(self) -> Any:
        return self.candidate

    def each_target(self, targets: Iterable[Any] | None) -> Iterator[Any]:
        try:
            for self.candidate in () if targets is None else targets:
                yield self.candidate
        finally:
            self.candidate = self.scope.target


def run_step(plan: Plan, scope: Scope[Any]) -> Status:
    """Start a node, update it once and stop it."""
    run: Run[Any] = plan.new_run(scope)
    try:
        status = run.begin()
        if status is RUNNING:
            run.stop(FINISHED)
    except BaseException as error:
        # Nothing else knows of this run, and a transition that has begun is finished.
        run.stop(StopReason.ERROR)
        run.report(error, plan.id)
        return FAILED
    return status


def first_in_turn(run: Any) -> int:
    """For a run with several children at once: return the position at which the last turn was cut off."""
    first: int = run.resume_at
    if first:
        run.resume_at = 0
        run.brain.progress |= MOVED_ON
    return first


def turn_ends_at(run: Any, position: int) -> bool:
    """Tell whether the child at a position must wait, and then go first in the next turn."""
    if run.brain.hold and not run.may_update():
        run.resume_at = position
        return True
    return False


def walk(root: Run[Any] | None) -> Iterator[Run[Any]]:
    """Yield a run and all the runs inside it, outermost first."""
    pending = [] if root is None else [root]
    while pending:
        run = pending.pop()
        yield run
        pending.extend(reversed(run.children()))


def lock_holder(runs: Iterable[Run[Any]]) -> str | None:
    """Return the id of a state or behavior among these runs, or inside them, whose lock is in force."""
    scopes = (inner for run in runs for inner in walk(run) if isinstance(inner, Scope))
    return next((scope.plan.id for scope in scopes if scope.is_locked() and scope.holds_a_lock()), None)
