"""The Python functions that an archetype's decisions and steps are compiled to."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...decisions.branches import first_open_branch, leading_conditions_hold
from ...decisions.form import Answer, Decision
from ...decisions.ordered_branches import conditions_hold_in_order, first_branch_in_order, order_matters
from ...decisions.pruning import pruning_of
from ...decisions.python import source_of
from ...decisions.scoring import score_behaviors, score_target
from ...decisions.transitions import holds, poll, triggers, triggers_hold
from ...expressions import Const
from ...model import Input, Machine, ReactiveSelector, ReactiveSequence, Utility
from ...model.calls import Call
from ...model.chart import Chart
from ...model.definition import Checked, Identified, fields_of
from ...model.outline import descendants
from ...model.shapes import Expression
from ...rules.transitions import Enabled, domain_of, looks_back, ranked, transitions_of
from ...runtime import Archetype
from ...runtime.tooling import Program, program_of, step_source
from .wording import given


def as_python(archetype: Archetype) -> str:
    program, sources = program_of(archetype), list[str]()
    for part in descendants(archetype.root):
        sources += (source_of(each, program.inputs) for each in _decisions(part, archetype.inputs))
        if isinstance(part, Machine):
            sources += _steps(part, program)
    return "\n\n\n".join(sources) or "# Nothing here is compiled: it has no expression and no choice."


def _decisions(part: Identified, inputs: Mapping[str, Input]) -> Iterator[Decision]:
    cached = [name for name, declared in inputs.items() if declared.every is not None]
    match part:
        case Machine():
            yield from _of_chart(vars(part)["_chart"])
        case Utility():
            yield score_behaviors(part, inputs, part.behaviors, pruning_of(part, inputs), reads_once=True)
        case ReactiveSelector():
            yield (
                first_branch_in_order(part, cached)
                if order_matters(part, cached)
                else first_open_branch(part)
            )
        case ReactiveSequence():
            yield (conditions_hold_in_order if order_matters(part, cached) else leading_conditions_hold)(part)
        case Call(arguments={"considerations": tuple(considerations)}) if considerations:
            yield score_target(part.id, considerations, part.arguments.get("combine", "compensated"), inputs)
    fields = {} if isinstance(part, Call) else fields_of(type(part))
    for word, value in given(part).items():
        if isinstance(value, Checked) and not isinstance(value.term, Const):
            shape = fields[word].shape if word in fields else None
            if isinstance(shape, Expression) and shape.is_guard:
                yield holds(part.id, value.term)
            else:
                yield Decision(f"{word} of {part.id}", (Answer(value.term),))


def _of_chart(chart: Chart) -> Iterator[Decision]:
    for vertex in (vertex for vertex in chart.vertices if not vertex.is_history):
        guards = (choice.definition.when for choice in vertex.initial)
        yield from (holds(vertex.definition.id, when.term) for when in guards if isinstance(when, Checked))
        if not vertex.children and (polling := poll(vertex, ranked(vertex))).body:
            yield polling
        yield from (
            triggers_hold(each) for each in transitions_of(vertex) if each.definition.on and triggers(each)
        )


def _steps(machine: Machine, program: Program) -> Iterator[str]:
    """Yield the step that starts a machine, and one for each leaf and each transition that it may fire."""
    plan: Any = program.plan(machine)
    yield f"# {f'start {machine.id}'!r}\n{step_source(plan, (), plan.entrance)}"
    for leaf in (each for each in plan.chart.vertices if not (each.children or each.is_history)):
        for transition in ranked(leaf):
            name = (
                f"in {leaf.definition.id}: {transition.source.definition.id} -> {transition.targets_in_words}"
            )
            title, domain = f"# {f'{name} ({transition.triggers_in_words})'!r}", domain_of(transition)
            inside = [each for each in (leaf, *leaf.ancestors()) if domain and domain.contains(each)]
            if looks_back(transition) or any(each.definition.parallel for each in inside):
                yield f"{title}\n# Its step depends on history or on other regions, and is made as it fires."
                continue
            active = tuple(each for each in inside[::-1] if each is not domain) if plan.has_regions else leaf
            yield f"{title}\n{step_source(plan, active, (Enabled(transition, domain),))}"
