"""The lifecycle that all actions share, and the game's own, which are its callbacks."""

import enum
from typing import Any

from ...expressions import Const, Term
from ...lowering.form import BOOL, FLOAT, LIST, Value, Variable
from ...lowering.node import Event, Site, subroutine
from ...lowering.reactive import ReactiveSelector
from ...lowering.unit import ERROR, FAILED, FINISHED, IDLE, REASON, RUNNING, STATUS
from ...model.definition import term_of
from .base import CompiledNode


class Action(CompiledNode):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.has_actions = self.listens = True
        self.stops_quietly = False
        self.is_new = self.unit.delivery_mark(self, "new")
        may_take_over = not site.is_step and any(isinstance(node, ReactiveSelector) for node, _ in site.above)
        self.has_begun = self.slot("has begun", BOOL) if may_take_over else None
        """False if the branch that made way for it has stopped the brain. It then needs no stop."""

    def term(self, field: str) -> Term:
        value = self.definition.arguments[field]
        return Const(value.name.lower()) if isinstance(value, enum.Enum) else term_of(value)

    def write_start(self) -> Value:
        with self.code.block(STATUS) as block:
            for node, child in self.site.above:
                node.make_way(child)
            if self.has_begun is not None:
                self.has_begun.set(~self.is_stopping())
                block.leave_if(self.is_stopping(), RUNNING)
            self.is_new.set()
            with self.attempt(block):
                self.take_arguments()
            block.leave(self.conclude(self.begin()))
        return block.result

    def take_arguments(self) -> None:
        raise NotImplementedError

    def begin(self) -> Value:
        raise NotImplementedError

    def end(self, reason: Value) -> None:
        pass

    def conclude(self, status: Value) -> Value:
        """Stop, if it has ended itself. `IDLE` stands for an error."""
        result = Variable(self.code, STATUS, status, "status")
        with self.code.when(status.differs(RUNNING), usually=False):
            result.set(self.finish(status))
        return result.get()

    @subroutine
    def finish(self, status: Value) -> Value:
        self.code.writing.function.is_kept_apart = True
        self.end(status.equals(IDLE).select(ERROR, FINISHED, REASON))
        with self.code.when(status >= FAILED):
            self.site.scope.note_failure(is_refusal=False)
        return status.equals(IDLE).select(FAILED, status)

    def write_stop(self, reason: Value) -> None:
        with self.code.when(self.flag(True) if self.has_begun is None else self.has_begun.get()):
            self.end(reason)


class GameAction(Action):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.signature = self.cast.types.actions[definition.word]
        self.record = self.slot("action", self.cast.actions[definition.word])
        self.began = self.slot("began", FLOAT)
        self.is_updated = self.unit.tick_mark(self, "updated")

    def take_arguments(self, *, only_lists: bool = False) -> None:
        action, signature, given = self.record.get(), self.signature, self.definition.arguments
        for name in (*given, *(name for name in signature.arguments if name not in given)):
            type, default = signature.arguments[name], Const(signature.defaults.get(name))
            if type == LIST or not only_lists:
                is_known = name in given or name in signature.defaults
                term = self.term(name) if name in given else default
                action["args"][name] = self.terms.typed(term, type) if is_known else None
        if not only_lists:
            for name, (type, value) in signature.state.items():
                action["state"][name] = self.terms.typed(Const(value), type)

    def begin(self) -> Value:
        action = self.record.get()
        for name in sorted(self.signature.optional):
            action[f"has {name}"] = name in self.definition.arguments
        self.began_now(self.began)
        self.is_updated.clear()
        action["id"], action["data"] = self.definition.id, None
        if self.site.scope.target is not None:
            action["target"] = self.terms.target()
        return self.call_back("start")

    def call_back(self, name: str, *given: Value) -> Value:
        action = self.record.get()
        action["elapsed"] = self.unit.now.get() - self.began.get()
        return self.cast.call(
            f"{self.definition.word} {name}", self.brain, action, *given, node=self.definition
        ).named("status")

    def write_update(self) -> Value:
        with self.code.block(STATUS, RUNNING) as block:
            block.leave_if(self.is_updated.holds(), usually=False)
            self.is_updated.set()
            block.leave(self.conclude(self.call_back("update")))
        return block.result

    def write_event(self, event: Event) -> Value:
        with self.code.block(STATUS, RUNNING) as block:
            block.leave_if(self.is_new.holds())
            block.leave(self.conclude(self.call_back("message", event.value)))
        return block.result

    def end(self, reason: Value) -> None:
        self.call_back("stop", reason)

    def resume(self) -> None:
        self.record.get()["data"] = None
        with self.code.block() as block, self.attempt(block, None):
            # A list's memory is the game's, so no save has it.
            self.take_arguments(only_lists=True)
        self.call_back("resume")
