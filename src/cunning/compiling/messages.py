"""Messages: a brain's queue, a machine's raised events, and the copies that expressions read."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..lowering import maths
from ..lowering.form import BOOL, FLOAT, TEXT, WORD, Column, Record, Value, Variable, routine
from ..lowering.unit import KeptMessage
from ..rules.timers import TOLERANCE
from ..rules.transitions import matches
from ..runtime.tooling import STEP_LIMIT
from .cast import Cast
from .values import is_none, is_same

if TYPE_CHECKING:
    from .unit import CompiledUnit


@routine
def copy_from(message: Value, other: Value) -> None:
    def copy(to: Value, source: Value) -> None:
        assert isinstance(to.type, Record)
        for field in to.type.fields.values():
            if field.is_owned:
                copy(to[field], source[field])
            else:
                to[field] = source[field]

    copy(message, other)


@routine
def remove_at(queue: Value, at: Value) -> None:
    queue["count"] -= 1
    for index in queue.code.counting(queue["count"], at):
        copy_from(queue["items", index], queue["items", index + 1])


def answers(request: Value, message: Value) -> Value:
    """A listener with a request id ignores the messages that carry another."""
    return is_none(request) | is_none(message["request"]) | is_same(request, message["request"])


def new_message(cast: Cast, brain: Value, message: Value, name: str) -> Value:
    """Clear a message, and give it a name that is known as the code is written."""
    copy_from(message, brain["director"]["no_message"])
    message["name"], message["heard_as"], message["is_set"] = name, number_of(cast, name), True
    return message


def number_of(cast: Cast, name: str) -> int:
    return next((number for number, pattern in _narrowest_first(cast) if matches(pattern, name)), 0)


def _narrowest_first(cast: Cast) -> list[tuple[int, str]]:
    def width(pair: tuple[int, str]) -> tuple[bool, int]:
        return pair[1] == "*" or pair[1].endswith(".*"), -len(pair[1])

    return sorted(enumerate(cast.patterns, 1), key=width)


@routine
def give_name(cast: Cast, brain: Value, message: Value, name: Value) -> None:
    """Give a message a name that the game chose. C keeps a copy, since the game's own may not last."""
    code = cast.code
    message["is_set"], message["heard_as"] = True, 0
    with code.block(name="named") as block:
        for number, pattern in _narrowest_first(cast):
            if pattern.endswith(".*"):
                is_match = name.equals(pattern[:-2]) | name.apply("starts with", pattern[:-1], gives=BOOL)
            else:
                is_match = name.equals(pattern) if pattern != "*" else code.constant(BOOL, True)
            with code.when(is_match):
                message["heard_as"] = number
                block.leave()
    message["name"] = keep_text(cast, brain, name)


@routine
def keep_text(cast: Cast, brain: Value, text: Value) -> Value:
    kept = cast.code.perform(TEXT, "keep", brain["director"]["texts"], text).named("kept")
    with cast.code.when(kept.differs(text)):
        cast.report_overflow(brain, "there is no room for more text", "text")
    return kept


@routine
def enqueue(cast: Cast, brain: Value, message: Value) -> Value:
    """Queue a copy, and return that. One that is dropped can be written to all the same."""
    code, queue, director = cast.code, brain["queue"], brain["director"]
    with code.block(cast.message, brain["dropped"]) as block:
        block.leave_if(brain["is_stopped"])
        with code.when(queue["count"] >= cast.capacities.queue):
            cast.report_overflow(brain, "the queue is full, so a message was dropped", "queue")
            block.leave()
        copy_from(queued := queue["items", queue["count"]].named("queued"), message)
        queue["count"] += 1
        queued["outlasts_stop"] = False
        # It is timed as if its receiver had ticked already, so that the order of ticking is no matter.
        is_late = (director["is_ticking"] & (brain["ticked_in"] < director["frame"])).named("has yet to tick")
        queued["sent_in"] = brain["passes"] + is_late.to(brain["passes"].type)
        queued["sent_at"] = brain["now"] + is_late.select(director["dt"], 0.0)
        block.leave(queued)
    return block.result


@routine
def take_next(cast: Cast, brain: Value) -> Value:
    """Move the earliest message that is due, and was sent before this tick, to `hearing`, if any is."""
    code, queue = cast.code, brain["queue"]
    prompt, delayed = (Variable(code, WORD, -1, name) for name in ("prompt", "delayed"))
    due, now = (Variable(code, FLOAT, brain["now"], name) for name in ("due", "now"))
    with code.block(name="scanned") as block:
        for index in code.counting(queue["count"]):
            message = queue["items", index].named("message")
            block.leave_if(message["sent_in"] >= brain["passes"])
            with code.when(~(message["delay"] > 0.0)):
                prompt.set(index)
                now.set(maths.least(message["sent_at"], brain["now"]))
                block.leave()
            # Rounding in a sum of `dt`s must not put a message ahead of an earlier one that is due with it.
            at = (message["sent_at"] + message["delay"]).named("due at")
            with code.when((delayed.get() < 0) | (at + TOLERANCE < due.get())):
                delayed.set(index)
                due.set(at)
    is_due = (delayed.get() >= 0) & (due.get() <= now.get() + TOLERANCE)
    chosen = is_due.select(delayed.get(), prompt.get()).named("chosen")
    with code.when(chosen >= 0):
        copy_from(brain["hearing"], queue["items", chosen])
        remove_at(queue, chosen)
    return chosen >= 0


@routine
def withdraw(brain: Value, name: Value, request: Value) -> None:
    code, queue = brain.code, brain["queue"]
    count = queue["count"].named("count")
    for passed in code.counting(count):
        message = queue["items", index := (count - 1 - passed).named("at")].named("message")
        with code.when(
            message["name"].equals(name) & (is_none(request) | is_same(request, message["request"]))
        ):
            remove_at(queue, index)


@dataclass
class StoredMessage(KeptMessage):
    column: Column

    def keep(self, message: Value | None) -> None:
        if message is None:
            self.get()["is_set"] = False
        else:
            copy_from(self.get(), message)

    def get(self) -> Value:
        return self.column.get()


@dataclass
class RaisedEvents:
    unit: "CompiledUnit"
    queue: Column
    taken: Column
    is_unsettled: Column

    def clear(self) -> None:
        self.queue.get()["count"] = 0

    def has_any(self) -> Value:
        brain = self.unit.code.this
        with self.unit.code.when((brain["events_taken"] >= STEP_LIMIT) & (self.queue.get()["count"] > 0)):
            sentence = f"this tick passed the limit of {STEP_LIMIT:,} steps, in a cycle of raised events"
            self.unit.cast.report(brain, sentence)
            self.clear()
        return self.queue.get()["count"] > 0

    def take(self) -> Value:
        self.unit.code.this["events_taken"] += 1
        copy_from(self.taken.get(), self.queue.get()["items", 0])
        remove_at(self.queue.get(), 0)
        return self.taken.get()

    def announce(self, name: str) -> None:
        brain = self.unit.code.this
        self.add(new_message(self.unit.cast, brain, brain["outgoing"], name))

    def add(self, event: Value) -> None:
        self.is_unsettled.set(True)
        _raise_event(self.unit.cast, self.unit.code.this, self.queue.get(), event)


@routine
def _raise_event(cast: Cast, brain: Value, queue: Value, event: Value) -> None:
    with cast.code.block() as block:
        with cast.code.when(queue["count"] >= cast.capacities.queue):
            cast.report_overflow(brain, "too many events are raised, so one was dropped", "queue")
            block.leave()
        copy_from(queue["items", queue["count"]], event)
        queue["count"] += 1
