"""`broken-rule`, for a rule about behaviors or about several machines. Few of those can be proved."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..model import Behavior, State
from ..model.declarations import Rule
from ..model.listening import patterns_of
from ..rules.locks import breaks_locks
from ..rules.transitions import matches
from .analysis import Analysis
from .examples import example_of
from .formulas import Truth, both, either, negated
from .guards import interrupting
from .index import can_lock
from .search import Search
from .situation import situations_of
from .terms import Scope
from .unknowns import Lookup
from .utility import UtilityModel
from .violations import report_violation, violation

_MOST_STARTS = 20


def probe_rule(analysis: Analysis, rule: Rule, kept_by: Search | None = None) -> str:
    """Try a rule on the real brain, and return what remains in doubt. One machine may be known to keep it."""
    index = analysis.index
    targets = index.named(rule.reaches, *rule.never)
    holder = kept_by.guards.chart.machine if kept_by else next(index.ancestors(targets[0]))
    selector = analysis.selectors.get(holder.id) if len(targets) == 1 else None

    def when(lookup: Lookup | None) -> Truth:
        return analysis.terms.holds(rule.when, Scope(message=rule.on, lookup=lookup))

    def is_violated(lookup: Lookup | None) -> Truth:
        assert selector is not None
        if rule.reaches:
            return both(when(lookup), negated(selector.takes_over(targets[0], lookup)))
        return both(when(lookup), selector.offer(targets[0], lookup).condition)

    wrong = example_of(analysis.terms, is_violated) if selector else None
    cut_off = both(when(None), _is_cut_off(analysis, rule, holder))
    is_kept = kept_by is not None or (
        selector is not None and wrong is None and _reacts_in_time(rule, selector, targets[0])
    )
    if is_kept and (rule.reaches is None or not analysis.logic.may_hold(cut_off)):
        return ""
    if doubt := analysis.unknowns.doubt_about(is_violated(None) if selector else when(None)):
        return doubt
    pinned = both(*(analysis.unknowns.is_(u, value) for u, value in (wrong or {}).items() if u.address))
    for start in itertools.islice(_starts(analysis, rule, holder, targets), _MOST_STARTS):
        if any(_is_shown(analysis, rule, start, both(when(None), more)) for more in (pinned, cut_off)):
            return ""
    if kept_by is not None:
        return "its machine keeps it while it runs, but the nodes around that machine may stop it"
    return "it is about behaviors or several machines, and no steps were found that break it"


def _reacts_in_time(rule: Rule, selector: UtilityModel, behavior: Behavior) -> bool:
    """Tell whether the selector scores again in time, and no lock can hold it back."""
    utility = selector.utility
    is_told = rule.on is not None and any(matches(name, rule.on) for name in patterns_of(utility))
    rescores = utility.every is None or is_told or (rule.on is None and utility.every != "never")
    locks = selector.rivals_of(behavior) if rule.reaches else [behavior]
    is_forced = breaks_locks(behavior) and bool(rule.reaches)
    return rescores and not utility.once and (is_forced or not any(map(can_lock, locks)))


def _is_cut_off(analysis: Analysis, rule: Rule, holder: Any) -> Truth:
    """Return when what lies around a machine or selector may stop it, or may not have started it."""
    ancestors, cases = list(analysis.index.ancestors(holder)), []
    starts = analysis.index.named(*rule.from_)
    host = next((each for each in ancestors if isinstance(each, State | Behavior)), holder)
    if not all(place is host or analysis.index.contains(host, place) for place in starts):
        return True
    if not all(each.id in analysis.searches or isinstance(each, State) for each in ancestors):
        return True
    for guards in (search.guards for search in analysis.searches.values()):
        for state in (each for each in guards.states if analysis.index.contains(each.definition, holder)):
            tries = itertools.product(situations_of(guards, state), interrupting(state), (None, rule.on))
            cases += [situation.takes(transition, message) for situation, transition, message in tries]
    return either(*cases)


def _starts(analysis: Analysis, rule: Rule, holder: Any, targets: list[Any]) -> Iterator[Any]:
    index = analysis.index
    if rule.reaches is None and rule.on is None:
        yield from targets
    for place in index.places:
        is_inside = index.contains(holder, place)
        is_free = not getattr(place, "final", False) and not index.lies_under(place, [rule.reaches])
        if index.lies_under(place, rule.from_) if rule.from_ else (is_inside and is_free):
            yield place


def _is_shown(analysis: Analysis, rule: Rule, start: Any, condition: Truth) -> bool:
    witnesses = analysis.witnesses
    simulation = next(witnesses.reach(start), None)
    if simulation is None or (rule.from_ and not any(map(simulation.harness.brain.is_in, rule.from_))):
        return False
    values = witnesses.values_for(simulation, condition, witnesses.others_unchanged(simulation))
    # What no step can set, such as `elapsed`, would only be assumed.
    when = analysis.terms.holds(rule.when, Scope(message=rule.on))
    if values is None or not all(unknown.address for unknown in analysis.unknowns.among(when)):
        return False
    simulation.set(values)
    if rule.on is not None:
        simulation.send(rule.on)
    mark = len(simulation.harness.events)
    simulation.tick()
    rates = (getattr(run.plan.definition, "every", None) for run in simulation.runs().values() if not rule.on)
    simulation.wait_for_polls(rates, lambda: not violation(analysis, rule, simulation, mark))
    what = violation(analysis, rule, simulation, mark)
    return what is not None and report_violation(analysis, rule, simulation, start, what)
