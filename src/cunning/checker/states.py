"""`unreachable-state` and `dead-end`."""

from typing import Any

from ..model.chart import Vertex
from ..rules.done import finishers, outcome_of_children
from ..rules.transitions import ranked, transitions_of
from .analysis import Analysis, line_of
from .formulas import truth_if
from .guards import Guards, active_with, exits, transitions_in, with_ancestors
from .paths import AFTER_SPENDING
from .search import Search
from .situation import Situation

_MOST_TRIES = 4


def check_states(analysis: Analysis, search: Search) -> None:
    guards = search.guards
    holders = analysis.index.ancestors(guards.chart.machine)
    if any(getattr(each, "id", "") in analysis.never_entered for each in holders):
        return
    unreachable = _unreachable(search)
    analysis.never_entered |= {state.definition.id for state in unreachable}
    for state in guards.states:
        if state in unreachable and state.parent not in unreachable:
            _report_unreachable(analysis, guards, state, unreachable)
    _confirm_the_others(analysis, search, unreachable)
    for state in guards.states:
        if state not in unreachable and _is_a_dead_end(analysis, guards, state):
            outgoing = transitions_in((state, *state.ancestors()))
            cause = next(filter(None, (analysis.causes.get(id(each.definition)) for each in outgoing)), None)
            sentence = f"{state.definition.path} has no way out; give it a transition, or mark it final"
            analysis.add_finding("dead-end", state.definition, sentence, cause=cause)


def _unreachable(search: Search) -> set[Vertex]:
    missed = set(search.guards.states) - search.entries.keys()
    if not missed:
        return missed
    surely = missed - search.candidates
    if missed == surely or search.why_incomplete:
        return surely
    conservative = Search(search.guards, search.paths, allows_spent=True, is_conservative=True)
    conservative.run(to_the_end=False)
    return surely if conservative.why_incomplete else missed - conservative.entries.keys()


def _report_unreachable(analysis: Analysis, guards: Guards, state: Vertex, unreachable: set[Vertex]) -> None:
    incoming = [
        (vertex, transition)
        for vertex in (guards.chart.root, *guards.states)
        for transition in (*vertex.initial, *(each.original for each in transitions_of(vertex)))
        if any(map(state.contains, transition.targets)) and not state.contains(vertex)
    ]
    live = [transition.definition for vertex, transition in incoming if vertex not in unreachable]
    cause = next(filter(None, (analysis.causes.get(id(each)) for each in live)), None)
    if not incoming:
        why = "no transition leads to it"
    elif not live:
        why = f"the transition to it is from {incoming[0][0].definition.path}, which is never entered either"
    else:
        why = f"the transition to it{line_of(live[0], state.definition)} is never taken"
    sentence = f"{state.definition.path} is never entered: {why}"
    analysis.add_finding("unreachable-state", state.definition, sentence, cause=cause)


def _confirm_the_others(analysis: Analysis, search: Search, unreachable: set[Vertex]) -> None:
    """The solver only fails to rule a state out. It is fine once the real brain has been there."""
    witnesses, open_states = analysis.witnesses, []
    for state in search.guards.states:
        for config in search.stable_by_state.get(state, [])[:_MOST_TRIES]:
            if state.definition.id not in witnesses.seen:
                witnesses.at(search, config)
        for tick in search.entries.get(state, ()):
            if state.definition.id not in witnesses.seen:
                witnesses.replay(search, tick)
    for state in search.guards.states:
        if state not in unreachable and state.definition.id not in witnesses.seen:
            open_states.append(state)
            if state.parent not in open_states:
                sentence = f"whether {state.definition.path} can be entered: {_why_open(search, state)}"
                analysis.add_unchecked("unreachable-state", state.definition, sentence)


def _why_open(search: Search, state: Vertex) -> str:
    if search.why_incomplete or state in search.entries:
        return search.why_incomplete or "it was not ruled out, but no steps were found that lead there"
    if (spent := search.with_spent) and state in spent.run(to_the_end=False).entries:
        return f"only {AFTER_SPENDING}"
    return (spent and spent.why_incomplete) or (
        "only if the game changes a value in the middle of a tick, or sends a raised event"
    )


def _is_a_dead_end(analysis: Analysis, guards: Guards, state: Vertex) -> bool:
    layers = list(state.ancestors())
    has_alternatives = any(layer.children[1:] and not layer.definition.parallel for layer in layers)
    if state.children or state.definition.final or not has_alternatives or _can_be_left(guards, state):
        return False
    if any(getattr(each, "_interrupts", False) for each in analysis.index.ancestors(guards.chart.machine)):
        return False
    machines = (each.guards for each in analysis.searches.values())
    states = ((outer, each) for outer in machines for each in outer.states)
    return not any(
        _can_be_cut_off(outer, each) for outer, each in states if _runs(analysis, each, guards.chart.machine)
    )


def _runs(analysis: Analysis, state: Vertex, machine: Any) -> bool:
    return state.definition.do is machine or analysis.index.contains(state.definition.do, machine)


def _can_be_cut_off(guards: Guards, host: Vertex) -> bool:
    """Tell whether a state may be left while its activity runs."""
    waits_for_it = [each for each in transitions_of(host) if each.definition.done and not finishers(host)]
    tried = (each for each in transitions_in(active_with(host)) if each not in waits_for_it)
    may_finish = not guards.is_root and guards.chart.root.definition.parallel and bool(host.children)
    return may_finish or any(exits(each, host) for each in tried)


def _can_be_left(guards: Guards, leaf: Vertex) -> bool:
    situation = Situation(guards, with_ancestors(leaf))
    if any(
        each.definition.to and each.targets != (leaf,) and situation.may_hold(each) for each in ranked(leaf)
    ):
        return True
    # A machine inside another node exits its states once it is done.
    is_done, _ = outcome_of_children(guards.chart.root, situation.own_outcome, truth_if)
    if not guards.is_root and guards.logic.may_hold(is_done):
        return True
    beside = (each for each in active_with(leaf) if not each.contains(leaf))
    return any(exits(each, leaf) for each in transitions_in(beside))
