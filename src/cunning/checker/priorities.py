"""`shadowed-transition` and `ambiguous-priority`."""

import dataclasses
import itertools
from collections.abc import Iterator

from ..model.chart import ResolvedTransition, Vertex
from ..recording.questions.wording import listed
from ..rules.steps import initial_choices
from ..rules.transitions import domain_of, is_polled, looks_back, ranked, rate_of, transitions_of
from ..scenarios import Expect
from .analysis import Analysis, line_of, name_of
from .formulas import Truth, both, either, negated
from .guards import exits
from .logic import UndecidedError
from .search import Search
from .situation import Situation, situations_of
from .witnesses import have_fired

_SHADOWED, _AMBIGUOUS = "shadowed-transition", "ambiguous-priority"


def check_priorities(analysis: Analysis, search: Search) -> None:
    for original, copies in search.guards.copies.items():
        if id(written := original.definition) not in analysis.causes:
            try:
                _check_shadow(analysis, search, copies)
            except UndecidedError as error:
                sentence = f"whether {name_of(copies[0])} can ever be the first to hold: {error}"
                analysis.add_unchecked(_SHADOWED, written, sentence, transition=copies[0])
    settled: set[tuple[object, object]] = set()
    for state in search.guards.states:
        explicit = [each for each in transitions_of(state) if each.definition.priority is not None]
        for first, second in itertools.combinations(explicit, 2):
            pair = first.original, second.original
            is_open = pair not in settled and _are_tied(first, second)
            if is_open and _check_tie(analysis, search, first, second):
                settled.add(pair)


def _check_shadow(analysis: Analysis, search: Search, copies: list[ResolvedTransition]) -> None:
    guards, logic, shadows = search.guards, analysis.logic, dict[object, ResolvedTransition]()
    for transition in copies:
        for situation in situations_of(guards, transition.source):
            for message in guards.messages_or_poll(transition):
                takes = situation.takes(transition, message, is_urgent=False)
                higher = dict(_preempting(situation, transition, message))
                if logic.can_hold(takes, negated(either(*higher.values()))):
                    return
                if transition.definition.latch and _can_be_latched(situation, takes, higher):
                    return
                enough = [each for each, does in higher.items() if not logic.can_hold(takes, negated(does))]
                # One that a lock has held back is polled out of turn, when the others are not due.
                if not enough and rate_of(transition) and situation.protected_from(transition):
                    return
                overlapping = [each for each, does in higher.items() if logic.can_hold(takes, does)]
                shadows |= {
                    each.original: each for each in (enough[:1] if overlapping else []) or overlapping
                }
    if shadows:
        first, written = copies[0], copies[0].definition
        winners = [name_of(each) + line_of(each.definition, written) for each in shadows.values()]
        verdict = "can never fire"
        if any(search.paths.may_be_spent(each, waits=True) for each in shadows.values()):
            verdict = "can fire only after another has fired in that tick"
        sentence = f"{name_of(first)} {verdict}: whenever it holds, {listed(winners, 'or')} goes first"
        analysis.causes[id(written)] = analysis.add_finding(_SHADOWED, written, sentence, transition=first)


def _preempting(
    situation: Situation, transition: ResolvedTransition, message: str | None
) -> Iterator[tuple[ResolvedTransition, Truth]]:
    """Yield the transitions that are tried before this one, each with when it keeps this one from firing."""
    tried = ranked(situation.leaves[0])
    for higher in tried[: tried.index(transition)]:
        if not is_polled(higher):
            yield higher, message is not None and situation.takes(higher, message)
        elif _preempts(higher, transition):
            yield higher, situation.takes(higher, is_urgent=message is not None)


def _preempts(higher: ResolvedTransition, transition: ResolvedTransition) -> bool:
    """A polled transition fires once a tick, so if the state is still there, the next has its turn."""
    domain, source, written = domain_of(higher), transition.source, transition.definition
    if domain is None or not exits(higher, source):
        return False
    targets = higher.targets
    if higher.returns:
        # With nothing to return to, the layer enters its initial state.
        targets = tuple(
            target for each in initial_choices(domain) for target in (each.choice or each).targets
        )
    if not any(_may_enter(target, source) for target in targets):
        return True
    is_inside = source.contains(higher.source) and (higher.source is not source or higher.definition.internal)
    if is_inside and looks_back(higher):
        # What a history remembers may lie in the state too, which is then never left.
        return False
    return written.after is not None or bool(written.done and source.definition.do)


def _may_enter(target: Vertex, state: Vertex) -> bool:
    """A named history may resume any state of its layer, and a region is entered with all its siblings."""
    goal = target.parent if target.is_history and target.parent else target
    around = next(each for each in (goal, *goal.ancestors()) if each.contains(state))
    return around in (goal, state) or around.definition.parallel


def _can_be_latched(situation: Situation, takes: Truth, higher: dict[ResolvedTransition, Truth]) -> bool:
    logic = situation.guards.logic
    polled = either(*(does for each, does in higher.items() if is_polled(each)))
    return logic.can_hold(negated(either(*higher.values()))) and logic.can_hold(takes, negated(polled))


def _are_tied(first: ResolvedTransition, second: ResolvedTransition) -> bool:
    one, other = first.definition, second.definition
    is_harmless = first.targets == second.targets and one.to == other.to and not (one.do or other.do)
    return one.priority == other.priority and not is_harmless


def _both_hold(
    situation: Situation, first: ResolvedTransition, second: ResolvedTransition, message: str | None
) -> Truth:
    return both(*(situation.takes(t, None if is_polled(t) else message) for t in (first, second)))


def _check_tie(
    analysis: Analysis, search: Search, first: ResolvedTransition, second: ResolvedTransition
) -> bool:
    """Tell whether the pair has been reported."""
    guards, written = search.guards, second.definition
    messages = guards.messages_or_poll(first, second)
    cases = [_both_hold(s, first, second, m) for s in situations_of(guards, first.source) for m in messages]
    if first.source not in search.entries or not analysis.logic.may_hold(either(*cases)):
        return False
    rival = name_of(first) + line_of(first.definition, written)
    claim = f"{name_of(second)} and {rival} have the same priority, {written.priority:g}, and can both hold"
    doubt = analysis.unknowns.doubt_about(either(*cases))
    # A search that ended early may know of no tick that begins in the state.
    is_outranked = first.source in search.stable_by_state or not search.why_incomplete
    for (start, situation), message in itertools.product(analysis.ticks_in(search, first.source), messages):
        if doubt or (message is not None and start.entered):
            continue
        tick = start.given(_both_hold(situation, first, second, message))
        tried = ranked(next(filter(first.source.contains, situation.leaves)))
        higher = (
            either(situation.takes(each), message is not None and situation.takes(each, message))
            for each in tried[: tried.index(first)]
        )
        tick = dataclasses.replace(
            tick.given(negated(either(*higher))), message=message or tick.message, fired=(*tick.fired, first)
        )
        if not analysis.logic.may_hold(tick.condition):
            continue
        is_outranked = False
        simulation = analysis.witnesses.replay(search, tick)
        if simulation and have_fired(simulation, analysis.witnesses.mark, [first]):
            events = [f"enter {target.definition.path}" for target in first.targets if not target.is_history]
            story = analysis.story(
                f"{first.targets_in_words} wins the tie", simulation, Expect(events=events), passes=True
            )
            sentence = f"{claim}; only their order makes {first.targets_in_words} win"
            analysis.add_finding(_AMBIGUOUS, written, sentence, story=story, transition=second)
            return True
    if doubt or not is_outranked:
        why = doubt or "no steps were found that show it"
        analysis.add_unchecked(_AMBIGUOUS, written, f"whether {claim}: {why}", transition=second)
    return bool(doubt)
