"""`shadowed-transition` and `ambiguous-priority`."""

import dataclasses
import itertools
from collections.abc import Iterator

from ..model.chart import ResolvedTransition
from ..recording.questions.wording import listed
from ..rules.transitions import domain_of, ranked, transitions_of
from ..scenarios import Expect
from .conditions import edges_by_route, situations_of
from .formulas import Truth, both, either, negated
from .guards import Guards
from .inquiry import Inquiry, line_of, name_of
from .logic import UndecidedError
from .search import Search
from .situation import Situation
from .witnesses import have_fired


def check_priorities(inquiry: Inquiry, search: Search) -> None:
    for route, edges in edges_by_route(search.guards).items():
        if id(route.definition) not in inquiry.causes:
            try:
                _check_shadow(inquiry, search.guards, edges)
            except UndecidedError as error:
                sentence = f"whether {name_of(edges[0])} can ever be the first to hold: {error}"
                inquiry.leave_open("shadowed-transition", route.definition, sentence, edge=edges[0])
    settled: set[tuple[object, object]] = set()
    for state in search.guards.states:
        explicit = [edge for edge in transitions_of(state) if edge.definition.priority is not None]
        for first, second in itertools.combinations(explicit, 2):
            pair = first.original, second.original
            if (
                pair not in settled
                and _are_tied(first, second)
                and _check_tie(inquiry, search, first, second)
            ):
                settled.add(pair)


def _check_shadow(inquiry: Inquiry, guards: Guards, edges: list[ResolvedTransition]) -> None:
    logic, shadows = inquiry.logic, dict[object, ResolvedTransition]()
    for edge in edges:
        for situation in situations_of(guards, edge.source):
            for message in guards.occasions_for(edge):
                takes = situation.takes(edge, message, is_urgent=False)
                higher = dict(_preempting(situation, edge, message))
                if logic.can_hold(takes, negated(either(*higher.values()))):
                    return
                if edge.definition.latch and _can_be_latched(situation, takes, higher):
                    return
                enough = [each for each, does in higher.items() if not logic.can_hold(takes, negated(does))]
                overlapping = [each for each, does in higher.items() if logic.can_hold(takes, does)]
                shadows |= {
                    each.original: each for each in (enough[:1] if overlapping else []) or overlapping
                }
    if shadows:
        transition = edges[0].definition
        winners = listed(
            [name_of(each) + line_of(each.definition, transition) for each in shadows.values()], "or"
        )
        sentence = f"{name_of(edges[0])} can never fire: whenever it holds, {winners} goes first"
        inquiry.causes[id(transition)] = inquiry.find(
            "shadowed-transition", transition, sentence, edge=edges[0]
        )


def _preempting(
    situation: Situation, edge: ResolvedTransition, message: str | None
) -> Iterator[tuple[ResolvedTransition, Truth]]:
    """Yield the edges that are tried before this one, each with when it takes this one's chance away."""
    tried = ranked(situation.leaves[0])
    for higher in tried[: tried.index(edge)]:
        if higher.definition.on:
            yield higher, message is not None and situation.takes(higher, message)
        elif _ends_the_chance(higher, edge):
            yield higher, situation.takes(higher, is_urgent=message is not None)


def _ends_the_chance(higher: ResolvedTransition, edge: ResolvedTransition) -> bool:
    """A polled transition fires once a tick, so if the state is still there, the next has its turn."""
    domain, source, transition = domain_of(higher), edge.source, edge.definition
    if domain is None or domain is source or not domain.contains(source):
        return False
    targets = higher.targets
    if higher.returns:
        # With nothing to return to, the layer enters its initial state.
        targets = (*(target for route in domain.initial for target in route.targets), domain.children[0])
    if not any(target.contains(source) or source.contains(target) for target in targets):
        return True
    return transition.after is not None or bool(transition.done and source.definition.do)


def _can_be_latched(situation: Situation, takes: Truth, higher: dict[ResolvedTransition, Truth]) -> bool:
    logic = situation.guards.logic
    polled = either(*(does for each, does in higher.items() if not each.definition.on))
    return logic.can_hold(negated(either(*higher.values()))) and logic.can_hold(takes, negated(polled))


def _are_tied(first: ResolvedTransition, second: ResolvedTransition) -> bool:
    one, other = first.definition, second.definition
    is_harmless = first.targets == second.targets and one.to == other.to and not (one.do or other.do)
    return one.priority == other.priority and not is_harmless


def _both_hold(
    situation: Situation, first: ResolvedTransition, second: ResolvedTransition, message: str | None
) -> Truth:
    return both(*(situation.takes(e, message if e.definition.on else None) for e in (first, second)))


def _check_tie(
    inquiry: Inquiry, search: Search, first: ResolvedTransition, second: ResolvedTransition
) -> bool:
    """Tell whether the pair has been reported."""
    guards, transition = search.guards, second.definition
    messages = guards.occasions_for(first, second)
    cases = [_both_hold(s, first, second, m) for s in situations_of(guards, first.source) for m in messages]
    if first.source not in search.entries or not inquiry.logic.may_hold(either(*cases)):
        return False
    rival = name_of(first) + line_of(first.definition, transition)
    claim = (
        f"{name_of(second)} and {rival} have the same priority, {transition.priority:g}, and can both hold"
    )
    doubt = inquiry.unknowns.doubt_about(either(*cases))
    is_outranked = True
    for (way, situation), message in itertools.product(inquiry.ways_to(search, first.source), messages):
        if doubt or (message is not None and way.entered):
            continue
        chain = way.given(_both_hold(situation, first, second, message))
        tried = ranked(next(filter(first.source.contains, situation.leaves)))
        higher = (
            either(situation.takes(e), message is not None and situation.takes(e, message))
            for e in tried[: tried.index(first)]
        )
        chain = dataclasses.replace(
            chain.given(negated(either(*higher))), message=message or way.message, fired=(*way.fired, first)
        )
        if not inquiry.logic.may_hold(chain.condition):
            continue
        is_outranked = False
        rehearsal = inquiry.witnesses.perform(search, chain)
        if rehearsal and have_fired(rehearsal, inquiry.witnesses.mark, [first]):
            events = [f"enter {target.definition.path}" for target in first.targets if not target.is_history]
            story = inquiry.story(
                f"{first.targets_in_words} wins the tie", rehearsal, Expect(events=events), passes=True
            )
            sentence = f"{claim}; only their order makes {first.targets_in_words} win"
            inquiry.find("ambiguous-priority", transition, sentence, story=story, edge=second)
            return True
    if doubt or not is_outranked:
        why = doubt or "no steps were found that show it"
        inquiry.leave_open("ambiguous-priority", transition, f"whether {claim}: {why}", edge=second)
    return bool(doubt)
