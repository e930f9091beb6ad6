"""`impossible-guard`: in transitions, initial choices and the conditions of trees."""

from collections.abc import Iterable
from typing import Any

from ..expressions import Invoke, Read, Term, text_of, walk
from ..model import Condition, If
from ..model.chart import ResolvedTransition
from ..model.definition import term_of
from ..rules.done import finishers
from .analysis import Analysis, name_of
from .examples import example_of
from .formulas import Truth, either, negated
from .guards import Guards, with_ancestors
from .logic import UndecidedError
from .situation import Situation, situations_of
from .terms import Scope
from .unknowns import Lookup

_CODE = "impossible-guard"


def check_conditions(analysis: Analysis) -> None:
    for node in analysis.index.definitions:
        # A constant here is a switch: `condition: false`, or an argument of a `use`.
        if isinstance(node, Condition | If) and asks_anything(term := term_of(node.when)):
            subject = f'the condition "{text_of(term)}"'
            if not _is_possible(analysis, node, subject):
                analysis.add_finding(_CODE, node, f"{subject} can never hold{ranges_in(analysis, term)}")
    for search in analysis.searches.values():
        _check_machine(analysis, search.guards)


def _check_machine(analysis: Analysis, guards: Guards) -> None:
    for original, copies in guards.copies.items():
        first, written, names = copies[0], original.definition, guards.messages_or_poll(original)
        cases = (s.holds(t, name) for t in copies for s in situations_of(guards, t.source) for name in names)
        if not _is_possible(analysis, written, name_of(first), cases, first):
            sentence = f"{name_of(first)} can never fire: {_why_not(analysis, guards, copies)}"
            analysis.causes[id(written)] = analysis.add_finding(_CODE, written, sentence, transition=first)
    for layer in (guards.chart.root, *guards.states):
        earlier: list[Truth] = []
        for choice in (each.definition for each in layer.initial):
            holds = Situation(guards, with_ancestors(layer)).truth_of(choice.when, layer)
            subject, term = f"the initial choice of {', '.join(choice.to or ())}", term_of(choice.when)
            if not _is_possible(analysis, choice, subject, [holds]):
                sentence = (
                    f'{subject} is never taken: "{text_of(term)}" never holds{ranges_in(analysis, term)}'
                )
                analysis.causes[id(choice)] = analysis.add_finding(_CODE, choice, sentence)
            elif choice.when is not None and not analysis.logic.may_hold(holds, negated(either(*earlier))):
                sentence = f"{subject} is never taken: whenever it holds, an earlier choice does"
                analysis.causes[id(choice)] = analysis.add_finding("shadowed-transition", choice, sentence)
            earlier.append(holds)


def _is_possible(
    analysis: Analysis,
    about: Any,
    subject: str,
    cases: Iterable[Truth] = (True,),
    transition: ResolvedTransition | None = None,
) -> bool:
    """What cannot be decided is listed as unchecked, and taken to be possible."""
    terms, logic = analysis.terms, analysis.logic

    def guard_alone(lookup: Lookup | None) -> Truth:
        return terms.holds(about.when, Scope(target=analysis.index.for_each_owner(about), lookup=lookup))

    try:
        if not any(map(logic.can_hold, cases)) or not logic.can_hold(guard := guard_alone(None)):
            return False
        if terms.estimates.are_in(guard) and example_of(terms, guard_alone) is None:
            return False
        why = analysis.unknowns.doubt_about(guard)
    except UndecidedError as error:
        why = str(error)
    if why:
        sentence = f"whether {subject} can hold, and what follows from that: {why}"
        analysis.add_unchecked(_CODE, about, sentence, transition=transition)
    return True


def _why_not(analysis: Analysis, guards: Guards, copies: list[ResolvedTransition]) -> str:
    written, source = copies[0].definition, copies[0].source
    if written.done:
        # `done` is the first of the triggers.
        terms = [(guards.triggers(each)[0], each.source) for each in copies]
        ends = (
            guards.terms.value(term, s.scope(v)).holds for term, v in terms for s in situations_of(guards, v)
        )
        if not any(map(analysis.logic.may_hold, ends)):
            verb = {"succeeded": "succeeds", "failed": "fails"}.get(str(written.done), "ends")
            hint = "; it has no final state" if source.children and not finishers(source) else ""
            return f"{source.definition.path} never {verb}{hint}"
    if written.when is None:
        return "its triggers never hold together"
    return f"its guard never holds there{ranges_in(analysis, term_of(written.when))}"


def asks_anything(term: Term) -> bool:
    asking = ("is_in", "is_free", "seat", "nearby", "invitations")
    return any(isinstance(t, Read | Invoke) or getattr(t, "operation", "") in asking for t in walk(term))


def ranges_in(analysis: Analysis, term: Term) -> str:
    blueprint, said = analysis.index.blueprint, []
    for name in dict.fromkeys(part.name for part in walk(term) if isinstance(part, Read)):
        declared = blueprint.inputs.get(name) or blueprint.blackboard.get(name)
        limits = (("least", declared.min), ("most", declared.max)) if declared else ()
        if bounds := [f"at {word} {number:g}" for word, number in limits if number is not None]:
            said.append(f"{name} is {' and '.join(bounds)}")
    return f" ({'; '.join(said)})" if said else ""
