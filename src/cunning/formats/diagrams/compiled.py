"""The Python functions that an archetype's decisions are compiled to."""

from collections.abc import Iterator, Mapping

from ...decisions.branches import first_open_branch, leading_conditions_hold
from ...decisions.form import Answer, Decision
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
from ...rules.transitions import ranked, transitions_of
from ...runtime import Archetype
from .wording import given


def as_python(archetype: Archetype) -> str:
    inputs = archetype._program(None).inputs
    decisions = (d for part in descendants(archetype.root) for d in _decisions(part, archetype.inputs))
    sources = [source_of(decision, inputs) for decision in decisions]
    return "\n\n\n".join(sources) or "# Nothing here is compiled: it has no expression and no choice."


def _decisions(part: Identified, inputs: Mapping[str, Input]) -> Iterator[Decision]:
    match part:
        case Machine():
            yield from _of_chart(vars(part)["_chart"])
        case Utility():
            yield score_behaviors(part, inputs, part.behaviors, pruning_of(part, inputs), reads_once=True)
        case ReactiveSelector():
            yield first_open_branch(part)
        case ReactiveSequence():
            yield leading_conditions_hold(part)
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
        guards = (route.definition.when for route in vertex.initial)
        yield from (holds(vertex.definition.id, when.term) for when in guards if isinstance(when, Checked))
        if not vertex.children and (polling := poll(vertex, ranked(vertex))).body:
            yield polling
        yield from (
            triggers_hold(edge) for edge in transitions_of(vertex) if edge.definition.on and triggers(edge)
        )
