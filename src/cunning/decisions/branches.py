"""Lowers the conditions of a tree, so that a reactive node need not start branches only to see them fail."""

import itertools
from collections.abc import Callable
from collections.abc import Sequence as Listed
from typing import Any

from ..expressions import Const, Term
from ..model.definition import term_of
from ..model.leaves import Condition
from ..model.tree import Invert, ReactiveSelector, ReactiveSequence, Selector, Sequence
from .form import Answer, Attempt, Decision, When, all_of, any_of, compare, local, negation, watched


def first_open_branch(selector: ReactiveSelector, *, from_the_top: bool = True) -> Decision:
    """Answer with the index of the first child, from the top or from `begin` on, that would not fail at once.

    After an exception the answer is `~index`: that branch must be run node by node, which reports it. From
    the top, the answer for a branch that ends in a `nested_selector` holds that selector's answer too.
    """
    body = []
    for index, child in enumerate(selector.do):
        if from_the_top:
            test = _open_branch(selector, index, lambda answer: answer)
        else:
            is_open = all_of(compare(local("begin"), "<=", Const(index)), gate(child) or Const(True))
            test = When(is_open, (Answer(Const(index)),))
        body.append(Attempt(selector.id, (test,), on_error=(Answer(Const(~index)),)))
    return Decision(
        f"branch of {selector.id}",
        (*body, Answer(Const(len(body)))),
        parameters=() if from_the_top else ("begin",),
    )


def nested_selector(branch: Any) -> ReactiveSelector | None:
    """Return the reactive selector that a branch ends in, if only conditions come before it."""
    last = branch.do[-1] if is_guarded_node(branch) else None
    return last if isinstance(last, ReactiveSelector) else None


def is_guarded_node(branch: Any) -> bool:
    """Tell whether a branch is a reactive sequence of conditions and one other node."""
    return isinstance(branch, ReactiveSequence) and leading_condition_count(branch) == len(branch.do) - 1


def nested_answer(selector: ReactiveSelector, index: int, inner: int) -> int:
    """The index is what remains of the answer, divided by one more than the number of branches."""
    return index + (len(selector.do) + 1) * (inner + 1)


def _open_branch(selector: ReactiveSelector, index: int, as_answer: Callable[[int], int]) -> When:
    branch: Any = selector.do[index]
    inner = nested_selector(branch)
    if inner is None:
        return When(gate(branch) or Const(True), (Answer(Const(as_answer(index))),))

    def around(answer: int) -> int:
        return as_answer(nested_answer(selector, index, answer))

    inside = tuple(_open_branch(inner, at, around) for at in range(len(inner.do)))
    return When(all_of(*_leading_tests(branch.do)), inside)


def leading_conditions_hold(sequence: ReactiveSequence) -> Decision:
    """Answer with the number of leading conditions if they all hold, and with 0 if not."""
    tests = _leading_tests(sequence.do)
    none = (Answer(Const(0)),)
    check = When(all_of(*tests), (Answer(Const(len(tests))),))
    return Decision(f"conditions of {sequence.id}", (Attempt(sequence.id, (check,), on_error=none), *none))


def leading_condition_count(sequence: Sequence | ReactiveSequence) -> int:
    return len(_leading_tests(sequence.do))


def as_test(node: Any) -> Term | None:
    """Return the term that a node amounts to, if it is made of conditions alone."""
    if isinstance(node, Condition):
        return watched(term_of(node.when), node.id, "condition")
    if isinstance(node, Invert):
        inverted = as_test(node.do)
        return None if inverted is None else negation(inverted)
    if isinstance(node, Sequence | ReactiveSequence | Selector | ReactiveSelector):
        tests = _leading_tests(node.do)
        if len(tests) == len(node.do):
            return all_of(*tests) if isinstance(node, Sequence | ReactiveSequence) else any_of(*tests)
    return None


def gate(node: Any) -> Term | None:
    """Return a term without which a node fails at once, having done nothing."""
    # A sequence that resumes may begin past its conditions.
    if isinstance(node, Sequence | ReactiveSequence) and not getattr(node, "resume", False):
        tests = _leading_tests(node.do)
        following = gate(node.do[len(tests)]) if len(tests) < len(node.do) else None
        terms = [*tests, following] if following else tests
        return all_of(*terms) if terms else None
    if isinstance(node, Selector | ReactiveSelector):
        gates = [term for term in map(gate, node.do) if term is not None]
        return any_of(*gates) if len(gates) == len(node.do) else None
    return as_test(node)


def _leading_tests(nodes: Listed[Any]) -> list[Term]:
    return [term for term in itertools.takewhile(bool, map(as_test, nodes)) if term is not None]
