"""`message-gap`."""

from ..model.chart import Vertex
from ..model.listening import patterns_of
from ..recording.questions.wording import listed
from ..rules.transitions import listens_for, matches, transitions_of
from ..scenarios import Expect, Story
from .analysis import Analysis
from .formulas import either, negated
from .guards import transitions_in
from .index import everything_in
from .interpreter import SymbolicTick
from .search import Search
from .situation import Situation

_MOST_NAMED = 4


def check_gaps(analysis: Analysis, search: Search) -> None:
    guards = search.guards
    for layer in (guards.chart.root, *guards.states):
        own, above = transitions_in(layer.children), transitions_in((layer, *layer.ancestors()))
        patterns = {child: _patterns_in(child) for child in layer.children}
        for message in dict.fromkeys(name for each in own for name in guards.messages_for(each)):
            if layer.definition.parallel or any(listens_for(each, message) for each in above):
                continue
            targets = {target for each in own if listens_for(each, message) for target in each.targets}
            siblings = [child for child in layer.children if not child.definition.final]
            handlers = [each for each in siblings if any(matches(on, message) for on in patterns[each])]
            others = (each for each in siblings if each not in handlers and each in search.stable_by_state)
            ignoring = [each for each in others if not any(map(each.contains, targets))]
            # Where each state has a successor of its own, the message only means "next".
            is_a_reaction = len(targets) * 2 <= len(handlers) or len(targets) < 2
            if len(ignoring) == 1 and len(handlers) > 1 and is_a_reaction:
                state, story = ignoring[0].definition, _story(analysis, search, ignoring[0], message, targets)
                sentence = f"{state.path} ignores the message {message}, which {_named(handlers)} handle"
                analysis.add_finding("message-gap", state, sentence, story=story)


def _patterns_in(state: Vertex) -> set[str]:
    patterns = {on for transition in transitions_of(state) for on in transition.definition.on}
    for each in everything_in(state.definition):
        patterns.update(patterns_of(each))
    return patterns


def _named(states: list[Vertex]) -> str:
    names = [each.definition.name for each in states]
    return listed(names if len(names) <= _MOST_NAMED else [*names[:3], f"{len(names) - 3} more"])


def _story(
    analysis: Analysis, search: Search, state: Vertex, message: str, targets: set[Vertex]
) -> Story | None:
    config, path = search.stable_by_state[state][0], state.definition.path
    situation = Situation(search.guards, *config)
    nothing_fires = negated(either(*map(situation.takes, situation.transitions)))
    simulation = analysis.witnesses.replay(search, SymbolicTick(config, config, message, nothing_fires))
    if simulation is None or not simulation.harness.brain.is_in(path):
        return None
    places = [target.definition.path for target in targets if not target.is_history]
    expected = Expect(in_=places) if len(places) == 1 else Expect(not_in=[path])
    return analysis.story(f"{path} handles {message}", simulation, expected)
