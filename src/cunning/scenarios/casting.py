"""Makes the edition of an archetype that a story runs, with stand-ins for the game's code."""

import copy
import dataclasses
import weakref
from typing import Any, NamedTuple

from ..expressions import BUILT_IN_FUNCTIONS, Apply, Const, Invoke, Read, Term, Type, missing_function
from ..model import Consideration, Machine, State, Transition
from ..model.blueprint import Blueprint
from ..model.calls import Call, Callee
from ..model.chart import Chart
from ..model.definition import Checked, Definition, Identified, assign
from ..model.faults import Faults
from ..navigation.find_position import FindPosition
from ..navigation.move_to import MoveTo
from ..runtime import Archetype
from .stand_ins import StandIn, is_called, stand_in_function, the_story_starts_here

_MISSING = missing_function("").__code__


class Casting(NamedTuple):
    """What of the game's own is used."""

    real_actions: bool = False
    stand_ins: tuple[str, ...] = ()
    has_agent: bool = False
    has_navigator: bool = False
    start_in: tuple[str, ...] = ()
    """The paths of states."""


class Edition(NamedTuple):
    archetype: Archetype
    functions: frozenset[str]
    """Those that its expressions call, and whose results can be set."""
    calls: tuple[Invoke | Apply, ...]
    """The calls of those functions, as they are in the original."""
    attributes: tuple[Apply, ...]
    """Each reading of an attribute, likewise."""


_EDITIONS: "weakref.WeakKeyDictionary[Archetype, dict[Casting, Edition]]" = weakref.WeakKeyDictionary()


def edition_of(archetype: Archetype, casting: Casting) -> Edition:
    editions = _EDITIONS.setdefault(archetype, {})
    if casting not in editions:
        caster = _Caster(casting)
        staged = Archetype._of(caster.blueprint(archetype._blueprint))
        editions[casting] = Edition(
            staged, frozenset(caster.functions), tuple(caster.calls), tuple(caster.attributes)
        )
    return editions[casting]


def _is_missing(function: object) -> bool:
    return getattr(function, "__code__", None) is _MISSING


class _Caster:
    def __init__(self, casting: Casting) -> None:
        self.casting = casting
        self.functions: set[str] = set()
        self.calls: list[Invoke | Apply] = []
        self.attributes: list[Apply] = []
        self.copies: dict[str, Any] = {}

    def blueprint(self, blueprint: Blueprint) -> Blueprint:
        root = self.value(blueprint.root)
        charts = {id: Chart(self.copies[id], Faults()) for id in blueprint.charts}
        for chart in charts.values():
            assign(chart.machine, _chart=chart)
        functions = {
            name: stand_in_function(name, function) if name in blueprint.inputs else function
            for name, function in blueprint.names.functions.items()
            if name not in blueprint.inputs or self.casting.has_agent
        }
        return dataclasses.replace(
            blueprint,
            root=root,
            by_id={id: self.copies[id] for id in blueprint.by_id},
            charts=charts,
            names=dataclasses.replace(blueprint.names, functions=functions),
            origin=None,
        )

    def value(self, value: Any) -> Any:
        if isinstance(value, Checked):
            checked = copy.copy(value)
            object.__setattr__(checked, "term", self.term(value.term))
            return checked
        if type(value) is tuple:
            return tuple(map(self.value, value))
        if type(value) is dict:
            return {key: self.value(item) for key, item in value.items()}
        return self.definition(value) if isinstance(value, Definition) else value

    def definition(self, original: Any) -> Any:
        staged = copy.copy(original)
        fields = dataclasses.fields(original) if dataclasses.is_dataclass(original) else ()
        assign(staged, **{field.name: self.value(getattr(original, field.name)) for field in fields})
        if isinstance(staged, Identified):
            self.copies[staged.id] = staged
        if isinstance(staged, Call) and self.needs_stand_in(staged):
            callee = Callee(staged.callee.name, StandIn)
            vars(callee).update(fields=staged.callee.fields, takes_any=staged.callee.takes_any)
            assign(staged, callee=callee)
        elif isinstance(staged, Consideration):
            self.replace_missing_shaping(staged)
        elif isinstance(staged, Machine | State) and not staged.parallel:
            self.lead_to_the_start(staged)
        return staged

    def replace_missing_shaping(self, consideration: Consideration) -> None:
        if _is_missing(consideration.curve):
            assign(consideration, curve=lambda ctx, x: x)
        if _is_missing(consideration.normalize):
            assign(consideration, normalize=None)

    def needs_stand_in(self, call: Call) -> bool:
        code, casting = call.callee.code, self.casting
        if code is None or not casting.real_actions or any(is_called(call, n) for n in casting.stand_ins):
            return True
        navigates = isinstance(code, type) and issubclass(code, MoveTo | FindPosition)
        return navigates and not casting.has_navigator

    def lead_to_the_start(self, layer: Any) -> None:
        for state in layer.states:
            if any(f"{path}/".startswith(f"{state.path}/") for path in self.casting.start_in):
                name = the_story_starts_here.__name__
                when = Checked(f"{name}()", term=Invoke(the_story_starts_here, (), Type.BOOL, name))
                choice = Transition()
                assign(choice, to=(state.name,), when=when, _field_places={"when": layer._place})
                assign(layer, initial=(choice, *(layer.initial or ())))
                return

    def term(self, term: Term) -> Term:
        if isinstance(term, Const | Read):
            return term
        operands = tuple(map(self.term, term.operands))
        if isinstance(term, Apply) and term.operation == ".":
            self.attributes.append(term)
        if isinstance(term, Invoke) and term.name:
            name, real = term.name, None if _is_missing(term.function) else term.function
        elif isinstance(term, Apply) and term.operation != "is_in" and _asks_the_game(term.operation):
            name, real = term.operation, BUILT_IN_FUNCTIONS[term.operation].run
        else:
            return dataclasses.replace(term, operands=operands)
        self.functions.add(name)
        self.calls.append(term)
        return Invoke(stand_in_function(name, real), operands, term.type, name)


def _asks_the_game(operation: str) -> bool:
    return operation in BUILT_IN_FUNCTIONS and BUILT_IN_FUNCTIONS[operation].needs_context
