"""One brain's run of a node, and the scopes that expressions are evaluated in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from . import trace
from .context import Context, context_of
from .plan import Plan
from .status import FAILED, FINISHED, RUNNING, Status, StopReason

if TYPE_CHECKING:
    from ..model.machine import Transition
    from .brain import Brain
    from .messages import Message


PlanType = TypeVar("PlanType", bound=Plan)


class Run(Generic[PlanType]):
    """One brain's run of one node.

    `start`, `update` and `hear` return a status. A run that returns anything but `RUNNING` has cleaned up
    after itself; `stop` is for one that is still running. No exception of the game's comes out of them.
    """

    __slots__ = ("began", "brain", "plan", "scope")

    plan_type: ClassVar[type[Plan]] = Plan
    saved: ClassVar[dict[str, Any]] = {}
    """The slots that hold its run state, each with the type that a save must give it."""

    def __init__(self, plan: PlanType, scope: "Scope[Any]") -> None:
        self.plan = plan
        self.scope = scope
        self.brain: Brain = scope.brain
        self.began: float = self.brain.now

    def start(self) -> Status:
        return RUNNING

    def update(self) -> Status:
        return RUNNING

    def hear(self, message: "Message") -> Status:
        return RUNNING

    def stop(self, reason: StopReason) -> None:
        for child in reversed(self.children()):
            child.stop(reason)

    def stop_untraced(self, reason: StopReason) -> None:
        """Stop, when the caller has just seen that the brain is not traced."""
        self.stop(reason)

    def children(self) -> "Sequence[Run[Any]]":
        return ()

    def is_locked(self) -> bool:
        return any(child.is_locked() for child in self.children())

    def awaits(self, message: "Message") -> bool:
        """Tell whether a message answers a request of its own."""
        return False

    def report(self, error: BaseException, owner: str) -> None:
        self.brain._report(error, owner)

    def is_whole(self) -> bool:
        """Tell whether it can go on. Ctrl-C may leave one in place that is half started, or has ended."""
        return all(hasattr(self, name) for name in self.saved)

    def snapshot(self) -> dict[str, Any]:
        """Return its own run state, without reference to any plan."""
        return {name: getattr(self, name) for name in self.saved}

    def game_objects(self) -> Sequence[object]:
        """Return what its run state points at in the game, which a save must never copy."""
        return ()

    def lasting_children(self) -> "Sequence[Run[Any]]":
        """Return the children that a reload deals with."""
        return self.children()

    def saved_children(self) -> "Sequence[Run[Any]]":
        return self.children()

    def revive(self, state: dict[str, Any], children: "list[Run[Any]]") -> None:
        """Take up a snapshot and the children that are left, perhaps under a new edition of its plan."""
        for name in self.saved:
            setattr(self, name, state[name])

    def retake_token(self) -> None:
        """Hold again what it held when it was saved."""

    def resume(self) -> None:
        """Reach out to the game again, once a whole save has been read."""

    def mend(self) -> None:
        """Start what a new edition of the definition needs running."""


class Scope(Run[PlanType]):
    """A run that expressions and guards are about: the root, a machine, a state or a behavior."""

    __slots__ = ("_context",)

    def __init__(self, plan: PlanType, scope: "Scope[Any]") -> None:
        self.plan = plan
        self.scope = scope
        self.brain = scope.brain
        self.began = self.brain.now
        self._context: Context[Any] | None = None

    @property
    def context(self) -> Context[Any]:
        if self._context is None:
            self._context = context_of(self, self)
        return self._context

    @property
    def target(self) -> Any:
        return self.scope.target

    @property
    def message(self) -> "Message | None":
        return self.scope.message

    @property
    def transition(self) -> "Transition | None":
        return self.scope.transition

    def report(self, error: BaseException, owner: str) -> None:
        self.brain._report(error, owner, may_recur=True)

    def holds_a_lock(self) -> bool:
        """Tell whether its own `uninterruptible` is in force."""
        return False

    def raise_event(self, event: "Message") -> None:
        self.scope.raise_event(event)

    def note_failure(self, *, is_refusal: bool) -> None:
        """Tell the behaviors around it whether the latest thing to fail was a claim, or an action."""
        self.scope.note_failure(is_refusal=is_refusal)

    def cached_input(self, name: str) -> Any:
        read, period_number = self.brain._program.cached_input(name)
        period, memory = period_number(self), self.brain._remembered
        cached = memory.get(("input", name))
        if cached is None or cached[0] != period:
            cached = memory["input", name] = [period, read(self)]
        return cached[1]

    def note(self, kind: str, owner: str, values: dict[str, Any]) -> None:
        if kind == "invalid" and (key := (kind, owner, values["name"])) not in self.brain.archetype._warned:
            trace.warn_once(self.brain, key, trace.describe(kind, owner, values))
        if self.brain._traces(trace.DEBUG):
            trace.event(self.brain, kind, owner, **values)

    def read(self, text: str, value: Any, is_input: bool) -> Any:
        if (observer := self.brain._observer) is not None:
            observer.read(text, value, is_input)
        return value

    def saw(self, about: dict[str, str], value: Any) -> bool:
        holds = bool(value)
        if (observer := self.brain._observer) is not None:
            observer.saw(about, holds)
        return holds


class Origin(Scope[Plan]):
    """The scope of the root node."""

    __slots__ = ()

    target = message = transition = None

    def __init__(self, plan: Plan, brain: "Brain") -> None:
        self.plan = plan
        self.brain = brain
        self.began = brain.now
        self._context = None

    def raise_event(self, event: "Message") -> None:
        raise RuntimeError("raise is for the machine around it, and there is none; use send")

    def note_failure(self, *, is_refusal: bool) -> None:
        pass


class Targeted(Scope[PlanType]):
    """A scope that tries candidates: each in turn is its `target`."""

    __slots__ = ("candidate",)

    def __init__(self, plan: PlanType, scope: Scope[Any]) -> None:
        super().__init__(plan, scope)
        self.candidate = scope.target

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
    run = plan.run_type(plan, scope)
    try:
        status = run.start()
        if status is RUNNING:
            status = run.update()
        if status is RUNNING:
            run.stop(FINISHED)
    except BaseException as error:
        # Nothing else knows of this run, and a transition that has begun is finished.
        run.stop(StopReason.ERROR)
        run.report(error, plan.id)
        return FAILED
    return status


def walk(root: Run[Any] | None) -> Iterator[Run[Any]]:
    """Yield a run and all the runs inside it, outermost first."""
    pending = [] if root is None else [root]
    while pending:
        run = pending.pop()
        yield run
        pending.extend(reversed(run.children()))


def innermost_paths(run: Run[Any]) -> list[str]:
    paths = [path for child in run.children() for path in innermost_paths(child)]
    return paths or ([run.plan.definition.path] if run.plan.is_place else [])


def lock_holder(runs: Iterable[Run[Any]]) -> str | None:
    """Return the id of a state or behavior among these runs, or inside them, whose lock is in force."""
    scopes = (inner for run in runs for inner in walk(run) if isinstance(inner, Scope))
    return next((scope.plan.id for scope in scopes if scope.is_locked() and scope.holds_a_lock()), None)
