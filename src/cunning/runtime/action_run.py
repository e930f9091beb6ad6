"""The lifecycle that all of the game's actions share: one start, one stop, and what goes with the stop."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from ..expressions.arithmetic import is_boolean
from ..model.utility import COMBINES, Consideration, Within
from . import trace
from .action_plan import ActionPlan, ChildHandle
from .codec import looks_like_a_thing
from .context import Context, context_of
from .ledger import HAD_EFFECT, HOLD_ALL, HOLD_UPDATES
from .messages import Message, answers, matches
from .run import Run, Scope, Targeted
from .status import FAILED, FINISHED, INTERRUPTED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason
from .trace import DEBUG
from .unsavable import DEFERS


class Belongings:
    """What an action has asked for. Most ask for nothing, and have none."""

    __slots__ = ("children", "cleanups", "outcomes", "subscriptions")

    def __init__(self) -> None:
        self.subscriptions: list[tuple[str, object, int]] = []
        self.cleanups: list[Callable[[], object]] = []
        self.children: dict[int, Run[Any]] = {}
        self.outcomes: dict[int, Status] = {}
        """Of children that a message finished, until `ctx.run` asks."""


class ActionRun(Run[ActionPlan]):
    __slots__ = ("_belongings", "context", "evaluated", "has_ending", "heard", "updated_in")

    plan_type = ActionPlan
    may_have_yielded: ClassVar[bool] = False

    heard: Message | None
    """The latest message of a function that listens. Most hear nothing, and never set this."""

    def __init__(self, plan: ActionPlan, scope: Scope[Any]) -> None:
        self.plan = plan
        self.scope = scope
        self.brain = brain = scope.brain
        self.began = brain.now
        self.context: Context[Any] | None = None
        """Set from the start to the stop."""
        self.evaluated: dict[str, Any] | None = None
        self.updated_in = -1
        self._belongings: Belongings | None = None
        self.has_ending = False
        """Whether `end` has anything to do."""

    def end(self, reason: StopReason) -> None:
        """Clear `has_ending`, and then do what this kind of action does at its stop."""
        raise NotImplementedError

    def take(self, message: Message) -> Status:
        """Take a message that the action listens for."""
        raise NotImplementedError

    def start(self) -> Status:
        """Evaluate the arguments and open the context. A subclass may go on from there."""
        plan, brain = self.plan, self.brain
        if brain._yielding is not None and not plan.children:
            brain._yielding.make_way()
            if brain._hold == HOLD_ALL and not plan.is_step:
                # The branch that made way has stopped the brain. With no context, this needs no stop.
                return RUNNING
        if plan.evaluate_arguments is not None:
            try:
                self.evaluated = plan.evaluate_arguments(self.scope)
            except Exception as error:
                self.report(error, plan.id)
                return FAILED
        self.context = context_of(self, self.scope)
        if brain._traces(DEBUG):
            trace.event(brain, "start", plan.id, action=plan.kind)
        return RUNNING

    def conclude(self, result: object, if_none: Status) -> Status:
        """Turn what game code returned into a status, and stop the action if that ends it."""
        if result is None:
            status = if_none
        elif result is RUNNING or result is SUCCEEDED or result is FAILED:
            status = result
        elif is_boolean(result):
            status = SUCCEEDED if result else FAILED
        else:
            expected = "RUNNING, SUCCEEDED, FAILED, True, False or None"
            return self.fail(TypeError(f"the action {self.plan.kind} returned {result!r}; return {expected}"))
        if status is not RUNNING:
            self.stop(FINISHED, status)
        return status

    def fail(self, error: BaseException) -> Status:
        if not isinstance(error, Exception) and not self.plan.is_step:
            # Ctrl-C is no failure for the nodes around it to act on.
            self.stop(StopReason.ERROR)
            raise error
        self.report(error, self.plan.id)
        self.stop(StopReason.ERROR, FAILED)
        return FAILED

    def stop(self, reason: StopReason, status: Status = INTERRUPTED) -> None:
        if self.context is None:
            self.run_cleanups()
            return
        if self._belongings is not None or (self.has_ending and self.may_have_yielded):
            for child in self.children()[::-1]:
                child.stop(reason if status is INTERRUPTED else PREEMPTED)
            self.belongings.children.clear()
            self.heard = None
        while self.has_ending:
            try:
                self.end(reason)
            except BaseException as error:
                self.report(error, self.plan.id)
        self.context = None
        if self._belongings is not None:
            self.run_cleanups()
        brain = self.brain
        if status is SUCCEEDED:
            brain._progress = HAD_EFFECT
        elif status is FAILED and not self.plan.children:
            self.scope.note_failure(is_refusal=False)
        if brain._traces(DEBUG):
            trace.event(
                brain, "stop", self.plan.id, action=self.plan.kind, status=status.name, reason=reason.name
            )

    def stop_untraced(self, reason: StopReason) -> None:
        if self._belongings is None and not self.has_ending:
            self.context = None
        else:
            self.stop(reason)

    def run_cleanups(self) -> None:
        cleanups = self._belongings.cleanups if self._belongings else []
        while cleanups:
            cleanup = cleanups[-1]
            del cleanups[-1]
            try:
                cleanup()
            except BaseException as error:
                self.report(error, self.plan.id)
        self._belongings = None

    def hear(self, message: Message) -> Status:
        belongings = self._belongings
        if belongings is None:
            return RUNNING
        delivery = self.brain._deliveries
        if any(
            s < delivery and matches(n, message.name) and answers(r, message)
            for n, r, s in belongings.subscriptions
        ):
            trace.heard(self.brain, self.plan.id, message)
            status = self.take(message)
            if status is not RUNNING:
                return status
        try:
            for index, child in list(belongings.children.items()):
                if self.brain._hold < HOLD_ALL and (status := child.hear(message)) is not RUNNING:
                    del belongings.children[index]
                    belongings.outcomes[index] = status
        except BaseException as error:
            return self.fail(error)
        return RUNNING

    def awaits(self, message: Message) -> bool:
        subscriptions = self._belongings.subscriptions if self._belongings else ()
        return any(
            r is not None and matches(n, message.name) and answers(r, message) for n, r, _ in subscriptions
        )

    def is_whole(self) -> bool:
        return self.context is not None

    def children(self) -> Sequence[Run[Any]]:
        if self._belongings is None:
            return ()
        return [child for _, child in sorted(self._belongings.children.items())]

    @property
    def belongings(self) -> Belongings:
        if self._belongings is None:
            self._belongings = Belongings()
        return self._belongings

    def listen(self, name: str, request: object) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a message's name is text, not {name!r}")
        if self.context is not None and not any(
            s[:2] == (name, request) for s in self.belongings.subscriptions
        ):
            self.belongings.subscriptions.append((name, request, self.brain._deliveries))

    def unlisten(self, name: str | None, request: object) -> None:
        if self._belongings is not None:
            subscriptions = self._belongings.subscriptions
            subscriptions[:] = [
                s for s in subscriptions if name not in (None, s[0]) or request not in (None, s[1])
            ]

    def defer(self, cleanup: Callable[[], object]) -> None:
        if not callable(cleanup):
            raise TypeError(f"ctx.defer takes a function to call later, not {cleanup!r}")
        if self.context is None:
            cleanup()
        else:
            self.belongings.cleanups.append(cleanup)
            self.brain.archetype._unsavable.note(self.plan.definition.callee, DEFERS)

    def run_child(self, handle: object) -> Status:
        index, belongings, brain = self._index_of(handle), self.belongings, self.brain
        if index in belongings.outcomes:
            return belongings.outcomes.pop(index)
        child, plan, status = belongings.children.get(index), self.plan.children[index], RUNNING
        if child is None:
            if brain._hold and not plan.is_step:
                return RUNNING
            if not brain._open_ledger().take_steps(plan.id):
                return RUNNING
            child = belongings.children[index] = plan.run_type(plan, self.scope)
            status = child.start()
        if status is RUNNING and (brain._hold < HOLD_UPDATES or plan.is_step):
            status = child.update()
        if status is not RUNNING:
            del belongings.children[index]
        return status

    def halt_child(self, handle: object) -> None:
        index = self._index_of(handle)
        self.belongings.outcomes.pop(index, None)
        if child := self.belongings.children.get(index):
            child.stop(PREEMPTED)
            del self.belongings.children[index]

    def _index_of(self, handle: object) -> int:
        if not isinstance(handle, ChildHandle):
            raise TypeError("ctx.run and ctx.halt take one of this action's own arguments, annotated as Node")
        if self.context is None:
            raise RuntimeError("this action has stopped, and its children with it")
        return handle.index

    def score(self, considerations: Sequence[Consideration], target: object, combine: str) -> float:
        if combine not in COMBINES:
            raise ValueError(f"combine is one of {', '.join(COMBINES)}, not {combine!r}")
        scope = Targeted(self.plan, self.scope)
        scope.candidate, scope.began = target, self.scope.began
        return float(self.plan.scorer(considerations, combine, traced=self.brain._traces(DEBUG))(scope))

    def evaluated_pick(self, rule: Any) -> str | float:
        if isinstance(rule, Within | Mapping):
            return float(
                self.plan.evaluate(rule.within if isinstance(rule, Within) else rule["within"], self.scope)
            )
        if rule not in ("best", "weighted"):
            raise ValueError(f'pick is "best", "weighted" or {{"within": number}}, not {rule!r}')
        return str(rule)

    @property
    def starts_over(self) -> bool:
        """Whether a save keeps only its arguments."""
        return bool(self.plan.definition.callee.restartable)

    def saved_children(self) -> Sequence[Run[Any]]:
        return () if self.starts_over else self.children()

    def game_objects(self) -> Sequence[object]:
        arguments = (self.evaluated or {}).values()
        data = self.scope.message and self.scope.message.data
        return [value for value in arguments if value is not data and looks_like_a_thing(value)]

    def snapshot(self) -> dict[str, Any]:
        state = {"arguments": self.evaluated or {}, "listens": [], "outcomes": []}
        if self.starts_over:
            return {**state, "starts_over": True}
        belongings = self._belongings or Belongings()
        return state | {
            "listens": [[name, request] for name, request, _ in belongings.subscriptions],
            "outcomes": [[index, bool(status)] for index, status in belongings.outcomes.items()],
            **self.progress(),
        }

    def progress(self) -> dict[str, Any]:
        """Return what this kind of action adds to a snapshot."""
        return {}

    def take_up(self, state: dict[str, Any] | None) -> None:
        """Go on from a snapshot or, with `None`, start over."""

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        if self.context is not None:
            return
        self.evaluated = {name: state["arguments"][name] for name in self.plan.expressions} or None
        self.context = context_of(self, self.scope)
        if self.starts_over or state.get("starts_over"):
            self.began = self.brain.now
            self.take_up(None)
            return
        self.take_up(state)
        for name, request in state["listens"]:
            self.listen(name, request)
        for index, succeeded in state["outcomes"]:
            self.belongings.outcomes[int(index)] = SUCCEEDED if succeeded else FAILED
        for child in children:
            self.belongings.children[child.plan.index] = child
