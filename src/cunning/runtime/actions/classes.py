"""The run of an action written as a class."""

import dataclasses
import enum
from typing import Any, cast

from ..core.messages import Message
from ..core.rest import Rest
from ..core.run import Run
from ..core.status import RUNNING, Status, StopReason
from .runs import ActionRun


class ClassRun(ActionRun):
    __slots__ = ("instance",)

    def start(self) -> Status:
        status = ActionRun.start(self)
        return status if self.context is None else self.start_instance()

    def start_instance(self) -> Status:
        try:
            self.instance: Any = self.function()
            self.has_ending = True
            result = self.instance.start(self.context)
        except BaseException as error:
            return self.fail(error)
        return RUNNING if result is None else self.conclude(result, RUNNING)

    def update(self) -> Status:
        current = self.brain.passes
        if self.updated_in == current:
            return RUNNING
        self.updated_in = current
        try:
            result = self.instance.update(self.context)
        except BaseException as error:
            return self.fail(error)
        return RUNNING if result is None or result is RUNNING else self.conclude(result, RUNNING)

    def can_rest(self, rest: Rest) -> bool:
        update = getattr(self.instance.update, "__func__", None)
        if (seconds := self.instance._idle_until(self.context, update)) is None:
            return False
        rest.end_at(self.began + seconds)
        return True

    def take(self, message: Message) -> Status:
        try:
            result = self.instance.on_message(self.context, message)
        except BaseException as error:
            return self.fail(error)
        return self.conclude(result, RUNNING)

    def end(self, reason: StopReason) -> None:
        self.has_ending = False
        self.instance.stop(self.context, reason)

    def is_whole(self) -> bool:
        return self.has_ending

    def progress(self) -> dict[str, Any]:
        """Keep the attributes that making the instance again would not give back."""
        declared = {field.name: field.default for field in dataclasses.fields(self.instance)}
        as_made = declared | self.plan.literals
        fields, members = {}, {}
        for name in (*declared, *getattr(self.instance, "__dict__", ())):
            value: Any = getattr(self.instance, name, dataclasses.MISSING)
            if value is as_made.get(name, dataclasses.MISSING) and name not in self.plan.expressions:
                continue
            if isinstance(value, enum.Enum) and isinstance(as_made.get(name), value.__class__):
                members[name] = value.name
            elif value is not dataclasses.MISSING:
                fields[name] = value
        return {"fields": fields, "members": members}

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        """Give the instance the new plan's equal arguments, or a save would take the old for run state."""
        super().restore(state, children)
        if self.has_ending and "fields" in state:
            for name in self.plan.literals.keys() - state["fields"].keys() - state["members"].keys():
                if name in self.instance.__dataclass_fields__ and hasattr(self.instance, name):
                    object.__setattr__(self.instance, name, self.plan.literals[name])

    def take_up(self, state: dict[str, Any] | None) -> None:
        if state is None:
            return
        self.instance, self.has_ending = self.function(), True
        members = {
            name: type(getattr(self.instance, name))[member] for name, member in state["members"].items()
        }
        for name, value in (state["fields"] | members).items():
            if name.startswith("__") or (
                callable(getattr(type(self.instance), name, None))
                and name not in self.plan.definition.callee.fields
            ):
                raise ValueError(f'"{name}" is not a field of {self.plan.kind}')
            object.__setattr__(self.instance, name, value)

    def resume(self) -> None:
        if not self.has_ending:
            if (status := self.start_instance()) is not RUNNING:
                self.instance, self.__class__ = status, _Ended
            return
        try:
            self.instance.resume(self.context)
        except Exception as error:
            self.report(error, self.plan.id)


class _Ended(ClassRun):
    """Started over after loading, and ended at once. `instance` is the status for its next update."""

    __slots__ = ()
    starts_over = True

    def update(self) -> Status:
        return cast(Status, self.instance)
