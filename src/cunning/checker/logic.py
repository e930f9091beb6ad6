"""Asks the solver, within a bounded effort."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import z3  # type: ignore[import-untyped]

from .formulas import INFINITY, Real, Truth, both, is_known

RESOURCE_LIMIT = 2_000_000
"""For one question, in z3's own units, which are the same on every machine."""
LONGEST_WAIT_MS = 5_000
MOST_GIVE_UPS = 6
"""After so many questions that were too hard, no other gets a second try."""


class UndecidedError(Exception):
    """The solver or a search gave up. The message says why."""


class Solution(NamedTuple):
    """Values that make a formula hold."""

    model: Any
    names: frozenset[str]
    """The variables that the formula is about. It decides no others."""

    def of(self, formula: Any) -> Any:
        if is_known(formula):
            return formula
        value = self.model.eval(formula, model_completion=True)
        if z3.is_bool(value):
            return z3.is_true(value)
        fraction = (value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction()
        if abs(fraction) > 1e300:
            size = math.inf if abs(fraction) >= INFINITY else 1e300
            return size if fraction > 0 else -size
        return int(fraction) if fraction.denominator == 1 else float(fraction)


class Logic:
    """Makes variables and answers questions. Each has a z3 context of its own, so threads share nothing."""

    def __init__(self) -> None:
        self.context = z3.Context()
        self._solver = z3.SimpleSolver(self.context)
        # This one is for linear questions, and gives up on others. A timer would cost more than most answers.
        self._solver.set(rlimit=RESOURCE_LIMIT // 10, ctrl_c=False)
        self._solver.set("arith.solver", 2)
        self._solver.set("arith.nl", False)
        self._facts: dict[str, Truth] = {}
        self._usual: dict[str, Truth] = {}
        self._variables: dict[int, tuple[Any, frozenset[str]]] = {}
        self._answers: dict[int, tuple[Any, bool]] = {}
        self._give_ups = 0

    def flag(self, name: str) -> Truth:
        return self._note(z3.Bool(name, self.context), name)

    def real(self, name: str, *, is_whole: bool = False) -> Real:
        if is_whole:
            return z3.ToReal(self._note(z3.Int(name, self.context), name))
        return self._note(z3.Real(name, self.context), name)

    def know(self, name: str, fact: Truth) -> None:
        """Add a fact to every question about the variable `name`."""
        self._facts[name] = both(self._facts.get(name, True), fact)
        self._answers = {key: answer for key, answer in self._answers.items() if not answer[1]}

    def declare(self, name: str, fact: Truth, usually: Truth = True) -> None:
        """Like `know`, for a variable that no question has been about yet. Solutions prefer `usually`."""
        self._facts[name] = fact
        if not is_known(usually):
            self._usual[name] = usually

    def can_hold(self, *parts: Truth) -> bool:
        formula = both(*parts)
        if is_known(formula):
            return bool(formula)
        if (key := formula.get_id()) not in self._answers:
            self._answers[key] = formula, self.solve(formula, needs_values=False) is not None
        return self._answers[key][1]

    def may_hold(self, *parts: Truth) -> bool:
        """Tell whether a formula has not been proved impossible."""
        try:
            return self.can_hold(*parts)
        except UndecidedError:
            return True

    def variables_in(self, formula: Any) -> frozenset[str]:
        if is_known(formula):
            return frozenset()
        if known := self._variables.get(formula.get_id()):
            return known[1]
        context = self.context.ref()

        def known_of(node: Any) -> tuple[Any, frozenset[str]] | None:
            return self._variables.get(z3.Z3_get_ast_id(context, node))

        pending = [formula.ast]
        while pending:
            node = pending.pop()
            if known_of(node):
                continue
            inside = [
                z3.Z3_get_app_arg(context, node, at) for at in range(z3.Z3_get_app_num_args(context, node))
            ]
            found = [known_of(child) for child in inside]
            if all(found):
                names = frozenset[str]().union(*(each[1] for each in found if each))
                # The node is kept, or z3 would give its id to another.
                self._variables[z3.Z3_get_ast_id(context, node)] = z3.AstRef(node, self.context), names
            else:
                pending += [node, *(child for child, each in zip(inside, found, strict=True) if not each)]
        return self._variables[formula.get_id()][1]

    def _note(self, variable: Any, name: str) -> Any:
        self._variables[variable.get_id()] = variable, frozenset([name])
        return variable

    def solve(
        self, formula: Truth, preferences: Iterable[Truth] = (), *, needs_values: bool = True
    ) -> Solution | None:
        """Solve a formula, meeting `preferences` if it can. Of two that clash, the later is dropped."""
        preferences = [each for each in preferences if not is_known(each)]
        if formula is False:
            return None
        names, facts = set[str](), []
        pending = sorted(name for each in (formula, *preferences) for name in self.variables_in(each))
        while pending:
            if (name := pending.pop()) not in names:
                names.add(name)
                facts.append(self._facts.get(name, True))
                pending += sorted(self.variables_in(facts[-1]))
        if needs_values:
            preferences[:0] = [self._usual[name] for name in sorted(names) if name in self._usual]
        whole, solver = both(formula, *facts), self._solver
        solver.push()
        try:
            if not is_known(whole):
                z3.Z3_solver_assert(self.context.ref(), solver.solver, whole.ast)
            answer = self._check_preferring(preferences)
            if answer == z3.unknown and self._give_ups < MOST_GIVE_UPS:
                # A fresh solver has other methods, which are complete for polynomials.
                solver = z3.Solver(ctx=self.context)
                solver.set(rlimit=RESOURCE_LIMIT, timeout=LONGEST_WAIT_MS, ctrl_c=False)
                solver.add(whole)
                answer = solver.check()
            if answer == z3.unknown:
                self._give_ups += 1
                raise UndecidedError("the solver ran out of time")
            return Solution(needs_values and solver.model(), frozenset(names)) if answer == z3.sat else None
        finally:
            self._solver.pop()

    def _check_preferring(self, preferences: list[Truth]) -> Any:
        while (answer := self._solver.check(*preferences)) == z3.unsat and preferences:
            if not (core := {each.get_id() for each in self._solver.unsat_core()}):
                break
            clashing = (at for at, each in enumerate(preferences) if each.get_id() in core)
            preferences.pop(max(clashing, default=-1))
        return answer
