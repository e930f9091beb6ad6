"""`broken-rule`, for a rule about the states of one machine."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..model import State, Utility
from ..model.chart import ResolvedTransition, Vertex
from ..model.declarations import Rule
from ..rules.transitions import rate_of, transitions_of
from .firing import Chain, Config
from .formulas import negated
from .guards import hears
from .inquiry import Inquiry, line_of, name_of
from .logic import UndecidedError
from .probing import probe_rule
from .promises import breach, has_work, report_breach, title_of
from .search import Search, effort_for, raised_by_steps
from .situation import Situation
from .stepping import Stepper

_MOST_TRIES = 6
"""For one rule and one state that it starts from."""


def check_rules(inquiry: Inquiry) -> None:
    for rule in inquiry.survey.blueprint.rules:
        if inquiry.is_ignored("broken-rule", rule) or (
            rule.reaches is None and _exclude_each_other(inquiry, rule)
        ):
            continue
        try:
            if rule.reaches is None and not rule.never:
                doubt = 'it promises nothing; give it "reaches" or "never"'
            elif (search := _home_of(inquiry, rule)) is None:
                doubt = probe_rule(inquiry, rule)
            else:
                doubt = _RuleCheck(inquiry, rule, search.run(to_the_end=True)).run()
        except UndecidedError as error:
            doubt = str(error)
        if doubt:
            inquiry.leave_open("broken-rule", rule, f"whether {title_of(rule)} always holds: {doubt}")


def _exclude_each_other(inquiry: Inquiry, rule: Rule) -> bool:
    def are_alternatives(one: Any, other: Any) -> bool:
        lines = ([*reversed(list(inquiry.survey.around(place))), place] for place in (one, other))
        holder = None
        for left, right in zip(*lines, strict=False):
            if left is not right:
                are_states = isinstance(left, State) and isinstance(right, State)
                return isinstance(holder, Utility) or (are_states and not getattr(holder, "parallel", False))
            holder = left
        return False

    pairs = itertools.combinations(map(inquiry.survey.named, rule.never), 2)
    return any(all(itertools.starmap(are_alternatives, itertools.product(*pair))) for pair in pairs)


def _home_of(inquiry: Inquiry, rule: Rule) -> Search | None:
    """Return the one machine that has all that the rule is about, if there is one."""
    survey = inquiry.survey
    aims = [place for name in (rule.reaches, *rule.never) if name for place in survey.named(name)]
    starts = [place for name in rule.from_ for place in survey.named(name)]
    for search in inquiry.searches.values():
        own = {id(state.definition) for state in search.guards.states}
        related = own | set(map(id, survey.around(search.guards.chart.machine)))
        if all(id(each) in own for each in aims) and all(id(each) in related for each in starts):
            return search
    return None


class _RuleCheck:
    def __init__(self, inquiry: Inquiry, rule: Rule, search: Search) -> None:
        self.inquiry, self.rule, self.search, self.guards = inquiry, rule, search, search.guards
        self.stepper = Stepper(self.guards, effort_for(self.guards))
        self.targets = self._vertices(rule.reaches) if rule.reaches else []
        self.forbidden = [self._vertices(name) for name in rule.never]
        self.doubt = ""

    def _vertices(self, name: str) -> list[Vertex]:
        named = set(map(id, self.inquiry.survey.named(name)))
        return [state for state in self.guards.states if id(state.definition) in named]

    def run(self) -> str:
        """Report each breach, and return what remains in doubt."""
        is_broken = False
        for configs in self._starting_points().values():
            suspects = (chain for config in configs for chain in self._suspects(config))
            is_broken |= any(map(self._is_shown, itertools.islice(suspects, _MOST_TRIES)))
            if is_broken and self.rule.reaches is None:
                break
        if is_broken:
            return ""
        if raised_by_steps(self.guards)[1]:
            self.doubt = self.doubt or "the machine raises events at moments that depend on its actions"
        if self.stepper.has_cut_a_loop:
            self.doubt = self.doubt or "a loop of transitions can run for too many rounds to follow"
        is_nested = self.guards.chart.machine is not self.inquiry.survey.blueprint.root
        return (
            self.doubt
            or self.search.why_incomplete
            or (probe_rule(self.inquiry, self.rule, self.search) if is_nested else "")
        )

    def _starting_points(self) -> dict[Vertex, list[Config]]:
        """Group the configurations by the outermost state that the rule starts from."""
        survey, rule, found = self.inquiry.survey, self.rule, dict[Vertex, list[Config]]()
        for config in self.search.rests:
            states = Situation(self.guards, config.active).in_order[1:]
            start = next((state for state in states if survey.lies_under(state.definition, rule.from_)), None)
            is_exempt = (
                not rule.from_
                and rule.reaches
                and (states[0].definition.final or not config.active.isdisjoint(self.targets))
            )
            if start is not None and not is_exempt:
                found.setdefault(start, []).append(config)
        return found

    def _suspects(self, config: Config) -> Iterator[Chain]:
        """Yield the ticks that may break the rule, the least eventful first."""
        rule, situation = self.rule, Situation(self.guards, config.active)
        when = situation.truth_of(rule.when, situation.leaves[0], rule.on)
        if rule.reaches is None and rule.on is None and not self._is_forbidden(config):
            return
        pending = [iter([Chain(config, config, rule.on, when, is_settling=rule.on is None)])]
        while pending:
            chain = next(pending[-1], None)
            if chain is None:
                pending.pop()
            elif not chain.is_at_rest:
                pending.append(self.stepper.successors(chain))
            elif self._is_forbidden(chain.config) or not self._arrives(chain):
                yield chain

    def _is_forbidden(self, config: Config) -> bool:
        return bool(self.forbidden) and not any(map(config.active.isdisjoint, self.forbidden))

    def _arrives(self, chain: Chain) -> bool:
        passed = (target for target in self.targets if target in chain.entered)
        stays = not chain.config.active.isdisjoint(self.targets)
        return not self.targets or stays or any(not has_work(target.definition) for target in passed)

    def _is_shown(self, chain: Chain) -> bool:
        assert chain.origin is not None
        inquiry, rule = self.inquiry, self.rule
        situation = Situation(self.guards, chain.origin.active)
        edges = [edge for state in situation.in_order for edge in transitions_of(state)]
        ways = [
            edge
            for edge in edges
            if any(t.contains(aim) or aim.contains(t) for t in edge.targets for aim in self.targets)
        ]
        deciding = [
            situation.holds(edge, rule.on)
            for edge in (*chain.fired, *ways)
            if edge.source in situation.active
        ]
        when = situation.truth_of(rule.when, situation.leaves[0], rule.on)
        if doubt := next(filter(None, map(inquiry.unknowns.doubt_about, [when, *deciding])), ""):
            self.doubt = doubt
            return False
        self.doubt = self.doubt or "it may fail, but no steps were found that show it"
        rehearsal = inquiry.witnesses.perform(self.search, chain)
        if rehearsal is None:
            return False
        mark = inquiry.witnesses.mark
        if rule.on is None and (rule.when is not None or rule.reaches):
            rehearsal.wait_for_polls(
                (rate_of(e) for e in edges), lambda: not breach(inquiry, rule, rehearsal, mark)
            )
        what = breach(inquiry, rule, rehearsal, mark)
        start = next(
            (leaf for leaf in situation.leaves if inquiry.survey.lies_under(leaf.definition, rule.from_)),
            situation.leaves[0],
        )
        why = self._reason(chain, situation, ways) if self.targets else ""
        return what is not None and report_breach(inquiry, rule, rehearsal, start.definition, what, why)

    def _reason(self, chain: Chain, situation: Situation, ways: list[ResolvedTransition]) -> str:
        rule, logic = self.rule, self.inquiry.logic
        if chain.fired:
            edge = chain.fired[-1] if chain.entered & set(self.targets) else chain.fired[0]
            return f"{name_of(edge)}{line_of(edge.definition, rule)} fires"
        ways = [edge for edge in ways if (hears(edge, rule.on) if rule.on else not edge.definition.on)]
        if not ways:
            return f"no transition leads there{f' on {rule.on}' if rule.on else ''}"
        way = name_of(ways[0]) + line_of(ways[0].definition, rule)
        if logic.may_hold(chain.condition, negated(situation.holds(ways[0], rule.on))):
            return f"{way} does not hold"
        locks = (
            v.definition.path
            for v in situation.exits(ways[0])
            if logic.may_hold(chain.condition, situation.is_locked(v))
        )
        return f'the lock of {next(locks, "a state")} holds back {way}, which lacks "force: true"'
