"""`broken-rule`, for a rule about behaviors or about several machines. Few of those can be proved."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..model import Behavior, State
from ..model.declarations import Rule
from ..model.definition import term_of
from ..rules.transitions import matches, transitions_of
from .contest import Contest, can_lock
from .examples import example_of
from .formulas import Truth, both, either, negated
from .guards import leaves_in, with_ancestors
from .inquiry import Inquiry
from .promises import breach, report_breach
from .search import Search
from .situation import Situation
from .terms import Scene
from .unknowns import Pick

_MOST_STARTS = 20


def probe_rule(inquiry: Inquiry, rule: Rule, kept_by: Search | None = None) -> str:
    """Try a rule on the real brain, and return what remains in doubt. One machine may be known to keep it."""
    survey = inquiry.survey
    aims = [place for name in (rule.reaches, *rule.never) if name for place in survey.named(name)]
    holder = kept_by.guards.chart.machine if kept_by else next(survey.around(aims[0]))
    contest = inquiry.contests.get(holder.id) if len(aims) == 1 else None

    def when(pick: Pick | None) -> Truth:
        return (
            rule.when is None
            or inquiry.terms.value(term_of(rule.when), Scene(message=rule.on, pick=pick)).holds
        )

    def goes_wrong(pick: Pick | None) -> Truth:
        assert contest is not None
        is_wrong = (
            negated(contest.takes_over(aims[0], pick))
            if rule.reaches
            else contest.offer(aims[0], pick).condition
        )
        return both(when(pick), is_wrong)

    wrong = example_of(inquiry.terms, goes_wrong) if contest else None
    cut_off = both(when(None), _is_cut_off(inquiry, rule, holder))
    is_kept = kept_by is not None or (
        contest is not None and wrong is None and _is_prompt(rule, contest, aims[0])
    )
    if is_kept and (rule.reaches is None or not inquiry.logic.may_hold(cut_off)):
        return ""
    if doubt := inquiry.unknowns.doubt_about(goes_wrong(None) if contest else when(None)):
        return doubt
    pinned = both(*(inquiry.unknowns.is_(u, value) for u, value in (wrong or {}).items() if u.address))
    for start in itertools.islice(_starts(inquiry, rule, holder, aims), _MOST_STARTS):
        if any(_is_shown(inquiry, rule, start, both(when(None), more)) for more in (pinned, cut_off)):
            return ""
    if kept_by is not None:
        return "its machine keeps it while it runs, but the nodes around that machine may stop it"
    return "it is about behaviors or several machines, and no steps were found that break it"


def _is_prompt(rule: Rule, contest: Contest, behavior: Behavior) -> bool:
    """Tell whether the selector looks again in time, and is free to act on what it sees."""
    utility = contest.utility
    is_told = rule.on is not None and any(matches(name, rule.on) for name in utility.reconsider_on)
    looks = utility.every is None or is_told or (rule.on is None and utility.every != "never")
    locks = contest.rivals_of(behavior) if rule.reaches else [behavior]
    return (
        looks
        and not utility.once
        and ((behavior.force and bool(rule.reaches)) or not any(map(can_lock, locks)))
    )


def _is_cut_off(inquiry: Inquiry, rule: Rule, holder: Any) -> Truth:
    """Return when what lies around a machine or selector may stop it, or may not have started it."""
    around, ways = list(inquiry.survey.around(holder)), []
    starts = [place for name in rule.from_ for place in inquiry.survey.named(name)]
    host = next((each for each in around if isinstance(each, State | Behavior)), holder)
    if any(not any(each is host for each in (place, *inquiry.survey.around(place))) for place in starts):
        return True
    if not all(each.id in inquiry.searches or isinstance(each, State) for each in around):
        return True
    for guards in (search.guards for search in inquiry.searches.values()):
        for state in (state for state in guards.states if any(state.definition is each for each in around)):
            for situation in (Situation(guards, with_ancestors(leaf)) for leaf in leaves_in(state)):
                edges = [
                    edge for edge in transitions_of(state) if edge.definition.to and not edge.definition.done
                ]
                ways += [situation.takes(edge, message) for edge in edges for message in (None, rule.on)]
    return either(*ways)


def _starts(inquiry: Inquiry, rule: Rule, holder: Any, aims: list[Any]) -> Iterator[Any]:
    survey = inquiry.survey
    if rule.reaches is None and rule.on is None:
        yield from aims
    for place in survey.places:
        is_inside = any(each is holder for each in survey.around(place))
        is_free = not getattr(place, "final", False) and not survey.lies_under(place, [rule.reaches])
        if survey.lies_under(place, rule.from_) if rule.from_ else (is_inside and is_free):
            yield place


def _is_shown(inquiry: Inquiry, rule: Rule, start: Any, condition: Truth) -> bool:
    witnesses = inquiry.witnesses
    rehearsal = next(witnesses.approaches(start), None)
    if rehearsal is None or (rule.from_ and not any(map(rehearsal.harness.brain.is_in, rule.from_))):
        return False
    values = witnesses.values_for(rehearsal, condition, witnesses.calm_of(rehearsal))
    # What no step can set, such as `elapsed`, would only be assumed.
    when = rule.when and inquiry.terms.value(term_of(rule.when), Scene(message=rule.on)).holds
    if values is None or not all(unknown.address for unknown in inquiry.unknowns.among(when)):
        return False
    rehearsal.set(values)
    if rule.on is not None:
        rehearsal.send(rule.on)
    mark = len(rehearsal.harness.events)
    rehearsal.tick()
    rates = (getattr(run.plan.definition, "every", None) for run in rehearsal.runs().values() if not rule.on)
    rehearsal.wait_for_polls(rates, lambda: not breach(inquiry, rule, rehearsal, mark))
    what = breach(inquiry, rule, rehearsal, mark)
    return what is not None and report_breach(inquiry, rule, rehearsal, start, what)
