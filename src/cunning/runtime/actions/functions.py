"""The run of an action written as a function or a generator."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from types import GeneratorType
from typing import Any

from ..core.archetype import IS_A_GENERATOR
from ..core.messages import Message
from ..core.rest import Rest
from ..core.run import Run
from ..core.status import RUNNING, SUCCEEDED, Status, StopReason
from .runs import ActionRun, ChildHandle


class FunctionRun(ActionRun):
    __slots__ = ("driver",)
    yields_nodes = True

    driver: Driver
    """Set, as `has_ending` tells, only while a generator is running."""

    def update(self) -> Status:
        current = self.brain.passes
        try:
            if self.has_ending:
                return self.driver.step()
            if self.updated_in == current:
                return RUNNING
            self.updated_in = current
            function = self.function
            result = function(self.context)
        except BaseException as error:
            return self.fail(error)
        return result if result is RUNNING else self.take_result(result)

    def can_rest(self, rest: Rest) -> bool:
        return self.has_ending and self.driver.child is not None and self.driver.child.can_rest(rest)

    def take_result(self, result: object) -> Status:
        if result is None:
            return self.finish(SUCCEEDED)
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

    def on_message(self, message: Message) -> Status:
        if self.resources is not None and (status := super().on_message(message)) is not RUNNING:
            return status
        try:
            return self.driver.on_message(message) if self.has_ending else RUNNING
        except BaseException as error:
            return self.fail(error)

    def end(self, reason: StopReason) -> None:
        generator, self.has_ending = self.driver.generator, False
        del self.driver
        generator.close()

    def children(self) -> Sequence[Run[Any]]:
        own = super().children()
        return (*own, self.driver.child) if self.has_ending and self.driver.child is not None else own

    def reloaded_children(self) -> Sequence[Run[Any]]:
        return () if self.has_ending else self.children()

    @property
    def starts_over(self) -> bool:
        return self.has_ending or super().starts_over

    def progress(self) -> dict[str, Any]:
        return {"heard": getattr(self, "heard", None)}

    def take_up(self, state: dict[str, Any] | None) -> None:
        if state is not None and isinstance(state.get("heard"), Message):
            self.heard = state["heard"]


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
        if self.run.updated_in == self.run.brain.passes:
            return RUNNING
        return self.advance()

    def on_message(self, message: Message) -> Status:
        if self.child is None or not self.run.may_deliver():
            return RUNNING
        status = self.child.on_message(message)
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
        run.updated_in = brain.passes
        while self.reply is None or run.may_start():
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
            if not run.may_start() or not brain.open_tick().take_step(run.plan.id):
                break
            plan, self.wanted = self.wanted, None
            self.child = plan.new_run(run.scope)
            status = self.child.begin()
            if status is RUNNING:
                break
            self.child, self.reply = None, status
        return RUNNING

    def plan_for(self, yielded: object) -> Any:
        plan = self.run.plan
        if isinstance(yielded, ChildHandle):
            return plan.children[yielded.index]
        if isinstance(yielded, Status | bool | int | float | str):
            raise TypeError(f"{plan.kind} yielded {yielded!r}; yield nothing or a node, and return a result")
        return plan.program.plan_addition(yielded, plan)
