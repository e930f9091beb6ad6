"""The code that stories are played on: that of `cunning compile`, and what a story needs to steer it."""

import copy
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ...expressions import Apply, Const, Invoke, Read, Term, Type
from ...lowering import form
from ...model import State
from ...model.blueprint import Blueprint
from ...model.calls import Call, Callee
from ...model.definition import Checked, assign
from ...runtime import Archetype
from ...scenarios.names import state_named
from ...scenarios.story import SOLO, Cast, Set, Story
from ...scenarios.stubbing import Stubbed, StubOptions, is_settable
from ..inference import built_in_action
from ..lowering import lower
from ..settings import Settings

STARTS_IN = "story_starts_in"
_OF_THE_SEARCH = ("points", "considerations", "pick")
"""Arguments of `find_position` that a game's action could not be given."""


class Edition:
    """`cast` is the lowered code. It differs from what a game gets in three ways:

    - `move_to` and `find_position` are the game's actions, so that a story can end them.
    - A layer with a state in some `start_in` asks the game whether to start there.
    - A built-in function that some story sets asks the game first.
    """

    def __init__(
        self, archetypes: Sequence[Archetype], stories: Sequence[tuple[Cast, Story]], settings: Settings
    ) -> None:
        self.archetypes = list(archetypes)
        shipped = lower([each._blueprint for each in archetypes], settings)
        parts = [
            (cast[name].archetype, part)
            for cast, story in stories
            for name, part in (story.members or {SOLO: story}).items()
        ]
        values = (each for _, part in parts for each in (part.given, *_values_set(part)))
        self.set_functions = {name.partition("(")[0].strip() for each in values for name in each}
        self.overrides: dict[str, tuple[str, bool]] = {}
        """For each function that was added: the built-in one, and whether it only asks if that is set."""
        blueprints = []
        for archetype, unit in zip(archetypes, shipped.units, strict=True):
            starts = (name for each, part in parts if each is archetype for name in part.start_in)
            paths = tuple(dict.fromkeys(state_named(archetype, name).path for name in starts))
            edited = _Edited(archetype._blueprint, paths, self).archetype._blueprint
            blueprints.append(_with_types(edited, unit.types))
        self.cast = lower(blueprints, settings)


def _values_set(story: Story) -> list[Mapping[str, Any]]:
    return [step.values for step in story.steps if isinstance(step, Set)]


def _with_types(blueprint: Blueprint, types: Mapping[str, form.Type]) -> Blueprint:
    """Whether a value is a list or a point may have been inferred from a `move_to` or a `find_position`."""

    def retyped(name: str, declared: Any) -> Any:
        if (types[name] == form.LIST) != (declared._known_type is Type.LIST):
            declared = copy.copy(declared)
            vars(declared)["_known_type"] = Type.LIST if types[name] == form.LIST else Type.OBJECT
        return declared

    inputs, blackboard = (
        {name: retyped(name, each) for name, each in part.items()}
        for part in (blueprint.inputs, blueprint.blackboard)
    )
    return dataclasses.replace(blueprint, inputs=inputs, blackboard=blackboard)


def _asked_of_the_story(*_: object) -> None:
    raise NotImplementedError("only compiled code calls this")


class _Edited(Stubbed):
    def __init__(self, blueprint: Blueprint, start_in: tuple[str, ...], edition: Edition) -> None:
        self._edition = edition
        super().__init__(blueprint, StubOptions(start_in=start_in))

    def replace_code(self, call: Call) -> None:
        if built_in_action(call):
            given = {k: v for k, v in call.arguments.items() if k not in _OF_THE_SEARCH}
            callee = Callee(call.callee.name, None)
            vars(callee)["fields"] = {k: v for k, v in call.callee.fields.items() if k not in _OF_THE_SEARCH}
            assign(call, callee=callee, arguments=given)

    def start_guard(self, state: State) -> Checked:
        return Checked(
            f"{STARTS_IN}()", term=Invoke(_asked_of_the_story, (Const(state.path),), Type.BOOL, STARTS_IN)
        )

    def term(self, term: Term) -> Term:
        if isinstance(term, Const | Read):
            return term
        term = dataclasses.replace(term, operands=tuple(map(self.term, term.operands)))
        if not (
            isinstance(term, Apply)
            and is_settable(term.operation)
            and term.operation in self._edition.set_functions
        ):
            return term
        # A function of the game's has one signature, so each call gets its own.
        overrides = self._edition.overrides
        asks, gives = f"story_sets_{len(overrides)}", f"story_value_{len(overrides)}"
        overrides |= {asks: (term.operation, True), gives: (term.operation, False)}
        is_set = Invoke(_asked_of_the_story, term.operands, Type.BOOL, asks)
        return Apply(
            "if", (is_set, Invoke(_asked_of_the_story, term.operands, term.type, gives), term), term.type
        )
