"""An archetype as a nested tree of labeled parts."""

from typing import Any

from ...decisions.considerations import range_of
from ...decisions.form import Decision, local
from ...decisions.python import compile_decision
from ...decisions.python_terms import Inputs
from ...decisions.scoring import score_target
from ...expressions import Const
from ...formats.diagrams.wording import cause, given, heading, setting, triggers, words
from ...formats.loading import BUILT_IN_NODES
from ...model import Behavior, Consideration, History, Keys, Machine, Node, State, Utility, ValueKeys
from ...model.blueprint import Blueprint
from ...model.calls import Call
from ...model.chart import ResolvedTransition, Vertex
from ...model.curves import Formula
from ...model.declarations import Input, Variable
from ...model.definition import Checked, Identified
from ...model.outline import arguments_of, children_of, kind_of
from ...recording.values import Copier
from . import api

SAMPLES = 100
_STEPS = ("enter", "exit", "transitions", "any", "initial")
_DRAWN = (
    *("name", "states", "histories", "behaviors", "considerations", "do", "to"),
    *("transitions", "initial", "any", "final", "parallel"),
)


def describe_definition(id: int, blueprint: Blueprint) -> api.Definition:
    return {
        "id": id,
        "name": blueprint.name,
        "root": _Describer(blueprint).part(blueprint.root, "root"),
        "inputs": [_declared(*pair) for pair in blueprint.inputs.items()],
        "blackboard": [_declared(*pair) for pair in blueprint.blackboard.items()],
    }


def vertices_of(blueprint: Blueprint) -> dict[str, Vertex]:
    return {vertex.definition.id: vertex for chart in blueprint.charts.values() for vertex in chart.vertices}


def transition_id(owner: Vertex, transition: ResolvedTransition) -> str:
    """`owner` is the state or layer that the transition is written on."""
    word = "any" if transition in owner.given else "initial" if transition in owner.initial else "own"
    return f"{owner.definition.id}|{word}|{transition.key}"


def name_of(consideration: Any, index: int) -> str:
    source = consideration.value.source
    return str(consideration.name or (source if isinstance(source, str) else f"consideration {index + 1}"))


def _declared(name: str, variable: Variable) -> api.Declared:
    low, high = map(Copier().copy, (variable.min, variable.max))
    return {"name": name, "min": low, "max": high}


class _Describer:
    def __init__(self, blueprint: Blueprint) -> None:
        self._inputs = blueprint.inputs
        self._vertices = vertices_of(blueprint)

    def part(self, part: Identified, slot: str) -> api.Part:
        name = kind_of(part) if isinstance(part, Node) else vars(part)["name"]
        has_details = isinstance(part, Machine | State | History | Utility | Behavior)
        settings = given(part).items() if has_details else ()
        inside = () if isinstance(part, History) else children_of(part)
        children = [(trail.partition(".")[0], child) for trail, child in inside]
        considerations = arguments_of(part).get("considerations")
        vertex = self._vertices.get(part.id)
        return {
            "id": part.id,
            "kind": "action" if isinstance(part, Call) and part.word not in BUILT_IN_NODES else kind_of(part),
            "name": name,
            "label": heading(part) if isinstance(part, Node) and not has_details else name,
            "path": part.path,
            "slot": slot,
            "details": [setting(word, value) for word, value in settings if word not in _DRAWN],
            "children": [self.part(child, word) for word, child in children if word not in _STEPS],
            "parallel": isinstance(part, Machine | State) and part.parallel,
            "final": isinstance(part, State) and part.final,
            "transitions": _own_transitions(vertex) if vertex else [],
            "any": [_transition(vertex, each) for each in vertex.given] if vertex else [],
            "initial": _initial(vertex) if vertex else [],
            "considerations": [
                self._consideration(each, index)
                for index, each in enumerate(considerations if isinstance(considerations, tuple) else ())
                if isinstance(each, Consideration)
            ],
        }

    def _consideration(self, consideration: Any, index: int) -> api.Consideration:
        value = words(consideration.value)
        low, high = range_of(consideration, self._inputs.get(value, Input()))
        return {
            "name": name_of(consideration, index),
            "value": value,
            "role": consideration.role,
            "min": words(low),
            "max": words(high),
            "curve": "linear" if consideration.curve is None else words(consideration.curve),
            "points": curve_points(consideration.curve, low, high),
        }


def _own_transitions(vertex: Vertex) -> list[api.Transition]:
    if vertex.default:
        return [_default(vertex, *vertex.default)]
    return [_transition(vertex, each) for each in vertex.own]


def _initial(layer: Vertex) -> list[api.Transition]:
    initial = [_transition(layer, each) for each in layer.initial]
    may_fall_through = not layer.initial or layer.initial[-1].definition.when is not None
    if layer.children and not layer.definition.parallel and may_fall_through:
        initial.append(_default(layer, layer.children[0]))
    return initial


def _transition(owner: Vertex, transition: ResolvedTransition) -> api.Transition:
    return {
        "id": transition_id(owner, transition),
        "key": transition.key,
        "targets": [target.definition.id for target in transition.targets],
        "returns": transition.returns,
        "label": triggers(transition.definition),
        "cause": cause(transition.definition),
    }


def _default(owner: Vertex, *targets: Vertex) -> api.Transition:
    id, ids = f"{owner.definition.id}|default", [target.definition.id for target in targets]
    return {"id": id, "key": "", "targets": ids, "returns": False, "label": "", "cause": ""}


def curve_points(curve: Any, low: Any, high: Any) -> list[tuple[float, float]] | None:
    """Sample a curve by shares of its range, with the code that a brain runs, unless that needs the game."""
    low, high = (low, high) if isinstance(curve, ValueKeys) else (0.0, 1.0)
    width = high - low
    xs = {low + width * step / SAMPLES for step in range(SAMPLES + 1)}
    if isinstance(curve, Keys):
        # A point just before each key keeps a step upright.
        xs |= {max(low, key.x - before * width) for key in curve.keys for before in (0.0, 1e-6)}
    elif curve is not None and not (isinstance(curve, Formula) and _is_constant(curve)):
        return None
    consideration = Consideration(Checked("x", term=local("position")), min=low, max=high, curve=curve)
    body = score_target("curve", [consideration], "product", {}).body
    score = compile_decision(
        Decision("curve", body, parameters=("position",)), Inputs({}, frozenset(), False)
    )
    return [((x - low) / width, round(score(None, x), 4)) for x in sorted(xs)]


def _is_constant(curve: Formula) -> bool:
    return all(not isinstance(v, Checked) or isinstance(v.term, Const) for v in arguments_of(curve).values())
