"""Copies an archetype for a story to run, with stubs in place of the game's code."""

import copy
import dataclasses
import weakref
from typing import Any, NamedTuple

from ..expressions import BUILT_IN_FUNCTIONS, Apply, Const, Invoke, Read, Term, Type, missing_function
from ..model import Consideration, Machine, State, Transition, Utility
from ..model.blueprint import Blueprint, charts_of
from ..model.calls import Call, Callee
from ..model.definition import Checked, Definition, Identified, assign
from ..model.faults import Faults
from ..model.invitations import reconsiders_on
from ..navigation.find_position import FindPosition
from ..navigation.move_to import MoveTo
from ..runtime import Archetype
from .stubs import Stub, is_called, is_starting, stub_function

_MISSING = missing_function("").__code__


class StubOptions(NamedTuple):
    """Which of the game's own code and objects are used, and not stubbed."""

    real_actions: bool = False
    stand_ins: tuple[str, ...] = ()
    has_agent: bool = False
    has_navigator: bool = False
    start_in: tuple[str, ...] = ()
    """The paths of the states to start in."""
    stubbing: "type[Stubbed] | None" = None
    """A subclass to make the copy with."""


_STUBBED: "weakref.WeakKeyDictionary[Archetype, dict[StubOptions, Stubbed]]" = weakref.WeakKeyDictionary()


def with_stubs(archetype: Archetype, options: StubOptions) -> "Stubbed":
    by_options = _STUBBED.setdefault(archetype, {})
    if options not in by_options:
        by_options[options] = (options.stubbing or Stubbed)(archetype._blueprint, options)
    return by_options[options]


def is_missing(function: object) -> bool:
    return getattr(function, "__code__", None) is _MISSING


class Stubbed:
    """The copy, as `archetype`, and what was found on the way. It is shared, and so never changed."""

    def __init__(self, blueprint: Blueprint, options: StubOptions) -> None:
        self.options = options
        self.functions: set[str] = set()
        """The functions that its expressions call. A story can set their results."""
        self.calls: list[Invoke | Apply] = []
        """The calls of those functions, as they are in the original."""
        self.attributes: list[Apply] = []
        """Each read of an attribute, as it is in the original."""
        self.terms: list[Term] = []
        """Every whole expression, as it is in the original."""
        self.literals: list[Any] = []
        """The values of all other fields."""
        self.copies: dict[str, Any] = {}
        self.archetype = Archetype._of(self.blueprint(blueprint))

    def blueprint(self, blueprint: Blueprint) -> Blueprint:
        root = self.value(blueprint.root)
        by_id = {id: self.copies[id] for id in blueprint.by_id}
        functions = {
            name: stub_function(name, function) if name in blueprint.inputs else function
            for name, function in blueprint.names.functions.items()
            if name not in blueprint.inputs or self.options.has_agent
        }
        names, charts = dataclasses.replace(blueprint.names, functions=functions), charts_of(by_id, Faults())
        return dataclasses.replace(blueprint, root=root, by_id=by_id, charts=charts, names=names, origin=None)

    def value(self, value: Any) -> Any:
        if isinstance(value, Checked):
            self.terms.append(value.term)
            checked = copy.copy(value)
            object.__setattr__(checked, "term", self.term(value.term))
            return checked
        if type(value) is tuple:
            return tuple(map(self.value, value))
        if type(value) is dict:
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, Definition):
            return self.definition(value)
        self.literals.append(value)
        return value

    def definition(self, original: Any) -> Any:
        copied = copy.copy(original)
        fields = dataclasses.fields(original) if dataclasses.is_dataclass(original) else ()
        assign(copied, **{field.name: self.value(getattr(original, field.name)) for field in fields})
        if isinstance(copied, Identified):
            self.copies[copied.id] = copied
        if isinstance(copied, Call):
            self.replace_code(copied)
        elif isinstance(copied, Utility):
            # Its copied expressions no longer show which invitations it reads.
            assign(copied, reconsider_on=reconsiders_on(original))
        elif isinstance(copied, Consideration):
            self.replace_missing_curve(copied)
        elif isinstance(copied, Machine | State) and not copied.parallel:
            self.add_start_choice(copied)
        return copied

    def replace_code(self, call: Call) -> None:
        if (code := self.action_code(call)) is not call.callee.code:
            callee = Callee(call.callee.name, code)
            vars(callee).update(fields=call.callee.fields, takes_any=call.callee.takes_any)
            assign(call, callee=callee)

    def action_code(self, call: Call) -> Any:
        return Stub if self.needs_stub(call) else call.callee.code

    def replace_missing_curve(self, consideration: Consideration) -> None:
        if is_missing(consideration.curve):
            assign(consideration, curve=lambda ctx, x: x)
        if is_missing(consideration.normalize):
            assign(consideration, normalize=None)

    def needs_stub(self, call: Call) -> bool:
        code, options = call.callee.code, self.options
        if code is None or not options.real_actions or any(is_called(call, n) for n in options.stand_ins):
            return True
        navigates = isinstance(code, type) and issubclass(code, MoveTo | FindPosition)
        return navigates and not options.has_navigator

    def add_start_choice(self, layer: Any) -> None:
        """Put a first choice in `initial` that leads toward `start_in`, and holds only at the start."""
        for state in reversed(layer.states):
            if any(f"{path}/".startswith(f"{state.path}/") for path in self.options.start_in):
                choice, when = Transition(), self.start_guard(state)
                assign(choice, to=(state.name,), when=when, _field_places={"when": layer._place})
                assign(layer, initial=(choice, *(layer.initial or ())))

    def start_guard(self, state: State) -> Checked:
        name = "the_story_starts_here"
        return Checked(f"{name}()", term=Invoke(is_starting, (), Type.BOOL, name))

    def term(self, term: Term) -> Term:
        if isinstance(term, Const | Read):
            return term
        operands = tuple(map(self.term, term.operands))
        if isinstance(term, Apply) and term.operation == ".":
            self.attributes.append(term)
        if isinstance(term, Invoke) and term.name:
            name, real = term.name, None if is_missing(term.function) else term.function
        elif isinstance(term, Apply) and is_settable(term.operation):
            name, real = term.operation, BUILT_IN_FUNCTIONS[term.operation].run
        else:
            return dataclasses.replace(term, operands=operands)
        self.functions.add(name)
        self.calls.append(term)
        return Invoke(stub_function(name, real), operands, term.type, name)


def is_settable(operation: str) -> bool:
    """Tell whether it is a built-in function that asks the game."""
    return (
        operation != "is_in"
        and operation in BUILT_IN_FUNCTIONS
        and BUILT_IN_FUNCTIONS[operation].needs_context
    )
