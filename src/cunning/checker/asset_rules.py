"""`broken-rule`, for a rule about the states of one machine."""

import itertools
from collections.abc import Container, Iterator
from typing import Any

from ..model import State, Utility
from ..model.chart import ResolvedTransition, Vertex
from ..model.declarations import Rule
from ..rules.transitions import is_polled, listens_for, rate_of
from .analysis import Analysis, line_of, name_of
from .formulas import negated
from .interpreter import Config, SymbolicTick
from .logic import UndecidedError
from .paths import AFTER_SPENDING
from .probing import probe_rule
from .search import Search, raised_by_steps
from .situation import Situation
from .stepping import Stepper
from .violations import has_work, report_violation, title_of, violation

_MOST_TRIES = 6
"""For one rule and one state that it starts from."""


def check_rules(analysis: Analysis) -> None:
    for rule in analysis.index.blueprint.rules:
        if analysis.is_ignored("broken-rule", rule) or (
            rule.reaches is None and _exclude_each_other(analysis, rule)
        ):
            continue
        try:
            if rule.reaches is None and not rule.never:
                doubt = 'it promises nothing; give it "reaches" or "never"'
            elif (search := _search_for(analysis, rule)) is None:
                doubt = probe_rule(analysis, rule)
            else:
                doubt = _RuleCheck(analysis, rule, search.run(to_the_end=True)).run()
        except UndecidedError as error:
            doubt = str(error)
        if doubt:
            analysis.add_unchecked("broken-rule", rule, f"whether {title_of(rule)} always holds: {doubt}")


def _exclude_each_other(analysis: Analysis, rule: Rule) -> bool:
    def are_alternatives(one: Any, other: Any) -> bool:
        lines = ([*reversed(list(analysis.index.ancestors(place))), place] for place in (one, other))
        holder = None
        for left, right in zip(*lines, strict=False):
            if left is not right:
                are_states = isinstance(left, State) and isinstance(right, State)
                return isinstance(holder, Utility) or (are_states and not getattr(holder, "parallel", False))
            holder = left
        return False

    pairs = itertools.combinations(map(analysis.index.named, rule.never), 2)
    return any(all(itertools.starmap(are_alternatives, itertools.product(*pair))) for pair in pairs)


def _search_for(analysis: Analysis, rule: Rule) -> Search | None:
    """Return the one machine that has all that the rule is about, if there is one."""
    index = analysis.index
    targets, starts = index.named(rule.reaches, *rule.never), index.named(*rule.from_)
    for search in analysis.searches.values():
        own = {id(state.definition) for state in search.guards.states}
        related = own | set(map(id, index.ancestors(search.guards.chart.machine)))
        if all(id(each) in own for each in targets) and all(id(each) in related for each in starts):
            return search
    return None


class _RuleCheck:
    def __init__(self, analysis: Analysis, rule: Rule, search: Search) -> None:
        self.analysis, self.rule, self.search, self.guards = analysis, rule, search, search.guards
        self.stepper = Stepper(self.guards)
        self.targets = self._vertices(rule.reaches)
        self.forbidden = [self._vertices(name) for name in rule.never]
        self.doubt = ""

    def _vertices(self, name: str | None) -> list[Vertex]:
        named = set(map(id, self.analysis.index.named(name)))
        return [state for state in self.guards.states if id(state.definition) in named]

    def run(self) -> str:
        """Report each violation, and return what remains in doubt."""
        is_broken = False
        for configs in self._starting_points().values():
            candidates = (tick for config in configs for tick in self._candidates(config))
            is_broken |= any(map(self._is_shown, itertools.islice(candidates, _MOST_TRIES)))
            if is_broken and self.rule.reaches is None:
                break
        if is_broken:
            return ""
        if raised_by_steps(self.guards)[1]:
            self.doubt = self.doubt or "the machine raises events at moments that depend on its actions"
        if self.stepper.has_cut_a_loop:
            self.doubt = self.doubt or "a loop of transitions can run for too many rounds to follow"
        doubt = self.doubt or self.search.why_incomplete or self._doubt_after_spending()
        return doubt if doubt or self.guards.is_root else probe_rule(self.analysis, self.rule, self.search)

    def _doubt_after_spending(self) -> str:
        if (search := self.search.with_spent) is None:
            return ""
        known, may_fail = self.search, False
        # A rule with no message is about a poll at the beginning of a tick, when nothing has fired yet.
        if self.rule.on is not None:
            self.stepper = Stepper(self.guards)
            self.stepper.spendable = search.stepper.spendable
            may_fail = self._may_fail(skipping=())
        if not (may_fail or known.is_complete()):
            self.search = search.run(to_the_end=True)
            may_fail = self._may_fail(skipping=known.stable)
        return f"it may fail, but only {AFTER_SPENDING}" if may_fail else search.why_incomplete

    def _may_fail(self, skipping: Container[Config]) -> bool:
        configs = (each for some in self._starting_points().values() for each in some if each not in skipping)
        return any(next(self._candidates(config), None) for config in configs)

    def _starting_points(self) -> dict[Vertex, list[Config]]:
        """Group the configurations by the outermost state that the rule starts from."""
        index, rule, found = self.analysis.index, self.rule, dict[Vertex, list[Config]]()
        for config in self.search.stable:
            states = Situation(self.guards, config.active).in_order[1:]
            start = next((state for state in states if index.lies_under(state.definition, rule.from_)), None)
            is_there = states[0].definition.final or not config.active.isdisjoint(self.targets)
            if start is not None and not (is_there and rule.reaches and not rule.from_):
                found.setdefault(start, []).append(config)
        return found

    def _candidates(self, config: Config) -> Iterator[SymbolicTick]:
        """Yield the ticks that may break the rule, with the fewest transitions first."""
        rule, situation = self.rule, Situation(self.guards, config.active)
        when = situation.truth_of(rule.when, situation.leaves[0], rule.on)
        if rule.reaches is None and rule.on is None:
            if not self._is_forbidden(config):
                return
            if rule.when is None:
                # The tick that leads here breaks it, even if the next one would mend that.
                yield from self.search.stable[config]
        pending = [iter([SymbolicTick(config, config, rule.on, when, is_settling=rule.on is None)])]
        while pending:
            tick = next(pending[-1], None)
            if tick is None:
                pending.pop()
            elif not tick.is_stable:
                pending.append(self.stepper.successors(tick))
            elif self._is_forbidden(tick.config) or not self._arrives(tick):
                yield tick

    def _is_forbidden(self, config: Config) -> bool:
        return bool(self.forbidden) and not any(map(config.active.isdisjoint, self.forbidden))

    def _arrives(self, tick: SymbolicTick) -> bool:
        passed = (target for target in self.targets if target in tick.entered)
        stays = not tick.config.active.isdisjoint(self.targets)
        return not self.targets or stays or any(not has_work(target.definition) for target in passed)

    def _is_shown(self, tick: SymbolicTick) -> bool:
        analysis, rule = self.analysis, self.rule
        situation = Situation(self.guards, *(tick.origin or tick.config))
        incoming = [
            each
            for each in situation.transitions
            if any(to.contains(goal) or goal.contains(to) for to in each.targets for goal in self.targets)
        ]
        deciding = [
            situation.holds(t, rule.on) for t in (*tick.fired, *incoming) if t.source in situation.active
        ]
        when = situation.truth_of(rule.when, situation.leaves[0], rule.on)
        if doubt := next(filter(None, map(analysis.unknowns.doubt_about, [when, *deciding])), ""):
            self.doubt = doubt
            return False
        self.doubt = self.doubt or "it may fail, but no steps were found that show it"
        simulation = analysis.witnesses.replay(self.search, tick)
        if simulation is None:
            return False
        mark = analysis.witnesses.mark
        if rule.on is None and (rule.when is not None or rule.reaches):
            rates = map(rate_of, situation.transitions)
            simulation.wait_for_polls(rates, lambda: not violation(analysis, rule, simulation, mark))
        what = violation(analysis, rule, simulation, mark)
        is_a_state = rule.reaches is None and rule.on is None
        leaves = (Situation(self.guards, *tick.config) if is_a_state else situation).leaves
        start = next((v for v in leaves if analysis.index.lies_under(v.definition, rule.from_)), leaves[0])
        why = self._reason(tick, situation, incoming) if self.targets else ""
        return what is not None and report_violation(analysis, rule, simulation, start.definition, what, why)

    def _reason(self, tick: SymbolicTick, situation: Situation, incoming: list[ResolvedTransition]) -> str:
        rule, logic = self.rule, self.analysis.logic
        if tick.fired:
            transition = tick.fired[-1] if tick.entered & set(self.targets) else tick.fired[0]
            return f"{name_of(transition)}{line_of(transition.definition, rule)} fires"
        incoming = [each for each in incoming if (listens_for(each, rule.on) if rule.on else is_polled(each))]
        if not incoming:
            return f"no transition leads there{f' on {rule.on}' if rule.on else ''}"
        name = name_of(incoming[0]) + line_of(incoming[0].definition, rule)
        if logic.may_hold(tick.condition, negated(situation.holds(incoming[0], rule.on))):
            return f"{name} does not hold"
        held = situation.protected_from(incoming[0])
        locks = (v.definition.path for v in held if logic.may_hold(tick.condition, situation.is_locked(v)))
        return f'the lock of {next(locks, "a state")} holds back {name}, which lacks "force: true"'
