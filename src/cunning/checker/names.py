"""`unused-name`."""

import functools
import inspect
from typing import Any

from ..expressions import Invoke, Read, Source
from ..model.calls import Call
from ..runtime import Action
from .analysis import Analysis
from .index import AssetIndex, fields_in


def check_names(analysis: Analysis) -> None:
    index, blueprint = analysis.index, analysis.index.blueprint
    if analysis.is_ignored("unused-name", blueprint.root):
        return
    declared = (Source.INPUT, Source.BLACKBOARD)
    read = {part.name for part in index.parts if isinstance(part, Read) and part.source in declared}
    in_code = words_in_code(index)
    named = (node for node in index.definitions if isinstance(node, Call) or hasattr(node, "into"))
    written = index.written | {value for node in named for value in fields_in(node) if isinstance(value, str)}
    report = functools.partial(analysis.add_finding, "unused-name", node="")
    for name, declaration in blueprint.inputs.items():
        if name not in read and name not in in_code:
            report(declaration, f'the input "{name}" is never read')
    for name, entry in blueprint.blackboard.items():
        if name not in read and name not in written and name not in in_code:
            report(entry, f'the blackboard entry "{name}" is never read or written')
    for name, place in blueprint.unused.items():
        report(blueprint.root, f'"{name}" is defined and never used', place=place)


def words_in_code(index: AssetIndex) -> set[str]:
    """Return the names and texts in those of the game's actions and functions that an asset uses."""
    code = [each.callee.code for each in index.definitions if isinstance(each, Call)]
    code += [part.function for part in index.parts if isinstance(part, Invoke)]
    code += [index.blueprint.names.functions.get(name) for name in index.blueprint.inputs]
    return {word for each in {id(each): each for each in code}.values() for word in _words_in(each)}


def _words_in(code: Any) -> set[str]:
    """Return the names and texts in the game's code, which may read the blackboard or the agent."""
    if isinstance(code, type):
        own = code.__mro__[: code.__mro__.index(Action)] if issubclass(code, Action) else code.__mro__
        return {word for each in own for member in vars(each).values() for word in _words_in(member)}
    code = getattr(code, "__code__", code)
    if not inspect.iscode(code):
        return set()
    texts = (each for each in code.co_consts if isinstance(each, str))
    inner = (word for each in code.co_consts if inspect.iscode(each) for word in _words_in(each))
    return {*code.co_names, *texts, *inner}
