"""Checks the inputs of the agent that a game gives a brain."""

from __future__ import annotations

import enum
import inspect
from typing import TYPE_CHECKING

from ...decisions.blame import name_the_expression
from ...expressions import Type
from ...model.unmarked import unmarked_references
from . import trace

if TYPE_CHECKING:
    from .state import BrainState


def warn_of_odd_inputs(brain: BrainState) -> None:
    """Look at the first agent of each type, so that a missing input shows before the fight that reads it."""
    inputs = brain.program.inputs
    for name, declared in brain.program.blueprint.inputs.items():
        if name in inputs.functions or name in inputs.cached:
            continue
        is_property = isinstance(getattr(type(brain.agent), name, None), property)
        if not is_property and _lacks(brain, name):
            trace.warn_once(brain, ("input", name), _lack_in_words(brain, name))
        elif not inputs.by_key and inspect.isfunction(getattr(type(brain.agent), name, None)):
            sentence = f'the input "{name}" is a method of the agent, and is never called; make it a property'
            trace.warn_once(brain, ("input", name), sentence)
        elif declared._known_type is Type.STR and _is_a_plain_enum(brain, name):
            sentence = f'the input "{name}" is an enum, which equals no text; give its .value or .name'
            trace.warn_once(brain, ("input", name), sentence)


def warn_of_unmarked_references(brain: BrainState) -> None:
    """`token: target` is legal, so this is no fault, but it makes one token of all the targets."""
    for node, word, text in unmarked_references(brain.program.blueprint):
        sentence = (
            f'{node.id}: "{word}" is the text "{text}"; for the value of {text}, write ={text} '
            f'(in Python, Expr("{text}")), or ="{text}" to keep the text'
        )
        trace.warn_once(brain, ("unmarked", node.id, word), sentence)


def _is_a_plain_enum(brain: BrainState, name: str) -> bool:
    """Only stored values are looked at, since a property may not be ready to be read."""
    if brain.program.inputs.by_key:
        value = brain.agent.get(name)
    else:
        value = inspect.getattr_static(brain.agent, name, None)
    return isinstance(value, enum.Enum) and not isinstance(value, str)


def clarified(brain: BrainState, error: Exception) -> Exception:
    """Return an error that names the missing input, or else the expression, that it came of."""
    named = _name_missing_input(brain, error)
    if named is error:
        name_the_expression(error)
    return named


def _name_missing_input(brain: BrainState, error: Exception) -> Exception:
    """Return a clearer error, if this one came of reading an input that the agent lacks."""
    key = error.args[0] if type(error) is KeyError and error.args else None
    name = error.name if isinstance(error, AttributeError) else key
    is_input = isinstance(name, str) and name in brain.program.blueprint.inputs
    if not is_input or name in brain.program.inputs.functions or not _lacks(brain, str(name)):
        return error
    if isinstance(error, AttributeError) and error.obj is not brain.agent:
        return error
    return type(error)(_lack_in_words(brain, str(name))).with_traceback(error.__traceback__)


def _lacks(brain: BrainState, name: str) -> bool:
    if brain.program.inputs.by_key:
        return name not in brain.agent and not hasattr(brain.agent, "__missing__")
    try:
        return not hasattr(brain.agent, name)
    except Exception:
        return False


def _lack_in_words(brain: BrainState, name: str) -> str:
    kind = "key" if brain.program.inputs.by_key else "attribute"
    owner = type(brain.agent).__name__
    agent = "no agent was given" if brain.agent is None else f"its agent ({owner}) has no such {kind}"
    advice = "pass a function of that name in functions="
    advice = advice if isinstance(brain.agent, int | str) else f"add it, or {advice}"
    return f'{brain.name} lacks the input "{name}": {agent}; {advice}'
