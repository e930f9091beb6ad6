"""The run of an action written as a function or a generator."""

from collections.abc import Callable, Generator, Sequence
from types import GeneratorType
from typing import Any

from .action_plan import ChildHandle
from .action_run import ActionRun
from .context import Context
from .ledger import HOLD_ALL, HOLD_UPDATES
from .messages import Message
from .run import Run, Scope
from .status import FINISHED, RUNNING, SUCCEEDED, Status, StopReason
from .unsavable import IS_A_GENERATOR

_new = object.__new__


class FunctionRun(ActionRun):
    __slots__ = ("driver",)
    may_have_yielded = True

    driver: "Driver"
    """Set, as `has_ending` tells, only while a generator is running."""

    def update(self) -> Status:
        try:
            if self.has_ending:
                return self.driver.step()
            current = self.brain._pass
            if self.updated_in == current:
                return RUNNING
            self.updated_in = current
            function: Callable[..., object] = self.plan.with_literals
            if self.evaluated is not None:
                result = function(self.context, **self.evaluated)
            elif (result := function(self.context)) is RUNNING:
                return RUNNING
        except BaseException as error:
            return self.fail(error)
        return self.take_result(result)

    def take_result(self, result: object) -> Status:
        if result is None:
            self.stop(FINISHED, SUCCEEDED)
            return SUCCEEDED
        if type(result) is not GeneratorType:
            return self.conclude(result, SUCCEEDED)
        self.brain.archetype._unsavable.note(self.plan.definition.callee, IS_A_GENERATOR)
        self.driver, self.has_ending = Driver(self, result), True
        try:
            return self.driver.advance()
        except BaseException as error:
            return self.fail(error)

    def take(self, message: Message) -> Status:
        self.heard = message
        return RUNNING

    def hear(self, message: Message) -> Status:
        if self._belongings is not None and (status := super().hear(message)) is not RUNNING:
            return status
        try:
            return self.driver.hear(message) if self.has_ending else RUNNING
        except BaseException as error:
            return self.fail(error)

    def end(self, reason: StopReason) -> None:
        generator, self.has_ending = self.driver.generator, False
        del self.driver
        generator.close()

    def children(self) -> Sequence[Run[Any]]:
        own = super().children()
        return (*own, self.driver.child) if self.has_ending and self.driver.child is not None else own

    def lasting_children(self) -> Sequence[Run[Any]]:
        return () if self.has_ending else self.children()

    @property
    def starts_over(self) -> bool:
        return self.has_ending or super().starts_over

    def progress(self) -> dict[str, Any]:
        return {"heard": getattr(self, "heard", None)}

    def take_up(self, state: dict[str, Any] | None) -> None:
        if state is not None and isinstance(state.get("heard"), Message):
            self.heard = state["heard"]


def started_plainly(plan: Any, scope: Scope[Any]) -> FunctionRun:
    """Make and start the run of a plain function, for a brain that is not traced and need not make way."""
    run = _new(FunctionRun)
    run.plan = plan
    run.scope = scope
    run.brain = brain = scope.brain
    run.began = brain.now
    run.evaluated = run._belongings = None
    run.updated_in = -1
    run.has_ending = False
    run.context = context = Context()
    context._run = run
    context._scope = scope
    context.brain = brain
    context.agent = brain.agent
    return run


class Driver:
    """Drives a generator, and the nodes that it yields."""

    __slots__ = ("child", "generator", "reply", "run", "wanted")

    def __init__(self, run: FunctionRun, generator: Generator[Any, Any, Any]) -> None:
        self.run = run
        self.generator = generator
        self.child: Run[Any] | None = None
        self.wanted: Any = None
        """The plan of a yielded node that could not start yet."""
        self.reply: Status | None = None

    def step(self) -> Status:
        if self.child is not None:
            return self.after(self.child.update())
        if self.run.updated_in == self.run.brain._pass:
            return RUNNING
        return self.advance()

    def hear(self, message: Message) -> Status:
        if self.child is None or self.run.brain._hold == HOLD_ALL:
            return RUNNING
        status = self.child.hear(message)
        if status is not RUNNING:
            self.run.heard = message
        return self.after(status)

    def after(self, status: Status) -> Status:
        if status is RUNNING:
            return RUNNING
        self.child, self.reply = None, status
        return self.advance()

    def advance(self) -> Status:
        """Resume the generator until it waits, ends, or yields a node that keeps running."""
        run, brain = self.run, self.run.brain
        run.updated_in = brain._pass
        while self.reply is None or not self.is_held():
            if self.wanted is None:
                reply, self.reply = self.reply, None
                try:
                    yielded = self.generator.send(reply)
                    if yielded is None or yielded is RUNNING:
                        return RUNNING
                    self.wanted = self.plan_for(yielded)
                except StopIteration as end:
                    if end.value is RUNNING:
                        # As with any function, that asks for a new call in the next tick.
                        run.has_ending = False
                        del run.driver
                    return run.conclude(end.value, SUCCEEDED)
            if self.is_held() or not brain._open_ledger().take_steps(run.plan.id):
                break
            plan, self.wanted = self.wanted, None
            self.child = plan.run_type(plan, run.scope)
            status = self.child.start()
            if status is RUNNING and (brain._hold < HOLD_UPDATES or plan.is_step):
                status = self.child.update()
            if status is RUNNING:
                break
            self.child, self.reply = None, status
        return RUNNING

    def is_held(self) -> bool:
        return bool(self.run.brain._hold) and not self.run.plan.is_step

    def plan_for(self, yielded: object) -> Any:
        plan = self.run.plan
        if isinstance(yielded, ChildHandle):
            return plan.children[yielded.index]
        if isinstance(yielded, Status | bool | int | float | str):
            raise TypeError(f"{plan.kind} yielded {yielded!r}; yield nothing or a node, and return a result")
        return plan.program.plan_addition(yielded, plan)
