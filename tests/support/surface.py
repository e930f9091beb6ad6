"""Lists what the package offers. Run this file to print it."""

import ast
import dataclasses
import enum
import functools
import importlib
import inspect
import re

import click

import cunning
from cunning.cli import main
from cunning.crowd.variables import Variables
from cunning.expressions import BUILT_IN_FUNCTIONS
from cunning.expressions.checker import _CONTEXT_NAMES
from cunning.formats.documents import _TOP_KEYS
from cunning.formats.loading import BUILT_IN_NODES
from cunning.model.curves import CURVES
from cunning.model.declarations import Rule
from cunning.model.definition import Definition, fields_of
from cunning.runtime.tooling import Rng
from cunning.scenarios.coverage import Part

MODULES = [
    "cunning",
    "cunning.navigation",
    "cunning.recording",
    "cunning.debugger",
    "cunning.analysis",
    "cunning.crowd",
]
# Classes that are not exported, by the member that gives one.
REACHED = {
    "cunning.Context.random": Rng,
    "cunning.crowd.Crowd.inputs": Variables,
    "cunning.analysis.ScenarioReport.unreached": Part,
}
# Beside definitions, a game builds only these. The constructors of the rest are private.
BUILT_BY_GAMES = [
    "Archetype",
    "Brain",
    "Crowd",
    "Director",
    "Expr",
    "Grid",
    "GridNavigator",
    "Message",
    "Perception",
    "Recorder",
    "Senses",
]
PROTOCOLS = {"__enter__", "__exit__", "__len__", "__getitem__", "__setitem__", "__str__", "__bool__"}


def exports():
    """Every exported thing, by its dotted name."""
    modules = map(importlib.import_module, MODULES)
    return {f"{each.__name__}.{name}": getattr(each, name) for each in modules for name in each.__all__}


def classes():
    return {name: thing for name, thing in exports().items() if inspect.isclass(thing)} | REACHED


@functools.cache
def _attributes(kind):
    """What a class's own code sets on `self`."""
    if not inspect.isfunction(vars(kind).get("__init__")) or dataclasses.is_dataclass(kind):
        return []
    return re.findall(r"\bself\.(\w+)(?:: [^=\n]+)? = ", inspect.getsource(kind.__init__))


def members(kind):
    """The members that look public, less the arguments of a definition and what an exported base has."""
    if issubclass(kind, enum.Enum):
        return sorted(kind.__members__)
    names = set()
    for owner in kind.__mro__:
        if owner.__module__.startswith("cunning."):
            names |= {*vars(owner), *inspect.get_annotations(owner), *_attributes(owner)}
    for base in (cunning.Node, cunning.Action):
        if issubclass(kind, base) and kind is not base:
            names -= set(dir(base))
    if issubclass(kind, cunning.Action):
        kind._described()
    if issubclass(kind, Definition) and dataclasses.is_dataclass(kind):
        names -= {field.name for field in dataclasses.fields(kind)}
    return sorted(name for name in names if not name.startswith("_"))


class _Shown(str):
    __slots__ = ()
    __repr__ = str.__str__


def _signature(function):
    def plain(parameter):
        default = parameter.default
        if default is not parameter.empty:
            try:
                ast.literal_eval(repr(default))
            except (SyntaxError, ValueError):
                default = _Shown("...")
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([plain(each) for each in parameters if each.name != "self"]))


def _class_lines(name, kind):
    names = members(kind) + sorted(PROTOCOLS & set(vars(kind)))
    is_a_definition = issubclass(kind, Definition) and kind not in (cunning.Node, cunning.Action)
    if is_a_definition or kind.__name__ in BUILT_BY_GAMES:
        yield name + _signature(kind.__init__)
    elif issubclass(kind, Exception):
        yield f"{name} is a {next(c for c in kind.__mro__ if c.__module__ == 'builtins').__name__}"
    elif name not in REACHED:
        yield name
    for member in names:
        found = getattr(kind, member, None)
        is_a_method = member not in PROTOCOLS and (inspect.isfunction(found) or inspect.ismethod(found))
        yield f"{name}.{member}{_signature(found) if is_a_method else ''}"


def _command_lines():
    context = click.Context(main)
    for name in main.list_commands(context):
        parameters = main.get_command(context, name).params
        arguments = [each for each in parameters if isinstance(each, click.Argument)]
        shown = [("ARG" if each.required else "[ARG]") + "..." * (each.nargs < 0) for each in arguments]
        yield " ".join(["$ cunning", name, *shown])
        for option in (each for each in parameters if isinstance(each, click.Option)):
            values = getattr(option.type, "choices", None) or ["" if option.is_flag else "VALUE"]
            yield from (
                f"$ cunning {name} {word} {value}".strip() for word in option.opts for value in values
            )
            if not option.is_flag and isinstance(option.default, int | str) and option.default:
                yield f"$ cunning {name} {option.opts[0]} is {option.default} by default"


def lines():
    """One line for each name, member, command, option and built-in word of assets."""
    for name, thing in (exports() | REACHED).items():
        if inspect.isclass(thing):
            yield from _class_lines(name, thing)
        else:
            is_ours = inspect.isfunction(thing) and thing.__module__.startswith("cunning.")
            yield name + (_signature(thing) if is_ours else "")
    yield from _command_lines()
    words = {"node": BUILT_IN_NODES, "curve": CURVES, "function": BUILT_IN_FUNCTIONS}
    words |= {"top key": _TOP_KEYS, "rule key": fields_of(Rule), "name": _CONTEXT_NAMES}
    yield from (f"asset: {kind} {word}" for kind, table in words.items() for word in sorted(table))


if __name__ == "__main__":
    print(*lines(), sep="\n")
