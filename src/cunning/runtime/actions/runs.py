"""The lifecycle that all of the game's actions share: one start, one stop, and what goes with the stop."""

import contextlib
import functools
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from ...decisions.form import Answer, Decision
from ...decisions.scoring import score_target
from ...expressions import Apply, Const, Type, missing_function
from ...expressions.arithmetic import is_boolean
from ...model import Consideration, Node
from ...model.calls import Call
from ...model.definition import Checked
from ...model.outline import children_of
from ...model.utility import COMBINES, Within
from ...rules.transitions import matches
from ..brain.context import Context
from ..core.archetype import DEFERS
from ..core.messages import Message, answers
from ..core.plan import Plan, Program
from ..core.run import Run, Scope, TargetScope
from ..core.state import HAD_EFFECT
from ..core.status import FAILED, FINISHED, INTERRUPTED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason
from ..saves.values import looks_like_a_thing

_new: Callable[[type], Any] = object.__new__


@dataclass(frozen=True)
class ChildHandle(Node):
    """What an action holds in place of a node argument, to give to `ctx.run` or to yield."""

    index: int


class ActionPlan(Plan):
    is_atomic = True

    def __init__(self, definition: Call, program: "Program", run_type: Any, *, is_step: bool) -> None:
        super().__init__(definition, program, run_type, is_step=is_step)
        self.code: Any = definition.callee.code or missing_function(definition.word)
        handles = {id(child.definition): ChildHandle(child.index) for child in self.children}
        given = definition.arguments.items()
        self.literals = {
            name: _handled(value, handles) for name, value in given if type(value) is not Checked
        }
        self.expressions = {name: value.term for name, value in given if type(value) is Checked}
        self.evaluate_arguments: Callable[[Scope[Any]], dict[str, Any]] | None = None
        if self.expressions:
            self.evaluate_arguments = self.compile_later("evaluate_arguments", self._arguments_decision)
        self.with_literals = _bound(self.code, self.literals)
        if not (self.expressions or self.children or isinstance(self.code, type)):
            self.plain_function = self.with_literals

    def plan_children(self) -> Sequence[Plan]:
        return self.program.plans([node for _, node in children_of(self.definition)], is_step=self.is_step)

    def new_run(self, scope: Scope[Any], run_type: type | None = None) -> Any:
        """Actions start far more often than other nodes, so this does the work of `set_up` too."""
        run = _new(self.run_type)
        run.plan = self
        run.scope = scope
        run.brain = brain = scope.brain
        run.began = brain.now
        run.resources = None
        run.function = self.with_literals
        run.has_ending = False
        run.updated_in = -1
        run.context = context = _new(Context)
        context._run = run
        context._scope = scope
        context.agent = brain.owner.agent
        return run

    def _arguments_decision(self) -> Decision:
        pairs = tuple(half for name, term in self.expressions.items() for half in (Const(name), term))
        return Decision(
            f"arguments of {self.id}", (Answer(Apply("dict", pairs, Type.OBJECT)),), is_watched=False
        )

    def scorer(
        self, considerations: Sequence[Consideration], combine: str, *, traced: bool
    ) -> Callable[..., float]:
        key = f"score {[id(consideration) for consideration in considerations]} {combine} {traced}"
        if key not in self._getters:
            if not all(isinstance(consideration.value, Checked) for consideration in considerations):
                raise TypeError("an action can score only considerations that it was given as an argument")
            decision = score_target(self.id, considerations, combine, self.program.blueprint.inputs)
            self._getters[key] = self.program.compile(decision, traced=traced)
            # The key holds ids, which stay theirs only while the considerations live.
            self._getters[key].considerations = considerations  # type: ignore[attr-defined]
        return self._getters[key]

    def evaluate(self, value: object, scope: Scope[Any]) -> Any:
        """Return a literal, or the value of an expression inside one of the arguments."""
        if type(value) is not Checked:
            return value
        key = f"value {value.source!r}"
        if key not in self._getters:
            self._getters[key] = self.getter(value)
        return self._getters[key](scope)


def _handled(value: Any, handles: dict[int, ChildHandle]) -> Any:
    if isinstance(value, tuple) and any(id(item) in handles for item in value):
        return tuple(handles[id(item)] for item in value)
    return handles.get(id(value), value)


def _bound(function: Callable[..., Any], literals: dict[str, Any]) -> Callable[..., Any]:
    """Bind a function's literal arguments, where possible as its defaults, which beat a partial."""
    if isinstance(function, type):
        # Past the metaclass, whose job is to make a node of a call.
        return functools.partial(type.__call__, function, **literals)
    if not literals:
        return function
    if isinstance(function, types.FunctionType):
        code = function.__code__
        names = code.co_varnames[1 : code.co_argcount]
        defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)) | literals
        if defaults.keys() == set(names):
            values = tuple(defaults[name] for name in names)
            bound = types.FunctionType(code, function.__globals__, None, values, function.__closure__)
            bound.__kwdefaults__ = function.__kwdefaults__
            return bound
    return functools.partial(function, **literals)


class Subscription(NamedTuple):
    name: str
    request: object
    since: int

    def takes(self, message: Message) -> bool:
        return matches(self.name, message.name) and answers(self.request, message)


class ActionResources:
    """What an action has asked for. Most ask for nothing, and have none."""

    __slots__ = ("children", "cleanups", "outcomes", "subscriptions")

    def __init__(self) -> None:
        self.subscriptions: list[Subscription] = []
        self.cleanups: list[Callable[[], object]] = []
        self.children: dict[int, Run[Any]] = {}
        self.outcomes: dict[int, Status] = {}
        """Of children that a message finished, until `ctx.run` asks."""


class ActionRun(Run[ActionPlan]):
    __slots__ = ("context", "function", "has_ending", "heard", "resources", "updated_in")

    plan_type = ActionPlan
    yields_nodes: ClassVar[bool] = False

    context: Context[Any] | None
    """`None` once it has stopped."""
    function: Callable[..., Any]
    """The action's code with its arguments: it takes `ctx` or, for a class, makes an instance."""
    has_ending: bool
    """Whether `end` has anything to do."""
    heard: Message | None
    """The latest message of a function that listens. Most hear nothing, and never set this."""
    resources: ActionResources | None
    updated_in: int

    @property
    def arguments(self) -> dict[str, Any]:
        """What its expressions gave when it started."""
        return {name: self.function.keywords[name] for name in self.plan.expressions}  # type: ignore[attr-defined]

    def end(self, reason: StopReason) -> None:
        """Clear `has_ending`, and then do what this kind of action does at its stop."""
        raise NotImplementedError

    def take(self, message: Message) -> Status:
        """Take a message that the action listens for."""
        raise NotImplementedError

    def start(self) -> Status:
        """Evaluate the arguments. A subclass may go on from there, if it still has its context."""
        plan, brain = self.plan, self.brain
        if brain.yielding is not None and not plan.children:
            brain.yielding.make_way()
            if not (self.may_deliver() or plan.is_step):
                # The branch that made way has stopped the brain. With no context, this needs no stop.
                self.context = None
                return RUNNING
        if plan.evaluate_arguments is not None:
            try:
                self.function = functools.partial(self.function, **plan.evaluate_arguments(self.scope))
            except Exception as error:
                self.context = None
                self.report(error, plan.id)
                return FAILED
        if brain.untraced_in != brain.passes and brain.traces():
            brain.note("start", plan.id, action=plan.kind)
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
        return RUNNING if status is RUNNING else self.finish(status)

    def fail(self, error: BaseException) -> Status:
        if not isinstance(error, Exception) and not self.plan.is_step:
            # Ctrl-C is no failure for the nodes around it to act on.
            self.stop(StopReason.ERROR)
            raise error
        self.report(error, self.plan.id)
        return self.finish(FAILED, StopReason.ERROR)

    def stop(self, reason: StopReason, status: Status = INTERRUPTED) -> None:
        brain = self.brain
        is_noted = brain.untraced_in != brain.passes and self.context is not None and brain.traces()
        if self.resources is not None or self.has_ending:
            self.release(reason, reason if status is INTERRUPTED else PREEMPTED)
        self.context = None
        if is_noted:
            brain.note("stop", self.plan.id, action=self.plan.kind, status=status.name, reason=reason.name)

    def finish(self, status: Status, reason: StopReason = FINISHED) -> Status:
        """Stop, having ended by itself."""
        self.stop(reason, status)
        if status is SUCCEEDED:
            self.brain.progress = HAD_EFFECT
        elif not self.plan.children:
            self.scope.note_failure(is_refusal=False)
        return status

    def release(self, reason: StopReason, reason_inside: StopReason) -> None:
        """Stop its children, then the action itself, and then run its clean-ups, the last one given first."""
        if self.resources is not None or self.yields_nodes:
            for child in self.children()[::-1]:
                child.stop(reason_inside)
            self.open_resources().children.clear()
            self.heard = None
        while self.has_ending:
            try:
                self.end(reason)
            except BaseException as error:
                self.report(error, self.plan.id)
        self.context = None
        if self.resources is None:
            return
        cleanups = self.resources.cleanups
        while cleanups:
            cleanup = cleanups[-1]
            del cleanups[-1]
            try:
                cleanup()
            except BaseException as error:
                self.report(error, self.plan.id)
        self.resources = None

    def on_message(self, message: Message) -> Status:
        resources = self.resources
        if resources is None:
            return RUNNING
        delivery = self.brain.deliveries
        if any(each.since < delivery and each.takes(message) for each in resources.subscriptions):
            self.brain.note("heard", self.plan.id, message=message.name)
            status = self.take(message)
            if status is not RUNNING:
                return status
        try:
            for index, child in list(resources.children.items()):
                if self.may_deliver() and (status := child.on_message(message)) is not RUNNING:
                    del resources.children[index]
                    resources.outcomes[index] = status
        except BaseException as error:
            return self.fail(error)
        return RUNNING

    def awaits(self, message: Message) -> bool:
        subscriptions = self.resources.subscriptions if self.resources else ()
        return any(each.request is not None and each.takes(message) for each in subscriptions)

    def waits_for(self) -> dict[str, Any] | None:
        subscriptions = self.resources.subscriptions if self.resources else ()
        return {"messages": list({each.name: None for each in subscriptions})} if subscriptions else None

    def is_whole(self) -> bool:
        has_its_arguments = not self.plan.expressions or self.function is not self.plan.with_literals
        return self.context is not None and has_its_arguments

    def children(self) -> Sequence[Run[Any]]:
        if self.resources is None:
            return ()
        return [child for _, child in sorted(self.resources.children.items())]

    def open_resources(self) -> ActionResources:
        if self.resources is None:
            self.resources = ActionResources()
        return self.resources

    def listen(self, name: str, request: object) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a message's name is text, not {name!r}")
        if self.context is not None:
            subscriptions = self.open_resources().subscriptions
            if not any(each[:2] == (name, request) for each in subscriptions):
                subscriptions.append(Subscription(name, request, self.brain.deliveries))
                self.tell_observer("listens")

    def unlisten(self, name: str | None, request: object) -> None:
        if self.resources is not None:
            kept = self.resources.subscriptions
            kept[:] = [s for s in kept if name not in (None, s.name) or request not in (None, s.request)]
            self.tell_observer("listens")

    def defer(self, cleanup: Callable[[], object]) -> None:
        if not callable(cleanup):
            raise TypeError(f"ctx.defer takes a function to call later, not {cleanup!r}")
        if self.context is None:
            cleanup()
        else:
            self.open_resources().cleanups.append(cleanup)
            self.brain.archetype._unsavable.note(self.plan.definition.callee, DEFERS)

    def run_child(self, handle: object) -> Status:
        index, resources, brain = self._index_of(handle), self.open_resources(), self.brain
        if index in resources.outcomes:
            return resources.outcomes.pop(index)
        child, plan = resources.children.get(index), self.plan.children[index]
        if child is not None:
            status = child.update() if self.may_update() else RUNNING
        elif (child := plan.new_child(self.scope)) and brain.open_tick().take_step(plan.id):
            resources.children[index] = child
            status = child.begin()
        else:
            return RUNNING
        if status is not RUNNING:
            del resources.children[index]
        return status

    def halt_child(self, handle: object) -> None:
        index = self._index_of(handle)
        self.open_resources().outcomes.pop(index, None)
        if child := self.open_resources().children.get(index):
            child.stop(PREEMPTED)
            del self.open_resources().children[index]

    def _index_of(self, handle: object) -> int:
        if not isinstance(handle, ChildHandle):
            raise TypeError("ctx.run and ctx.halt take one of this action's own arguments, annotated as Node")
        if self.context is None:
            raise RuntimeError("this action has stopped, and its children with it")
        return handle.index

    @contextlib.contextmanager
    def scoring(
        self, considerations: Sequence[Consideration], combine: str
    ) -> Iterator[Callable[[object], float]]:
        if combine not in COMBINES:
            raise ValueError(f"combine is one of {', '.join(COMBINES)}, not {combine!r}")
        scope = Plan.new_run(self.plan, self.scope, TargetScope)
        scope.began = self.scope.began
        scorer = self.plan.scorer(considerations, combine, traced=self.brain.traces())

        def score(target: object) -> float:
            scope.candidate = target
            return float(scorer(scope))

        try:
            yield score
        finally:
            scope.cached_context = None  # which holds the scope, and would leave a cycle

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
        arguments = self.arguments.values()
        data = self.scope.message and self.scope.message.data
        return [value for value in arguments if value is not data and looks_like_a_thing(value)]

    def snapshot(self) -> dict[str, Any]:
        state = {"arguments": self.arguments, "listens": [], "outcomes": []}
        if self.starts_over:
            return {**state, "starts_over": True}
        resources = self.resources or ActionResources()
        return state | {
            "listens": [[name, request] for name, request, _ in resources.subscriptions],
            "outcomes": [[index, bool(status)] for index, status in resources.outcomes.items()],
            **self.progress(),
        }

    def progress(self) -> dict[str, Any]:
        """Return what this kind of action adds to a snapshot."""
        return {}

    def take_up(self, state: dict[str, Any] | None) -> None:
        """Go on from a snapshot or, with `None`, start over."""

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        """A new edition may come with new code for the action."""
        arguments = {name: state["arguments"][name] for name in self.plan.expressions}
        self.function = self.plan.with_literals
        if arguments:
            self.function = functools.partial(self.function, **arguments)

    def load(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        self.restore(state, children)
        if self.starts_over or state.get("starts_over"):
            self.began = self.brain.now
            self.take_up(None)
            return
        self.take_up(state)
        for name, request in state["listens"]:
            self.listen(name, request)
        for index, succeeded in state["outcomes"]:
            self.open_resources().outcomes[int(index)] = SUCCEEDED if succeeded else FAILED
        for child in children:
            self.open_resources().children[child.plan.index] = child
