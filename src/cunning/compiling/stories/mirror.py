"""Passes on to a compiled brain what a story and the game's code do to the Python one."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...expressions.access import member
from ...expressions.identity import thing_of
from ...lowering.form import ANY
from ...rules.transitions import matches
from ...runtime import Message
from ...runtime.tooling import RootScope, state_of
from ...scenarios import Harness
from ...scenarios.names import messages_of
from ...scenarios.stubs import StubDirector
from ..driver import MOST_BRAINS
from ..notation import CompiledMessage
from ..remote import Remote
from .answers import Answers
from .edition import Edition
from .values import Converter, Handle, UnplayableError

_NEVER = 2**40


class Before(NamedTuple):
    mirror: "Mirror"
    blackboard: dict[str, Any]
    queued: list[Message]
    generator: int
    controls: int


class Mirror:
    def __init__(self, harness: Harness, edition: Edition, remote: Remote, converter: Converter) -> None:
        self.harness, self._remote, self._converter = harness, remote, converter
        self.answers = Answers(harness, edition, converter)
        self.delivered: set[str] = set()
        """The names of the messages that the brain has taken in this tick."""
        self._state = state = state_of(harness.brain)
        index = edition.archetypes.index(harness.archetype)
        self._types = edition.cast.units[index].types
        self._inputs: dict[str, Any] = {}
        self._patterns = messages_of(harness.archetype)
        self._without_data: set[str] = set()
        self.number = remote.spawn(index, converter.compiled(harness.agent), state.seed, state.offset)
        for field, value in (
            ("group", harness.group_name),
            ("now", state.now),
            ("passes", state.tick_number),
        ):
            remote.command(self.number, field, value)

    def sync_inputs(self) -> None:
        self._set(self._inputs, self._held(dict(self._each_input())))

    def _each_input(self) -> Iterator[tuple[str, Any]]:
        functions = self.harness.brain.archetype._blueprint.names.functions
        for name in self.harness.archetype.inputs:
            # If the brain reads an input that the agent lacks, that is its own error.
            with contextlib.suppress(Exception):
                context = RootScope(self._state).context if name in functions else None
                yield name, member(self.harness.agent, name) if context is None else functions[name](context)

    def _held(self, values: dict[str, Any]) -> dict[str, Any]:
        names = (name for name in values if name in self._types)
        return {
            name: self._converter.compiled(values[name], self._types[name], f'"{name}"') for name in names
        }

    def _set(self, held: dict[str, Any], values: dict[str, Any]) -> None:
        # By their text, since NaN differs from itself, and -0 and true equal 0 and 1.
        changed = {
            name: each for name, each in values.items() if name not in held or repr(held[name]) != repr(each)
        }
        if changed:
            self._remote.command(self.number, "set", *(each for pair in changed.items() for each in pair))
            held |= changed

    def before(self) -> Before:
        state = self._state
        queued, controls = (
            [*(state.delayed or ()), *state.inbox],
            len(state.tick.controls if state.tick else ()),
        )
        return Before(self, self._held(state.blackboard), queued, state.random()._state, controls)

    def pass_on_changes(self, before: Before) -> None:
        now = self.before()
        had, has = ({id(each) for each in side.queued} for side in (before, now))
        if now.controls > before.controls or had - has:
            raise UnplayableError(
                "one of the game's actions stops, restarts or replans a brain, or cancels a message"
            )
        self._set(before.blackboard, now.blackboard)
        if now.generator != before.generator:
            self._remote.reseed(self.number, now.generator)
        for message in (each for each in now.queued if id(each) not in had):
            self._remote.command(self.number, "send", self._compiled(message))

    def _compiled(self, message: Message) -> CompiledMessage:
        try:
            return self._converter.message(message, with_data=True)
        except UnplayableError:
            if any(matches(pattern, message.name) for pattern in self._patterns):
                raise
        # Only the game's actions read it, and they get the brain's own.
        self._without_data.add(message.name)
        return self._converter.message(message, with_data=False)

    def carries_data(self, name: object) -> bool:
        return name not in self._without_data


class StandIns:
    """Compiled code sends only to brains, so each stand-in gets one that is never ticked."""

    def __init__(self, remote: Remote, converter: Converter) -> None:
        self._remote, self._converter = remote, converter
        self._numbers: dict[Handle, int] = {}

    def add(self, thing: object) -> None:
        handle = self._converter.compiled(thing, ANY, "a receiver")
        if not isinstance(handle, Handle):
            raise UnplayableError(f"compiled code sends only to a thing; write {{name: {thing}}}")
        if handle not in self._numbers:
            if self._remote.count >= MOST_BRAINS:
                raise UnplayableError(f"this has more than the limit of {MOST_BRAINS} brains and stand-ins")
            self._numbers[handle] = self._remote.spawn(0, handle, 0, 0)
            self._remote.command(self._numbers[handle], "ticked_in", _NEVER)

    def take_messages(self) -> Iterator[tuple[Handle, list[CompiledMessage]]]:
        for handle, number in self._numbers.items():
            yield handle, self._remote.queue(number)
            self._remote.command(number, "clear")


def sync_capacities(
    director: StubDirector, given: dict[Any, int], remote: Remote, converter: Converter
) -> None:
    """A story knows a token only by its label, so its value is taken from the brain's asking about it."""
    capacities = director.capacities
    named = {key: capacities[key] for key in list(capacities.asked_about) if key in capacities}
    if named != given:
        remote.command(0, "no_capacities")
        for key, capacity in named.items():
            remote.command(0, "capacity", converter.compiled(thing_of(key), ANY, "a token"), capacity)
        given.clear()
        given |= named
