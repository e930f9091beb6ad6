"""Wraps a brain's actions and functions, so that the compiled code can be kept in step with them."""

import functools
from collections.abc import Callable, Generator, Iterator, Mapping
from types import GeneratorType
from typing import Any, cast

from ...expressions import Apply, Const, Invoke, Read, Source, Term
from ...lowering import unit
from ...model.calls import Call
from ...runtime import FAILED, RUNNING, SUCCEEDED, Action, Context, Message, Status, StopReason
from ...runtime.tooling import state_of
from ...scenarios.stubbing import Stubbed
from ...scenarios.stubs import script_of
from .lockstep import Callback, Lockstep
from .mirror import Mirror
from .values import UnplayableError, fields_of

_NUMBERS = {RUNNING: unit.RUNNING, SUCCEEDED: unit.SUCCEEDED, FAILED: unit.FAILED}


class Spy:
    """Tells the lockstep of one brain's callbacks. It observes the brain too, for those that run no code."""

    def __init__(self, lockstep: Lockstep, mirror: Mirror) -> None:
        self._lockstep, self._mirror = lockstep, mirror
        self.answers, self.catch_up = mirror.answers, lockstep.catch_up
        self._new_functions: set[str] = set()

    def expect(self, kind: str, id: str, details: dict[str, Any]) -> None:
        if kind == "update" and id not in self._new_functions:
            # The game may have changed a list in place since the start.
            details.pop("args", None)
        self._new_functions.discard(id)
        self._lockstep.expect(Callback(self._mirror, kind, id, details))

    def reply(self, result: object, if_none: Status) -> None:
        status = (
            if_none
            if result is None
            else result
            if isinstance(result, Status)
            else SUCCEEDED
            if result
            else FAILED
        )
        self._lockstep.reply(_NUMBERS.get(status, unit.FAILED))

    def give_up(self, why: str) -> None:
        self._lockstep.problem = self._lockstep.problem or UnplayableError(why)

    def note(self, kind: str, owner: str, values: Mapping[str, Any]) -> None:
        node: Any = self._mirror.harness.brain.archetype._blueprint.by_id.get(owner)
        if kind == "start" and not isinstance(node.callee.code, type):
            self.expect(kind, owner, {})
            self.reply(None, RUNNING)
            self._new_functions.add(owner)
        elif kind == "stop":
            self.expect(kind, owner, {"reason": StopReason[values["reason"]].value})
            self._lockstep.reply(None)
        elif kind == "message":
            self._mirror.delivered.add(values["name"])
        elif kind in ("send", "broadcast"):
            self._lockstep.note_sent(values)
            if kind == "broadcast":
                self.expect(kind, values["name"], {"message": dict(values)})
                self._lockstep.reply(False)

    def read(self, text: str, value: object, is_input: bool) -> None:
        """Only what comes of a read is compared."""

    def saw(self, about: Mapping[str, str], holds: bool) -> None:
        """Likewise."""

    def step_ended(self) -> None:
        """The player knows."""


def _spy(ctx: Context[Any]) -> Spy:
    return cast(Spy, script_of(ctx).spy)


def _about(ctx: Context[Any], **more: Any) -> dict[str, Any]:
    return {"elapsed": ctx.elapsed, "target": ctx.target, **more}


class Spied(Stubbed):
    def action_code(self, call: Call) -> Any:
        code = super().action_code(call)
        return _spied_class(code, call) if isinstance(code, type) else _spied_function(code, call)

    def term(self, term: Term) -> Term:
        stubbed = super().term(term)
        if isinstance(stubbed, Invoke) and stubbed.name:
            spied = functools.partial(_call, stubbed.name, stubbed.function)
            return Invoke(spied, stubbed.operands, stubbed.type, stubbed.name)
        if isinstance(stubbed, Apply) and stubbed.operation == ".":
            owner, name = stubbed.operands
            if not (isinstance(owner, Read) and owner.source is Source.CONTEXT and owner.name != "target"):
                spied = functools.partial(_read, cast(Const, name).value)
                return Apply(".", (Invoke(spied, (owner,), owner.type), name), stubbed.type)
        return stubbed


def _call(name: str, function: Callable[..., object], ctx: Context[Any], *arguments: object) -> object:
    spy, before = _spy(ctx), state_of(ctx.brain).random()._state
    result = function(ctx, *arguments)
    after = state_of(ctx.brain).random()._state
    spy.answers.note_call(name, arguments, result, None if after == before else after)
    return result


def _read(name: str, ctx: Context[Any], owner: object) -> object:
    _spy(ctx).answers.note_read(name, owner)
    return owner


def _spied_class(code: Any, call: Call) -> type:
    class Spying(Action):
        def __init__(self, /, **arguments: Any) -> None:
            # Past the metaclass, whose job is to make a node of a call.
            self.action, self.arguments = type.__call__(code, **arguments), arguments

        def call_back(self, kind: str, method: Any, ctx: Context[Any], *given: Any, **details: Any) -> Any:
            spy = _spy(ctx)
            spy.expect(kind, call.id, _about(ctx, **details))
            result = method(ctx, *given)
            spy.reply(result, RUNNING)
            return result

        def start(self, ctx: Context[Any]) -> Any:
            return self.call_back("start", self.action.start, ctx, args=self.arguments)

        def update(self, ctx: Context[Any]) -> Any:
            return self.call_back("update", self.action.update, ctx)

        def on_message(self, ctx: Context[Any], message: Message) -> Any:
            return self.call_back("message", self.action.on_message, ctx, message, message=fields_of(message))

        def stop(self, ctx: Context[Any], reason: StopReason) -> None:
            # The stop is compared once it has been noted, so that what its clean-ups do is part of it.
            _spy(ctx).catch_up()
            self.action.stop(ctx, reason)

    return Spying


def _spied_function(code: Any, call: Call) -> Callable[..., object]:
    """A function has only updates, so its start and stop are taken from the brain's notes."""

    def spied(ctx: Context[Any], /, **arguments: Any) -> object:
        spy = _spy(ctx)
        spy.expect("update", call.id, _about(ctx, args=arguments))
        result = code(ctx, **arguments)
        if type(result) is GeneratorType:
            return _spied_generator(result, call, ctx)
        _reply(ctx, result, SUCCEEDED)
        return result

    return spied


def _reply(ctx: Context[Any], result: object, if_none: Status) -> None:
    spy = _spy(ctx)
    # This clean-up runs before the action's own, which may change what the compiled code is yet to read.
    ctx.defer(spy.catch_up)
    spy.reply(result, if_none)


def _spied_generator(steps: Generator[Any, Any, Any], call: Call, ctx: Context[Any]) -> Iterator[None]:
    spy = _spy(ctx)
    while True:
        try:
            yielded = next(steps)
        except StopIteration as end:
            _reply(ctx, end.value, SUCCEEDED)
            return end.value  # type: ignore[no-any-return]
        if yielded is not None and yielded is not RUNNING:
            spy.give_up(f"{call.word} yields a node, which an action of compiled code cannot")
        _reply(ctx, None, RUNNING)
        try:
            yield
        except GeneratorExit:
            spy.catch_up()
            steps.close()
            raise
        spy.expect("update", call.id, _about(ctx))
