"""`impossible-guard`: in transitions, initial choices and the conditions of trees."""

from collections.abc import Iterable
from typing import Any

from ..expressions import Invoke, Read, Term, text_of, walk
from ..model import Condition, If
from ..model.chart import ResolvedTransition, Vertex
from ..model.definition import term_of
from ..rules.transitions import transitions_of
from .examples import example_of
from .formulas import Truth, both, either, negated
from .guards import Guards, leaves_in, with_ancestors
from .inquiry import Inquiry, name_of
from .logic import UndecidedError
from .situation import Situation
from .terms import Scene
from .unknowns import Pick

_CODE = "impossible-guard"


def check_conditions(inquiry: Inquiry) -> None:
    for node in inquiry.survey.definitions:
        # A constant here is a switch: `condition: false`, or an argument of a `use`.
        if isinstance(node, Condition | If) and asks_anything(term := term_of(node.when)):
            subject = f'the condition "{text_of(term)}"'
            if not _is_possible(inquiry, node, subject):
                inquiry.find(_CODE, node, f"{subject} can never hold{_ranges(inquiry, term)}")
    for search in inquiry.searches.values():
        _check_machine(inquiry, search.guards)


def edges_by_route(guards: Guards) -> dict[ResolvedTransition, list[ResolvedTransition]]:
    """A transition under `any` is an edge of each state that it is given to."""
    found: dict[ResolvedTransition, list[ResolvedTransition]] = {}
    for state in guards.states:
        for edge in transitions_of(state):
            found.setdefault(edge.original, []).append(edge)
    return found


def situations_of(guards: Guards, vertex: Vertex) -> Iterable[Situation]:
    return (Situation(guards, with_ancestors(leaf)) for leaf in leaves_in(vertex))


def _check_machine(inquiry: Inquiry, guards: Guards) -> None:
    for route, edges in edges_by_route(guards).items():
        edge, transition = edges[0], route.definition
        names = guards.occasions_for(edge)
        cases = (s.holds(e, name) for e in edges for s in situations_of(guards, e.source) for name in names)
        if not _is_possible(inquiry, transition, name_of(edge), cases, edge=edge):
            sentence = f"{name_of(edge)} can never fire: {_why_not(inquiry, guards, edges)}"
            inquiry.causes[id(transition)] = inquiry.find(_CODE, transition, sentence, edge=edge)
    for layer in (guards.chart.root, *guards.states):
        earlier: list[Truth] = []
        for route in layer.initial:
            choice, situation = route.definition, Situation(guards, with_ancestors(layer))
            holds = situation.truth_of(choice.when, layer)
            subject = f"the initial choice of {', '.join(choice.to or ())}"
            if not _is_possible(inquiry, choice, subject, [holds]):
                why = f'"{text_of(term_of(choice.when))}" never holds{_ranges(inquiry, term_of(choice.when))}'
                inquiry.causes[id(choice)] = inquiry.find(_CODE, choice, f"{subject} is never taken: {why}")
            elif choice.when is not None and not inquiry.logic.may_hold(holds, negated(either(*earlier))):
                sentence = f"{subject} is never taken: whenever it holds, an earlier choice does"
                inquiry.causes[id(choice)] = inquiry.find("shadowed-transition", choice, sentence)
            earlier.append(holds)


def _is_possible(
    inquiry: Inquiry,
    about: Any,
    subject: str,
    cases: Iterable[Truth] = (True,),
    edge: ResolvedTransition | None = None,
) -> bool:
    """What cannot be decided is listed as unchecked, and taken to be possible."""
    terms = inquiry.terms

    def guard_alone(pick: Pick | None) -> Truth:
        scene = Scene(target=inquiry.survey.lister_of(about), pick=pick)
        return about.when is None or terms.value(term_of(about.when), scene).holds

    try:
        if not any(map(inquiry.logic.can_hold, cases)) or not inquiry.logic.can_hold(
            guard := guard_alone(None)
        ):
            return False
        if terms.estimates.are_in(guard) and example_of(terms, guard_alone) is None:
            return False
        why = inquiry.unknowns.doubt_about(guard)
    except UndecidedError as error:
        why = str(error)
    if why:
        inquiry.leave_open(
            _CODE, about, f"whether {subject} can hold, and what follows from that: {why}", edge=edge
        )
    return True


def _why_not(inquiry: Inquiry, guards: Guards, edges: list[ResolvedTransition]) -> str:
    edge = edges[0]
    transition, state = edge.definition, edge.source.definition
    if transition.done:
        outcomes = (s.outcome(e.source) for e in edges for s in situations_of(guards, e.source))
        by_word = {"succeeded": "succeeds", "failed": "fails"}
        wanted = transition.done == "succeeded"
        ends = (
            both(negated(o.is_none), transition.done is True or (o.is_true if wanted else negated(o.is_true)))
            for o in outcomes
        )
        if not any(map(inquiry.logic.may_hold, ends)):
            hint = (
                "; it has no final state"
                if state.states and not state.parallel and not any(s.final for s in state.states)
                else ""
            )
            return f"{state.path} never {by_word.get(str(transition.done), 'ends')}{hint}"
    if transition.when is None:
        return "its triggers never hold together"
    return f"its guard never holds there{_ranges(inquiry, term_of(transition.when))}"


def asks_anything(term: Term) -> bool:
    asking = ("is_in", "is_free")
    return any(isinstance(t, Read | Invoke) or getattr(t, "operation", "") in asking for t in walk(term))


def _ranges(inquiry: Inquiry, term: Term) -> str:
    blueprint, said = inquiry.survey.blueprint, []
    for name in dict.fromkeys(part.name for part in walk(term) if isinstance(part, Read)):
        declared = blueprint.inputs.get(name) or blueprint.blackboard.get(name)
        if declared is not None:
            bounds = [
                f"at {word} {n:g}"
                for word, n in (("least", declared.min), ("most", declared.max))
                if n is not None
            ]
            said += [f"{name} is {' and '.join(bounds)}"] if bounds else []
    return f" ({'; '.join(said)})" if said else ""
