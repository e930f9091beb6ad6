"""The runs of the built-in nodes that have no children."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ...decisions.form import watched
from ...decisions.transitions import holds
from ...expressions.arithmetic import number
from ...model.definition import term_of
from ...rules.timers import TOLERANCE
from ...rules.transitions import matches
from ..core.blackboard import bounded, store
from ..core.messages import Message, answers
from ..core.plan import LeafPlan, Program
from ..core.rest import Rest
from ..core.run import Run, Saved, Scope
from ..core.state import HAD_EFFECT
from ..core.status import FAILED, RUNNING, SUCCEEDED, Status


def seconds_of(plan: Any, field: str, scope: Scope[Any]) -> float:
    """Return a field that is a duration. NaN would never be due, so it is an error."""
    seconds = float(number(plan.get(field, scope)))
    if seconds != seconds:
        raise ValueError(f'"{field}" is not a number (NaN)')
    return seconds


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
    saved = (Saved("seconds", "seconds", int | float),)

    def prepare(self) -> None:
        self.seconds = seconds_of(self.plan, "seconds", self.scope)

    def update(self) -> Status:
        return SUCCEEDED if self.brain.now - self.began >= self.seconds - TOLERANCE else RUNNING

    def can_rest(self, rest: Rest) -> bool:
        rest.end_at(self.began + self.seconds)
        return True

    def waits_for(self) -> dict[str, Any]:
        return {"seconds": self.seconds}


class WaitForRun(Run[LeafPlan]):
    __slots__ = ("request", "since")
    plan_type = LeafPlan
    saved = (Saved("request", "request", object),)

    def set_up(self) -> None:
        self.since = self.brain.deliveries

    def prepare(self) -> None:
        self.request = self.plan.get("request", self.scope)

    def on_message(self, message: Message) -> Status:
        definition = self.plan.definition
        if self.since >= self.brain.deliveries or not matches(definition.name, message.name):
            return RUNNING
        try:
            if not answers(self.request, message):
                return RUNNING
            self.brain.note("heard", self.plan.id, message=message.name)
            if definition.into is not None:
                store(self.scope, definition.into, message.data)
        except Exception as error:
            self.report(error, self.plan.id)
            return FAILED
        return FAILED if message.failed else SUCCEEDED

    def can_rest(self, rest: Rest) -> bool:
        return True

    def waits_for(self) -> dict[str, Any]:
        return {"messages": [self.plan.definition.name]}


class InstantRun(Run[Any]):
    """A node that does all its work in `prepare`."""

    __slots__ = ()
    plan_type = LeafPlan

    def proceed(self, *, updates: bool) -> Status:
        self.brain.progress = HAD_EFFECT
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

    def prepare(self) -> None:
        for key, get in self.plan.getters.items():
            store(self.scope, key, bounded(get(self.scope)))


class SendRun(InstantRun):
    __slots__ = ()

    def prepare(self) -> None:
        owner, to = self.brain.owner, self.get("to")
        receivers = [owner] if self.plan.definition.to is None else owner._receivers(to)
        fields = self.message_fields()
        if self.brain.observer is not None:
            self.tell_observer("send", name=self.plan.definition.name, to=to, **fields)
        for receiver in receivers:
            receiver.send(self.plan.definition.name, **fields)


class BroadcastRun(InstantRun):
    __slots__ = ()

    def prepare(self) -> None:
        member, fields = self.brain.membership("broadcast"), self.message_fields()
        if self.brain.observer is not None:
            self.tell_observer("broadcast", name=self.plan.definition.name, **fields)
        member.broadcast(self.plan.definition.name, fields, self.get("group"), self.get("radius"))


class CancelRun(InstantRun):
    __slots__ = ()

    def prepare(self) -> None:
        self.brain.owner.cancel(self.plan.definition.name, request=self.get("request"))


class RaiseRun(InstantRun):
    __slots__ = ()

    def prepare(self) -> None:
        self.scope.raise_event(
            Message(self.plan.definition.name, bounded(self.get("data")), self.brain.agent)
        )


class LogRun(InstantRun):
    __slots__ = ()

    def prepare(self) -> None:
        definition = self.plan.definition
        self.scope.context.log(self.get("text"), level=self.get("level"), category=definition.category)
