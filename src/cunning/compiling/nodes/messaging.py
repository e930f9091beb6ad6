"""The nodes that send, withdraw and wait for messages, and `log`."""

import math
from typing import Any

from ...lowering import leaves
from ...lowering.form import ANY, BOOL, FLOAT, LONG, TEXT, THING, Value
from ...lowering.node import Event, Site
from ...lowering.unit import FAILED, RUNNING, STATUS, SUCCEEDED
from ..inference import mapping_in
from ..messages import RaisedEvents, answers, enqueue, new_message, withdraw
from ..values import box, fits, is_none, is_same, unbox
from .base import CompiledNode


class WaitFor(CompiledNode, leaves.WaitFor):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.request = None if definition.request is None else self.slot("request", ANY)

    def write_start(self) -> Value:
        with self.code.block(STATUS) as block, self.attempt(block):
            if self.request is not None:
                self.request.set(self.get("request", ANY))
            block.leave(super().write_start())
        return block.result

    def write_event(self, event: Event) -> Value:
        message = event.value
        with self.code.block(STATUS, RUNNING) as block, self.attempt(block):
            block.leave_if(~self.hears(message))
            if self.request is not None:
                block.leave_if(~answers(self.request.get(), message))
            if self.definition.into is not None:
                self.code.fail_if(message["is_mapping"], "the data is a mapping, which no entry can hold")
                self.terms.store_result(self.definition.into, message["data"])
            block.leave(message["failed"].select(FAILED, SUCCEEDED, STATUS))
        return block.result


class _Sending(CompiledNode, leaves.Instant):
    def message(self, **fields: Any) -> Value:
        """Evaluate some fields and the data, and return the message. It lasts until the next is made."""
        given = {name: self.get(name, type) for name, type in fields.items()}
        keys, payload = mapping_in(self.term("data")), self.cast.types.payload
        values = {key: self.terms.typed(term, payload[key]) for key, term in (keys or {}).items()}
        given |= {"data": self.get("data", ANY)} if keys is None else {"is_mapping": self.flag(True)}
        message = new_message(self.cast, self.brain, self.brain["outgoing"], self.definition.name)
        for name, value in {**given, "sender": box(self.brain["agent"])}.items():
            message[name] = value
        for key, value in values.items():
            message["payload"][key], message[f"has key {key}"] = value, True
        return message

    def outgoing(self) -> Value:
        return self.message(request=ANY, failed=BOOL, flags=LONG, delay=FLOAT)

    def send(self, receiver: Value, message: Value) -> None:
        if not isinstance(self.definition.delay, int | float):
            is_valid = (message["delay"] >= 0.0) & (message["delay"] < math.inf)
            self.code.fail_if(~is_valid, "a delay is a finite number of seconds, 0 or more")
        enqueue(self.cast, receiver, message)


class Send(_Sending):
    def perform(self) -> None:
        if self.definition.to is None:
            self.send(self.brain, self.outgoing())
            return
        to = self.get("to", ANY)
        self.code.fail_if(~fits(to, THING), '"to" is not the agent of a brain')
        message = self.outgoing()
        for other in self.cast.each_linked(self.brain["director"]["first"]):
            with self.code.when(other["agent"].equals(unbox(to, THING))):
                self.send(other, message)


class Broadcast(_Sending):
    def perform(self) -> None:
        code, brain, has_radius = self.code, self.brain, self.definition.radius is not None
        message, group = self.outgoing(), self.get("group", ANY)
        radius = self.get("radius", FLOAT) if has_radius else code.constant(FLOAT, -1)
        is_due = (radius >= 0.0) | (not has_radius)
        with (
            code.when(is_due),
            code.when(~self.cast.ask("broadcast", brain, message, group, radius, node=self.definition)),
        ):
            here = self.terms.position_of(box(brain["agent"])).named("here") if has_radius else group
            for other in self.cast.each_linked(brain["director"]["first"]):
                with code.when(other.differs(brain.to(other.type))), code.block(name="passed") as block:
                    if self.definition.group is not None:
                        block.leave_if(~(is_none(group) | is_same(group, other["group"])))
                    if has_radius:
                        block.leave_if(other["agent"].equals(None))
                        there = self.terms.position_of(box(other["agent"]))
                        block.leave_if(~(self.terms.distance(there, here) <= radius))
                    self.send(other, message)


class Raise(_Sending):
    def perform(self) -> None:
        events = self.site.scope.events
        assert isinstance(events, RaisedEvents)
        events.add(self.message())


class Cancel(CompiledNode, leaves.Instant):
    def perform(self) -> None:
        withdraw(self.brain, self.definition.name, self.get("request", ANY))


class Log(CompiledNode, leaves.Instant):
    def perform(self) -> None:
        text, level = self.get("text", ANY), self.get("level", TEXT)
        self.cast.call("write_log", self.brain, level, self.definition.category, text)
