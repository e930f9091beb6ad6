"""The game's actions as a definition sees them: a name, declared arguments, and a call with values."""

import abc
import dataclasses
import inspect
import sys
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..expressions import did_you_mean
from .definition import Field, Node, word_of
from .shapes import shape_of

_LIFECYCLE = {
    "start": ("self", "ctx"),
    "update": ("self", "ctx"),
    "on_message": ("self", "ctx", "message"),
    "stop": ("self", "ctx", "reason"),
    "resume": ("self", "ctx"),
}
_METHODS_ELSEWHERE = {
    **dict.fromkeys(("tick", "run", "execute", "on_tick", "on_update"), "update"),
    **dict.fromkeys(("enter", "on_enter", "on_start", "initialise"), "start"),
}
"""What other libraries call them."""


def takes(function: Callable[..., Any], count: int) -> bool:
    """Tell whether a function can be called with so many positional arguments."""
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:
        pass  # Some built-in functions have no signature to check.
    return True


@dataclass(frozen=True, eq=False)
class Callee:
    """One of the game's actions: a class, a function, or `None` where only its name is known."""

    name: str
    code: Callable[..., Any] | None
    restartable: bool = False
    """Whether it starts over when a save is loaded."""

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        if self.code is None:
            return [inspect.Parameter("arguments", inspect.Parameter.VAR_KEYWORD)]
        takes_context = self.code.__init__ if isinstance(self.code, type) else self.code  # type: ignore[misc]
        return list(inspect.signature(takes_context).parameters.values())[1:]

    @cached_property
    def takes_any(self) -> bool:
        return any(parameter.kind is parameter.VAR_KEYWORD for parameter in self._parameters)

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Its arguments. Defaults stay with the action's own code."""
        return {
            p.name: Field(
                p.name, shape_of(self._hint(p)), p.default is p.empty, None, p.kind != p.KEYWORD_ONLY
            )
            for p in self._parameters
            if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        }

    @property
    def waits(self) -> bool:
        return bool(getattr(self.code, "waits", False))

    @cached_property
    def resumes(self) -> bool:
        return isinstance(self.code, type) and any("resume" in vars(c) for c in self._own_classes(self.code))

    @cached_property
    def problems(self) -> list[str]:
        """Faults in its code, found at load so that they do not wait for its first start or stop."""
        if isinstance(self.code, type):
            return list(self._problems_of_class(self.code))
        if inspect.iscoroutinefunction(self.code) or inspect.isasyncgenfunction(self.code):
            return [f"{self.name} is async; write it as a generator, where yield waits a tick"]
        takes_context = self.code is None or inspect.signature(self.code).parameters
        return [] if takes_context else [f"{self.name} must take ctx as its first parameter"]

    def _problems_of_class(self, code: type) -> Iterator[str]:
        owner = code.__name__
        # Such a class would run forever and do nothing.
        if not any(name in vars(base) for name in _LIFECYCLE for base in self._own_classes(code)):
            for name, meant in _METHODS_ELSEWHERE.items():
                if inspect.isfunction(getattr(code, name, None)):
                    yield f"{owner}.{name} is never called; name it {meant}"
        for name, parameters in _LIFECYCLE.items():
            method = getattr(code, name, None)
            if name in self.fields or not callable(method):
                yield f'{owner} has a field "{name}", which hides the method of that name; rename it'
            elif inspect.isgeneratorfunction(method) or inspect.iscoroutinefunction(method):
                yield f"{owner}.{name} cannot yield or be async; only an @action function can yield"
            elif inspect.isfunction(inspect.getattr_static(code, name)) and not takes(
                method, len(parameters)
            ):
                yield f"{owner}.{name} must take ({', '.join(parameters)})"

    @staticmethod
    def _own_classes(code: type) -> list[type]:
        """Leave out `Action` itself, whose methods do nothing."""
        root = [base for base in code.__mro__ if isinstance(base, ActionType)][-1:]
        return [base for base in code.__mro__ if base not in root]

    def _hint(self, parameter: inspect.Parameter) -> Any:
        owners = self.code.__mro__ if isinstance(self.code, type) else (self.code,)
        owner = next((o for o in owners if parameter.name in getattr(o, "__annotations__", ())), self.code)
        written = getattr(owner, "__annotations__", {}).get(parameter.name, parameter.annotation)
        module = sys.modules.get(getattr(owner, "__module__", ""))
        names = getattr(owner, "__globals__", None) or getattr(module, "__dict__", {})
        try:
            holder = types.SimpleNamespace(__annotations__={"hint": written})
            hint = typing.get_type_hints(holder, names, include_extras=True)["hint"]
        except (NameError, TypeError, AttributeError):
            # A name imported only for type checkers says nothing about the argument.
            return Any
        return hint | None if parameter.default is None and isinstance(hint, type) else hint

    def call(self, given: tuple[Any, ...], named: dict[str, Any]) -> "Call":
        """Return the node for a call written in Python."""
        positional = [name for name, declared in self.fields.items() if declared.positional]
        if len(given) > len(positional):
            raise TypeError(f"{self.name} takes {len(positional)} arguments after ctx, not {len(given)}")
        return Call(self, dict(**dict(zip(positional, given, strict=False)), **named))


@dataclass(frozen=True)
class Call(Node):
    """A game's action with its arguments."""

    _interrupts = True
    callee: Callee
    arguments: Mapping[str, Any] = field(default_factory=dict)
    name: str | None = None
    word: str = ""
    """What the asset calls the action, which a table of actions may have renamed."""


class ActionFunction:
    """What `@action` returns. Calling it with arguments gives a node."""

    def __init__(self, function: Callable[..., Any], *, restartable: bool = False) -> None:
        self._callee = Callee(getattr(function, "__name__", "action"), function, restartable)
        self.__name__ = self._callee.name
        self.__doc__ = function.__doc__

    def __call__(self, /, *given: Any, **named: Any) -> Node:
        return self._callee.call(given, named)

    def __repr__(self) -> str:
        return f"<action {self.__name__}>"


class ActionType(abc.ABCMeta):
    """Makes each action class a dataclass when it is first used, unless its author already has."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any
    ) -> "ActionType":
        for base in bases:
            if isinstance(base, ActionType):
                base._described()
        return super().__new__(cls, name, bases, body, **options)

    def _described(cls) -> Callee:
        if "_callee" not in vars(cls):
            if "__dataclass_fields__" not in vars(cls):
                inherits_written_init = "__init__" not in vars(cls) and not inspect.get_annotations(cls)
                inherits_written_init &= hasattr(cls, "__dataclass_fields__")
                dataclasses.dataclass(eq=False, init=not inherits_written_init)(cls)  # type: ignore[arg-type]
            cls._callee = Callee(word_of(cls), cls, getattr(cls, "restartable", False) is True)
        return cls._callee

    def _template(cls, /, *given: Any, **named: Any) -> Any:
        callee = cls._described()
        call = callee.call(given, named)
        if "name" not in callee.fields and not callee.takes_any:
            named.pop("name", None)
        for name in named.keys() - callee.fields.keys() if not callee.takes_any else ():
            advice = f'annotate it, as in "{name}: float = ..."' if hasattr(cls, name) else "check its fields"
            hint = did_you_mean(name, callee.fields, advice)
            raise TypeError(f'{cls.__name__} has no argument "{name}"{hint}')
        template = super().__call__(*given, **named)
        object.__setattr__(template, "_call", call)
        return template

    # If pyright saw this, it would check no action's arguments.
    if not typing.TYPE_CHECKING:
        __call__ = _template


def callee_of(thing: object) -> Callee | None:
    """Describe an action class, an `@action` function or a plain function of `ctx`."""
    if isinstance(thing, Callee):
        return thing
    if isinstance(thing, ActionFunction):
        return thing._callee
    if isinstance(thing, ActionType):
        return thing._described()
    if callable(thing) and not isinstance(thing, type | Node):
        return ActionFunction(thing)._callee
    return None


def call_of(thing: object) -> Call | None:
    """Return the call that something written in Python stands for, if it is a game's action."""
    if isinstance(thing, Call):
        return thing
    if isinstance(type(thing), ActionType):
        return typing.cast(Call, thing._call)  # type: ignore[attr-defined]
    callee = callee_of(thing)
    return None if callee is None else Call(callee)
