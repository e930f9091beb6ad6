"""Runs a real decision again, over what a recording says it read."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ...decisions import form
from ...decisions.python import compile_decision
from ...decisions.python_terms import Inputs, recorded_as
from ...expressions import Apply, Compare, Const, Invoke, Read, Source, Term, Type, walk
from ...model.fingerprint import fingerprint
from ..frames import Event
from ..values import NOT_FINITE

_NO_INPUTS = Inputs({}, frozenset(), by_key=False)
_CLOCK_FACTS = (f"fact:{form.Fact.TICK.value}", f"fact:{form.Fact.SHARE.value}")


class NotRecorded(BaseException):
    """A replay needs a value that the recording lacks. No `Exception`, which a decision would catch."""


class Override(NamedTuple):
    """One read that has another value."""

    name: str
    value: Any
    target: Any = None
    """The only target for which it differs, if it is read of a target."""


class ReplayScope:
    """Stands in for the run that a decision is made for."""

    def __init__(self, reads: Mapping[str, Any], override: Override | None = None) -> None:
        self.reads = reads
        self.override = override
        self.cached_context = self
        self.target: Any = None
        self.considerations: list[Event] = []

    def differs(self, names: Iterable[str]) -> bool:
        change = self.override
        return change is not None and change.name in names and change.target in (None, self.target)

    def value_of(self, name: str, inside: Iterable[str]) -> Any:
        if self.override is not None and self.differs([name]):
            return self.override.value
        if name not in self.reads or self.differs(inside):
            raise NotRecorded(name)
        return restored(self.reads[name])

    def result_of_python(self, index: int, given: str, argument: Any, result: str) -> Any:
        """A curve or a `normalize` that is a Python function is known only where it was called."""
        if index >= len(self.considerations) or self.considerations[index].get(given) != argument:
            raise NotRecorded("a Python curve")
        return self.considerations[index][result]

    def each_target(self, targets: Iterable[Any]) -> Iterator[Any]:
        return iter(targets)

    def note(self, *_: object) -> None:
        pass

    def report(self, *_: object) -> None:
        """A decision that raises is false, or offers nothing, as it is in the game."""


def restored(value: Any) -> Any:
    return float(value) if isinstance(value, str) and value in NOT_FINITE else value


class Replay:
    """A decision whose every question to the game goes to a `ReplayScope`."""

    def __init__(self, decision: form.Decision) -> None:
        self.reads: dict[str, Term] = {}
        """What it may read, by the text under which that is recorded."""
        self.constants: list[Any] = []
        self._considerations = 0
        self._has_target = False
        body = self._body(decision.body)
        self.run: Callable[[ReplayScope], Any] = compile_decision(
            dataclasses.replace(decision, body=body), _NO_INPUTS
        )

    @staticmethod
    def of(term: Term) -> "Replay":
        """Replay one term, which gives `None` if it raises."""
        return _replay_of(_ByIdentity(term))

    def _body(self, body: form.Body) -> form.Body:
        return tuple(map(self._statement, body))

    def _statement(self, statement: form.Statement) -> form.Statement:
        match statement:
            case form.Let(name, Invoke(operands=(Read(Source.LOCAL), *_)) as call):
                index = self._considerations
                given, result = ("raw", "normalized") if name == "x" else ("normalized", "score")
                recall = Invoke(lambda s, x: s.result_of_python(index, given, x, result), call.operands[:1])
                return form.Let(name, recall)
            case form.Let(name, value):
                return form.Let(name, self._term(value))
            case form.When(condition, then, otherwise):
                return form.When(self._term(condition), self._body(then), self._body(otherwise))
            case form.Attempt(owner, body):
                return form.Attempt(owner, self._body(body))
            case form.ForEachTarget(_, body):
                self._has_target = True
                return form.ForEachTarget(Invoke(lambda scope: [scope.target]), self._body(body))
            case form.Offer(score, choice, target):
                return form.Offer(self._term(score), choice, self._term(target))
            case form.Answer(value):
                return form.Answer(self._term(value))
            case form.Note(kind, owner):
                self._considerations += kind == "consideration"
                return form.Note(kind, owner, {})
        return statement

    def _term(self, term: Term) -> Term:
        if isinstance(term, Const):
            self.constants.append(term.value)
            return term
        if isinstance(term, Apply) and term.operation == "watch":
            return self._term(term.operands[0])
        if isinstance(term, Apply) and term.operation in _CLOCK_FACTS:
            return self._recalled(term.operation, term)
        if name := recorded_as(term):
            return self._recalled(name, term)
        if isinstance(term, Read):
            is_own = term.source is Source.LOCAL or (term.name == "target" and self._has_target)
            return term if is_own else Invoke(lambda scope: scope.value_of(term.name, ()))
        return dataclasses.replace(term, operands=tuple(map(self._term, term.operands)))

    def _recalled(self, name: str, term: Term) -> Term:
        inside = {text for inner in walk(term) if inner is not term and (text := recorded_as(inner))}
        recall = Invoke(lambda scope: scope.value_of(name, inside))
        if not isinstance(term, Compare):
            self.reads[name] = term
            self.reads |= {text: inner for inner in walk(term) if (text := recorded_as(inner)) in inside}
            return recall
        # A comparison of the game's objects is recorded whole. Plain values can be compared again.
        operands = tuple(Invoke(_plain, (self._term(operand),)) for operand in term.operands)
        stands = Invoke(lambda scope: name in scope.reads and not scope.differs(inside))
        return Apply("if", (stands, recall, dataclasses.replace(term, operands=operands)), Type.BOOL)


@dataclasses.dataclass(frozen=True, eq=False)
class _ByIdentity:
    """Terms that compare equal may differ, as `1` and `true` do."""

    term: Term

    def __hash__(self) -> int:
        return id(self.term)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.term is self.term


@functools.lru_cache(maxsize=1024)
def _replay_of(key: _ByIdentity) -> Replay:
    return Replay(form.Decision("replay", (form.Attempt("", (form.Answer(key.term),)),)))


def _plain(_: ReplayScope, value: Any) -> Any:
    if isinstance(value, list | dict) or (isinstance(value, str) and value.startswith("<")):
        raise NotRecorded("the game's object")
    return value


def digest(value: Any) -> str:
    """Part of a definition has the same digest in every edition that leaves it unchanged."""
    return fingerprint(tuple(value.items()) if isinstance(value, dict) else value)  # type: ignore[arg-type]


def same(first: object, second: object) -> bool:
    return digest(first) == digest(second)


def is_about_a_target(term: Term) -> bool:
    """A Python function may read `ctx.target`."""
    return any(
        isinstance(inner, Invoke) or (isinstance(inner, Read) and inner.name == "target")
        for inner in walk(term)
    )
