"""Keeps compiled brains in step with those of a story, and finds where the two first disagree.

The Python brain leads. When it is about to call an action, the compiled code is run up to its own next
callback, which must be the same. The action then runs once, and both get its result and what it changed.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...lowering import unit
from ...lowering.form import ANY
from ...model.calls import Call
from ...runtime import StopReason
from ...runtime.tooling import state_of
from ...scenarios import Harness
from ...scenarios.stubs import StubDirector
from ..remote import Remote, ToolError
from .edition import Edition
from .mirror import Before, Mirror, StandIns, sync_capacities
from .values import Converter, UnplayableError, fields_of

_VERBS = {"start": "starts", "update": "updates", "message": "gives a message to", "stop": "stops"}
_REASONS = [reason.value for reason in StopReason]


class DisagreementError(Exception):
    def __init__(self, mirror: Mirror, of_the_brain: str, of_the_code: str) -> None:
        super().__init__(f"the brain {of_the_brain}, but the compiled code {of_the_code}")
        self.member = mirror.harness.name


class Callback(NamedTuple):
    mirror: Mirror
    kind: str
    name: str
    """The id of the action's node, or the name of a broadcast."""
    details: dict[str, Any]

    def __str__(self) -> str:
        node = self.mirror.harness.archetype._blueprint.by_id.get(self.name)
        what = f"{node.word} ({self.name})" if isinstance(node, Call) else self.name
        whose = self.mirror.harness.name and f" for {self.mirror.harness.name}"
        return f"{_VERBS.get(self.kind, 'broadcasts')} {what}{whose}"


class Lockstep:
    """What goes wrong is kept in `problem`, since inside a tick an exception would pass for the game's."""

    def __init__(
        self, edition: Edition, remote: Remote, director: StubDirector, *, has_game_code: bool
    ) -> None:
        self.problem: DisagreementError | UnplayableError | ToolError | OSError | None = None
        self.mirrors: list[Mirror] = []
        self._edition, self._remote, self._director = edition, remote, director
        self._has_game_code = has_game_code
        self._converter = Converter()
        self._stand_ins = StandIns(remote, self._converter)
        self._capacities: dict[Any, int] = {}
        self._next_line: str | None = None
        """What makes the compiled code go on. It is held back until the brain has got as far."""
        self._waiting: Callback | None = None
        """The callback that the compiled code has made, and the brain is yet to."""
        self._before: list[Before] | None = None
        self._sent: list[Mapping[str, Any]] = []
        remote.answer = lambda hook, brain, *given: self._answer(hook, self._mirror(brain), given)

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (DisagreementError, UnplayableError, ToolError, OSError) as error:
            self.problem = self.problem or error

    def add(self, harness: Harness) -> Mirror:
        self.mirrors.append(Mirror(harness, self._edition, self._remote, self._converter))
        return self.mirrors[-1]

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Pass on to the compiled brains what is done to the story's in this block."""
        with self._guard():
            self._before = [mirror.before() for mirror in self.mirrors]
        yield
        with self._guard():
            self._pass_on_changes()

    @contextlib.contextmanager
    def doing(self, mirror: Mirror, command: str, *arguments: object) -> Iterator[None]:
        """Have the compiled code do what the brains do in this block, and then compare them."""
        self._next_line = self._remote.line(mirror.number, command, *arguments)
        with self._guard():
            for each in self.mirrors if self.problem is None else ():
                each.sync_inputs()
        yield
        with self._guard():
            if self.problem is None and not any(each.harness.errors for each in self.mirrors):
                if extra := self._run_to_callback(None):
                    raise DisagreementError(extra.mirror, "makes no more calls", str(extra))
                self._compare_brains()

    def catch_up(self) -> None:
        """Run the compiled code to its next callback, before the game's code changes anything."""
        with self._guard():
            if self.problem is None and self._before is None:
                self._run_to_callback(None)
                self._before = [mirror.before() for mirror in self._changeable(self._waiting)]

    def expect(self, wanted: Callback) -> None:
        with self._guard():
            if self.problem is not None:
                return
            found = self._run_to_callback(wanted)
            if found is None or found[:3] != wanted[:3]:
                raise DisagreementError(wanted.mirror, str(wanted), str(found or "makes no more calls"))
            self._compare(wanted.mirror, f"{wanted} with", self._flat(wanted), self._flat(found))
            self._waiting, self._before = None, self._before or [m.before() for m in self._changeable(wanted)]

    def reply(self, result: object) -> None:
        with self._guard():
            if self.problem is None:
                self._pass_on_changes()
                self._next_line = self._remote.reply(result)

    def note_sent(self, fields: Mapping[str, Any]) -> None:
        with self._guard():
            self._sent.append(fields)
            to = fields.get("to")
            if (
                self.problem is None
                and to is not None
                and self._director.brain_of(to) not in self._director.scripts
            ):
                self._stand_ins.add(to)

    def _changeable(self, callback: Callback | None) -> list[Mirror]:
        return self.mirrors if self._has_game_code or callback is None else [callback.mirror]

    def _pass_on_changes(self) -> None:
        for before in self._before or ():
            before.mirror.pass_on_changes(before)
        self._before = None

    def _mirror(self, number: int | None) -> Mirror:
        """The first answers for a stand-in, and for the director."""
        return self.mirrors[number if number is not None and number < len(self.mirrors) else 0]

    def _run_to_callback(self, wanted: Callback | None) -> Callback | None:
        """Give `None` once its command is done."""
        if self._next_line is None:
            return self._waiting
        sync_capacities(self._director, self._capacities, self._remote, self._converter)
        for mirror in self.mirrors if self._has_game_code else ():
            mirror.sync_inputs()
        line, self._next_line = self._next_line, None
        while self._waiting is None:
            is_call, values = self._remote.exchange(line)
            if not is_call:
                break
            hook, number, *given = values
            callback = self._callback(hook, mirror := self._mirror(number), given)
            if callback is None:
                line = self._remote.reply(self._answer(hook, mirror, given))
            elif self._is_unheard(callback, wanted):
                line = self._remote.reply(unit.RUNNING)
            else:
                self._waiting = callback
        for mirror in self.mirrors:
            mirror.answers.forget()
        return self._waiting

    def _callback(self, hook: str, mirror: Mirror, given: Any) -> Callback | None:
        if hook == "broadcast":
            return Callback(mirror, hook, given[0].name, {"message": fields_of(given[0])})
        word, _, kind = hook.rpartition(" ")
        if kind not in _VERBS or word not in self._edition.cast.actions or not isinstance(given[0], dict):
            return None
        action, *more = given
        details = {"elapsed": action["elapsed"], "target": action["target"], "args": action.get("args", {})}
        details |= {"message": fields_of(*more)} if kind == "message" else {}
        return Callback(
            mirror, kind, action["id"], details | ({"reason": _REASONS[more[0]]} if kind == "stop" else {})
        )

    def _is_unheard(self, found: Callback, wanted: Callback | None) -> bool:
        """Compiled code hands every message to an action, and a brain only those that it listens for."""
        if found.kind != "message":
            return False
        message = found.details["message"]
        if wanted is not None and wanted[:3] == found[:3]:
            keys = ("name", "request")
            if all(self._converter.is_same(wanted.details["message"][key], message[key]) for key in keys):
                return False
        return message["name"] in found.mirror.delivered

    def _answer(self, hook: str, mirror: Mirror, given: Any) -> Any:
        if hook == "report_error" and not given[0].startswith("warning: "):
            raise DisagreementError(mirror, "has no error", f"reports: {given[0]}")
        gives = self._edition.cast.hooks[hook].gives
        if gives is None:
            return None
        try:
            result, drew_to = mirror.answers.to(hook, given)
        except Exception as error:
            asked = f"asks for {hook.removeprefix('function ')} of {self._converter.shown(list(given))}"
            raise DisagreementError(mirror, "has no error", f"{asked}, which fails: {error!r}") from None
        if drew_to is not None:
            self._remote.reseed(mirror.number, drew_to)
        return self._converter.compiled(result, gives or ANY, f"the result of {hook.split()[-1]}")

    def _flat(self, callback: Callback) -> dict[str, Any]:
        details = dict(callback.details)
        arguments, message = details.pop("args", {}), details.pop("message", {})
        if not callback.mirror.carries_data(message.get("name")):
            message = {key: value for key, value in message.items() if key != "data"}
        details |= {f"the argument {name}": value for name, value in arguments.items()}
        return details | {f"message.{name}": value for name, value in message.items()}

    def _compare(
        self, mirror: Mirror, what: str, wanted: Mapping[str, Any], found: Mapping[str, Any]
    ) -> None:
        for key in (key for key in wanted if key in found):
            if not self._converter.is_same(wanted[key], found[key]):
                one, other = (self._converter.shown(each[key]) for each in (wanted, found))
                raise DisagreementError(mirror, f"{what} {key} = {one}", f"has {other}")

    def _compare_brains(self) -> None:
        for mirror in self.mirrors:
            brain, (blackboard, active) = mirror.harness.brain, self._remote.show(mirror.number)
            if sorted(active) != sorted(brain.active):
                one, other = (f"is in {' and '.join(each) or 'no state'}" for each in (brain.active, active))
                raise DisagreementError(mirror, one, other)
            self._compare(mirror, "has", brain.blackboard, blackboard)
            mirror.delivered.clear()
            if self._sent:
                state = state_of(brain)
                queued = [fields_of(each) for each in (*(state.delayed or ()), *state.inbox)]
                self._compare_queue(mirror, "has queued", queued, self._remote.queue(mirror.number))
        broadcasts = {each["name"] for each in self._sent if "to" not in each}
        for thing, received in self._stand_ins.take_messages() if self._sent else ():
            wanted = [each for each in self._sent if self._converter.is_same(each.get("to"), thing)]
            names = {each["name"] for each in wanted}
            # A stand-in is a brain to compiled code, so it hears broadcasts too.
            if not names & broadcasts:
                found = [each for each in received if each.name not in broadcasts]
                self._compare_queue(self.mirrors[0], f"sends {self._converter.shown(thing)}", wanted, found)
        self._sent.clear()

    def _compare_queue(self, mirror: Mirror, what: str, wanted: list[Any], queue: list[Any]) -> None:
        sides = [
            sorted(each, key=lambda m: (m["name"], m["delay"])) for each in (wanted, map(fields_of, queue))
        ]
        one, other = (", ".join(each["name"] for each in side) or "nothing" for side in sides)
        if one != other:
            raise DisagreementError(mirror, f"{what} {one}", f"has {other}")
        for pair in zip(*sides, strict=True):
            first, second = (self._flat(Callback(mirror, "", "", {"message": each})) for each in pair)
            self._compare(mirror, f"{what} {pair[0]['name']} with", first, second)
