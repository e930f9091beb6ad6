"""Lowers the conditions of a reactive node for which it matters when, and how often, they are evaluated.

The decisions of `branches.py` may evaluate a condition twice, or ahead of its turn. These evaluate just what
running the children one by one would, in the same order.
"""

from collections.abc import Container, Iterator
from collections.abc import Sequence as Listed
from typing import Any

from ..expressions import Const, Invoke, Read, Source, Term, walk
from ..model.definition import term_of
from ..model.leaves import Condition
from ..model.outline import descendants
from ..model.tree import Invert, ReactiveSelector, ReactiveSequence, Sequence
from .branches import as_test, gate, is_guarded_node, leading_condition_count, nested_selector
from .form import Answer, Attempt, Body, Decision, Let, Statement, When, compare, local, negation

_HOLDS = local("holds")


def order_matters(node: ReactiveSelector | ReactiveSequence, cached: Container[str]) -> bool:
    """Tell whether its conditions call the game or sample one of the `cached` inputs.

    The other decisions ask a lock only when it would hold something back, which is too late for a sample.
    """
    if any(_samples(part, cached) for lock in _locks_in(node) for part in walk(lock)):
        return True
    if isinstance(node, ReactiveSequence):
        tests = node.do[: leading_condition_count(node)]
        return any(_has_effect(as_test(each), cached) for each in tests)
    return any(
        _has_effect(gate(branch), cached)
        or ((inner := nested_selector(branch)) is not None and order_matters(inner, cached))
        for branch in node.do
    )


def _locks_in(node: Any) -> list[Term]:
    locks = (getattr(each, "uninterruptible", False) for each in descendants(node))
    return [term_of(lock) for lock in locks if lock is not False]


def _samples(term: Term, cached: Container[str]) -> bool:
    return isinstance(term, Read) and term.source is Source.INPUT and term.name in cached


def _has_effect(term: Term | None, cached: Container[str]) -> bool:
    parts = () if term is None else walk(term)
    return any(isinstance(each, Invoke) or _samples(each, cached) for each in parts)


def tested_count(branch: Any) -> int:
    """Return how many of a branch's children `first_branch_in_order` evaluates for it."""
    is_tested = isinstance(branch, Sequence | ReactiveSequence) and not getattr(branch, "resume", False)
    return leading_condition_count(branch) if is_tested else 0


def first_branch_in_order(
    selector: ReactiveSelector, cached: Container[str], *, from_the_top: bool = True
) -> Decision:
    """Answer with the index of the first child, from the top or from `begin` on, that is open or `running`.

    The answer is `~running` if that branch is one node behind conditions, and they no longer hold.
    """
    body: list[Statement] = []
    for index, branch in enumerate(selector.do):
        asked = _ask(branch, index, cached)
        body += asked if from_the_top else [When(compare(local("begin"), "<=", Const(index)), asked)]
    return Decision(
        f"branch of {selector.id}",
        (*body, Answer(Const(len(selector.do)))),
        parameters=("running",) if from_the_top else ("running", "begin"),
    )


def _ask(branch: Any, index: int, cached: Container[str]) -> Body:
    is_running, count = compare(local("running"), "==", Const(index)), tested_count(branch)
    taken: Body = (Answer(Const(index)),)
    if is_guarded_node(branch):
        return (*_if_all_hold(branch.do[:count], taken), When(is_running, (Answer(Const(~index)),)))
    tests = branch.do[:count] if count else ()
    term = None if count else gate(branch)
    if term is None or _has_effect(term, cached):
        return (When(is_running, taken), *_if_all_hold(tests, taken))
    return (When(is_running, taken), Attempt(branch.id, (When(term, taken),), on_error=taken))


def conditions_hold_in_order(sequence: ReactiveSequence) -> Decision:
    """Answer whether the leading conditions all hold."""
    tests = sequence.do[: leading_condition_count(sequence)]
    body = _if_all_hold(tests, (Answer(Const(True)),))
    return Decision(f"conditions of {sequence.id}", (*body, Answer(Const(False))))


def _if_all_hold(tests: Listed[Any], then: Body) -> Body:
    if not tests:
        return then
    *earlier, last = tests
    final = (_if_it_holds(last, then),) if isinstance(last, Condition) else (*_test(last), When(_HOLDS, then))
    return (*_in_turn(earlier, _HOLDS), When(_HOLDS, final)) if earlier else final


def _if_it_holds(condition: Condition, then: Body) -> Attempt:
    """One that raises is reported, and is false."""
    term = as_test(condition)
    assert term is not None
    return Attempt(condition.id, (When(term, then),))


def _test(node: Any) -> Body:
    """Set `holds` to whether a node that is made of conditions succeeds."""
    if isinstance(node, Condition):
        return (Let("holds", Const(False)), _if_it_holds(node, (Let("holds", Const(True)),)))
    if isinstance(node, Invert):
        return (*_test(node.do), Let("holds", negation(_HOLDS)))
    is_sequence = isinstance(node, Sequence | ReactiveSequence)
    if not node.do:
        return (Let("holds", Const(is_sequence)),)
    return tuple(_in_turn(node.do, _HOLDS if is_sequence else negation(_HOLDS)))


def _in_turn(tests: Listed[Any], goes_on: Term) -> Iterator[Statement]:
    yield from _test(tests[0])
    yield from (When(goes_on, _test(each)) for each in tests[1:])
