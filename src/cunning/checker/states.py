"""`unreachable-state` and `dead-end`."""

from ..model import Behavior, Parallel, Race, ReactiveSelector, ReactiveSequence, Timeout
from ..model.chart import Vertex
from ..rules.transitions import domain_of, ranked, transitions_of
from .guards import Guards, states_in, with_ancestors
from .inquiry import Inquiry, line_of
from .search import Search
from .situation import Situation

_MOST_TRIES = 4
_INTERRUPTERS = (Behavior, Parallel, Race, ReactiveSelector, ReactiveSequence, Timeout)


def check_states(inquiry: Inquiry, search: Search) -> None:
    guards = search.guards
    if any(
        getattr(each, "id", "") in inquiry.never_entered
        for each in inquiry.survey.around(guards.chart.machine)
    ):
        return
    unreachable = _unreachable(search)
    inquiry.never_entered |= {state.definition.id for state in unreachable}
    for state in guards.states:
        if state in unreachable and state.parent not in unreachable:
            _report_unreachable(inquiry, guards, state, unreachable)
    _confirm_the_others(inquiry, search, unreachable)
    for state in guards.states:
        if state not in unreachable and _is_a_dead_end(inquiry, guards, state):
            ways = (
                edge.definition for vertex in (state, *state.ancestors()) for edge in transitions_of(vertex)
            )
            cause = next(filter(None, (inquiry.causes.get(id(each)) for each in ways)), None)
            sentence = f"{state.definition.path} has no way out; give it a transition, or mark it final"
            inquiry.find("dead-end", state.definition, sentence, cause=cause)


def _unreachable(search: Search) -> set[Vertex]:
    missed = set(search.guards.states) - search.entries.keys()
    if not missed:
        return missed
    surely = missed - search.candidates
    if missed == surely or search.why_incomplete:
        return surely
    wary = Search(search.guards, is_wary=True).run(to_the_end=False)
    return surely if wary.why_incomplete else missed - wary.entries.keys()


def _report_unreachable(inquiry: Inquiry, guards: Guards, state: Vertex, unreachable: set[Vertex]) -> None:
    ways = [
        (vertex, route)
        for vertex in (guards.chart.root, *guards.states)
        for route in (*vertex.initial, *(edge.original for edge in transitions_of(vertex)))
        if any(map(state.contains, route.targets)) and not state.contains(vertex)
    ]
    live = [route.definition for vertex, route in ways if vertex not in unreachable]
    cause = next(filter(None, (inquiry.causes.get(id(each)) for each in live)), None)
    if not ways:
        why = "no transition leads to it"
    elif not live:
        why = f"the way to it is from {ways[0][0].definition.path}, which is never entered either"
    else:
        why = f"the transition to it{line_of(live[0], state.definition)} is never taken"
    inquiry.find(
        "unreachable-state", state.definition, f"{state.definition.path} is never entered: {why}", cause=cause
    )


def _confirm_the_others(inquiry: Inquiry, search: Search, unreachable: set[Vertex]) -> None:
    """The solver only fails to rule a state out. It is fine once the real brain has been there."""
    witnesses, open_states = inquiry.witnesses, []
    for state in search.guards.states:
        for config in search.rests_by_state.get(state, [])[:_MOST_TRIES]:
            if state.definition.id not in witnesses.seen:
                witnesses.at(search, config)
        for way in search.entries.get(state, ()):
            if state.definition.id not in witnesses.seen:
                witnesses.perform(search, way)
    for state in search.guards.states:
        if state not in unreachable and state.definition.id not in witnesses.seen:
            open_states.append(state)
            if state.parent not in open_states:
                why = search.why_incomplete or (
                    "it was not ruled out, but no steps were found that lead there"
                    if state in search.entries
                    else "only if the game changes a value in the middle of a tick, or sends a raised event"
                )
                sentence = f"whether {state.definition.path} can be entered: {why}"
                inquiry.leave_open("unreachable-state", state.definition, sentence)


def _is_a_dead_end(inquiry: Inquiry, guards: Guards, state: Vertex) -> bool:
    layers = list(state.ancestors())
    has_alternatives = any(layer.children[1:] and not layer.definition.parallel for layer in layers)
    if state.children or state.definition.final or not has_alternatives or _can_be_left(guards, state):
        return False
    for holder in inquiry.survey.around(guards.chart.machine):
        if isinstance(holder, _INTERRUPTERS):
            return False
    for outer in inquiry.searches.values():
        for host in outer.guards.states:
            is_host = any(each is host.definition for each in inquiry.survey.around(guards.chart.machine))
            if is_host and any(e.definition.to and not e.definition.done for e in transitions_of(host)):
                return False
    return True


def _can_be_left(guards: Guards, leaf: Vertex) -> bool:
    situation = Situation(guards, with_ancestors(leaf))
    for edge in ranked(leaf):
        names = guards.occasions_for(edge)
        is_a_way_out = edge.definition.to and edge.targets != (leaf,)
        if is_a_way_out and any(guards.logic.may_hold(situation.holds(edge, name)) for name in names):
            return True
    regions = (region for layer in leaf.ancestors() if layer.definition.parallel for region in layer.children)
    beside = (state for region in regions if not region.contains(leaf) for state in states_in(region))
    return any(
        (domain := domain_of(edge)) and domain.contains(leaf)
        for state in beside
        for edge in transitions_of(state)
    )
