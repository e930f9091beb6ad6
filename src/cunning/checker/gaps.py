"""`message-gap`."""

from ..model import Utility, WaitFor
from ..model.chart import Vertex
from ..recording.questions.wording import listed
from ..rules.transitions import matches, transitions_of
from ..scenarios import Expect, Story
from .firing import Chain
from .formulas import either, negated
from .guards import hears
from .inquiry import Inquiry
from .search import Search
from .situation import Situation
from .survey import everything_in

_MOST_NAMED = 4


def check_gaps(inquiry: Inquiry, search: Search) -> None:
    guards = search.guards
    for layer in (guards.chart.root, *guards.states):
        edges = [edge for child in layer.children for edge in transitions_of(child)]
        above = [edge for vertex in (layer, *layer.ancestors()) for edge in transitions_of(vertex)]
        patterns = {child: _patterns_in(child) for child in layer.children}
        for message in dict.fromkeys(name for edge in edges for name in guards.messages_for(edge)):
            if layer.definition.parallel or any(hears(edge, message) for edge in above):
                continue
            targets = {target for edge in edges if hears(edge, message) for target in edge.targets}
            siblings = [child for child in layer.children if not child.definition.final]
            handlers = [
                child for child in siblings if any(matches(each, message) for each in patterns[child])
            ]
            deaf = [
                c
                for c in siblings
                if c not in handlers and c in search.rests_by_state and not any(map(c.contains, targets))
            ]
            # Where each state has a successor of its own, the message only means "next".
            is_a_reaction = len(targets) * 2 <= len(handlers) or len(targets) < 2
            if len(deaf) == 1 and len(handlers) > 1 and is_a_reaction:
                _report(inquiry, search, deaf[0], message, handlers, targets)


def _patterns_in(state: Vertex) -> set[str]:
    patterns = {on for edge in transitions_of(state) for on in edge.definition.on}
    for each in everything_in(state.definition):
        patterns |= {each.name} if isinstance(each, WaitFor) else set()
        patterns.update(each.reconsider_on if isinstance(each, Utility) else getattr(each, "on", ()))
    return patterns


def _report(
    inquiry: Inquiry,
    search: Search,
    state: Vertex,
    message: str,
    handlers: list[Vertex],
    targets: set[Vertex],
) -> None:
    names = [each.definition.name for each in handlers]
    others = listed(names if len(names) <= _MOST_NAMED else [*names[:3], f"{len(names) - 3} more"])
    sentence = f"{state.definition.path} ignores the message {message}, which {others} handle"
    inquiry.find(
        "message-gap", state.definition, sentence, story=_story(inquiry, search, state, message, targets)
    )


def _story(
    inquiry: Inquiry, search: Search, state: Vertex, message: str, targets: set[Vertex]
) -> Story | None:
    config, path = search.rests_by_state[state][0], state.definition.path
    situation = Situation(search.guards, config.active)
    calm = negated(
        either(*(situation.takes(edge) for vertex in situation.in_order for edge in transitions_of(vertex)))
    )
    rehearsal = inquiry.witnesses.perform(search, Chain(config, config, message, calm))
    if rehearsal is None or not rehearsal.harness.brain.is_in(path):
        return None
    places = [target.definition.path for target in targets if not target.is_history]
    expected = Expect(in_=places) if len(places) == 1 else Expect(not_in=[path])
    return inquiry.story(f"{path} handles {message}", rehearsal, expected)
