"""The runs of the built-in nodes that have no children."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from ..decisions.form import watched
from ..decisions.timing import TOLERANCE
from ..decisions.transitions import holds
from ..expressions import Type
from ..expressions.arithmetic import number
from ..model.definition import term_of
from ..model.leaves import GROUP_PREFIX
from . import trace
from .bounds import bounded
from .ledger import HAD_EFFECT
from .messages import Message, answers, matches
from .plan import LeafPlan
from .run import Run, Scope
from .status import FAILED, RUNNING, SUCCEEDED, Status

if TYPE_CHECKING:
    from .program import Program


def seconds_of(plan: Any, field: str, scope: Scope[Any]) -> float:
    """Return a field that is a duration. NaN would never be due, so it is an error."""
    seconds = float(number(plan.get(field, scope)))
    if seconds != seconds:
        raise ValueError(f'"{field}" is not a number (NaN)')
    return seconds


class Finished(Run[Any]):
    """Stands for a root that ended in its very start, until an update can report it."""

    __slots__ = ("succeeded",)
    succeeded: bool

    def update(self) -> Status:
        return SUCCEEDED if self.succeeded else FAILED


class ConditionPlan(LeafPlan):
    def __init__(self, definition: Any, program: "Program", run_type: Any, *, is_step: bool) -> None:
        super().__init__(definition, program, run_type, is_step=is_step)
        self.holds: Callable[[Scope[Any]], bool] = self.compile_later(
            "holds", lambda: holds(self.id, watched(term_of(definition.when), self.id, "condition"))
        )


class ConditionRun(Run[ConditionPlan]):
    __slots__ = ()
    plan_type = ConditionPlan

    def update(self) -> Status:
        return SUCCEEDED if self.plan.holds(self.scope) else FAILED


class WaitRun(Run[LeafPlan]):
    __slots__ = ("seconds",)
    plan_type = LeafPlan
    saved: ClassVar[dict[str, Any]] = {"seconds": int | float}

    def start(self) -> Status:
        try:
            self.seconds = seconds_of(self.plan, "seconds", self.scope)
        except Exception as error:
            self.report(error, self.plan.id)
            return FAILED
        return RUNNING

    def update(self) -> Status:
        return SUCCEEDED if self.brain.now - self.began >= self.seconds - TOLERANCE else RUNNING


class WaitForRun(Run[LeafPlan]):
    __slots__ = ("request", "since")
    plan_type = LeafPlan
    saved: ClassVar[dict[str, Any]] = {"request": object}

    def __init__(self, plan: LeafPlan, scope: Scope[Any]) -> None:
        super().__init__(plan, scope)
        self.since = self.brain._deliveries

    def start(self) -> Status:
        try:
            self.request = self.plan.get("request", self.scope)
        except Exception as error:
            self.report(error, self.plan.id)
            return FAILED
        return RUNNING

    def hear(self, message: Message) -> Status:
        definition = self.plan.definition
        if self.since >= self.brain._deliveries or not matches(definition.name, message.name):
            return RUNNING
        try:
            if not answers(self.request, message):
                return RUNNING
            trace.heard(self.brain, self.plan.id, message)
            if definition.into is not None:
                store(self.scope, definition.into, message.data)
        except Exception as error:
            self.report(error, self.plan.id)
            return FAILED
        return FAILED if message.failed else SUCCEEDED


class InstantRun(Run[Any]):
    """A node that does all its work in its start."""

    __slots__ = ()
    plan_type = LeafPlan

    def act(self) -> None:
        raise NotImplementedError

    def start(self) -> Status:
        try:
            self.act()
        except Exception as error:
            self.report(error, self.plan.id)
            return FAILED
        self.brain._progress = HAD_EFFECT
        return SUCCEEDED

    def get(self, field: str) -> Any:
        return self.plan.get(field, self.scope)

    def message_fields(self) -> dict[str, Any]:
        fields = {field: self.get(field) for field in ("request", "failed", "flags", "delay")}
        return {**fields, "data": bounded(self.get("data")), "sender": self.brain.agent}


class SetPlan(LeafPlan):
    @cached_property
    def getters(self) -> dict[str, Callable[[Scope[Any]], Any]]:
        return {key: self.getter(value) for key, value in self.definition.values.items()}


class SetRun(InstantRun):
    __slots__ = ()
    plan_type = SetPlan

    def act(self) -> None:
        for key, get in self.plan.getters.items():
            store(self.scope, key, bounded(get(self.scope)))


class SendRun(InstantRun):
    __slots__ = ()

    def act(self) -> None:
        receiver = self.brain if self.plan.definition.to is None else self.brain._brain_of(self.get("to"))
        fields = self.message_fields()
        if receiver is not None:
            receiver.send(self.plan.definition.name, **fields)


class BroadcastRun(InstantRun):
    __slots__ = ()

    def act(self) -> None:
        brain = self.brain
        director, fields = brain._need_director("broadcast"), self.message_fields()
        for receiver in director._audience(self.get("group"), brain.agent, self.get("radius")):
            if receiver is not brain:
                receiver.send(self.plan.definition.name, **fields)


class CancelRun(InstantRun):
    __slots__ = ()

    def act(self) -> None:
        self.brain.cancel(self.plan.definition.name, request=self.get("request"))


class RaiseRun(InstantRun):
    __slots__ = ()

    def act(self) -> None:
        self.scope.raise_event(
            Message(self.plan.definition.name, bounded(self.get("data")), self.brain.agent)
        )


class LogRun(InstantRun):
    __slots__ = ()

    def act(self) -> None:
        definition = self.plan.definition
        self.scope.context.log(self.get("text"), level=self.get("level"), category=definition.category)


def store(scope: Scope[Any], key: str, value: Any) -> None:
    """Write a blackboard entry. Expressions trust one declared as a number to hold a number."""
    entry = scope.brain._program.blueprint.blackboard.get(key)
    if entry is None:
        scope.context.group[key.removeprefix(GROUP_PREFIX)] = value
        return
    kind = entry._known_type
    if kind is Type.BOOL and value is not None:
        value = bool(value)
    elif kind.is_number and value is not None:
        try:
            value = number(value)
        except TypeError:
            raise TypeError(f'"{key}" is {kind.noun}, and cannot be set to {type(value).__name__}') from None
        if kind is Type.INT and type(value) is not int:
            if value % 1:
                raise TypeError(f'"{key}" is a whole number, and cannot be set to {value}')
            value = number(int(value))
    scope.brain.blackboard[key] = value
