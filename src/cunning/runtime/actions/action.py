"""What a game writes its actions with, and hands them over in."""

import dataclasses
import functools
import math
from collections.abc import Callable
from types import ModuleType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Concatenate,
    NoReturn,
    ParamSpec,
    dataclass_transform,
    overload,
)

from ...model import Node
from ...model.calls import ActionFunction, ActionType, callee_of
from ..brain.context import Context
from ..core.archetype import Table, add_entry, named_entries, public_names
from ..core.messages import Message
from ..core.status import Status, StopReason


class _Free:
    """Hides an attribute of `Node`, which would else be the default of an argument of its name."""

    def __get__(self, *_: object) -> NoReturn:
        raise AttributeError("an action has no id or path, unless it declares one")


@dataclass_transform(eq_default=False, field_specifiers=(dataclasses.field,))
class Action(Node, metaclass=ActionType):
    """An action with a lifecycle. Its annotated fields are its arguments, and each run gets its own instance.

    A `field(init=False)` is run state: it is saved, but no asset can set it. `start`, `update` and
    `on_message` finish the action by returning a `Status`, `True` or `False`; `None` goes on.
    """

    if TYPE_CHECKING:
        # Declared for type checkers alone, since here an annotation would be an argument.
        id: Any
        path: Any
        waits: ClassVar[bool]
        restartable: ClassVar[bool]
    else:
        id = path = _Free()

    waits = False
    """Set it on a class that takes time, to make it a fault in `enter` or `exit`."""
    restartable = False
    """Set it on a class that may start over when a save is loaded. It then gets `start`, not `resume`."""

    def start(self, ctx: Context[Any]) -> Status | bool | None:
        """Begin."""

    def update(self, ctx: Context[Any]) -> Status | bool | None:
        """Do one tick's work."""

    def on_message(self, ctx: Context[Any], message: Message) -> Status | bool | None:
        """Take a message that this action asked for with `ctx.listen`."""

    def stop(self, ctx: Context[Any], reason: StopReason) -> None:
        """Clean up. Every start gets exactly one stop, also on success."""

    def resume(self, ctx: Context[Any]) -> None:
        """Carry on after a save was restored. It is called in place of `start`, with the fields restored."""

    def _idle_until(self, ctx: Context[Any], update: object) -> float | None:
        """Return the `elapsed` until which its updates do nothing. `update` is that method's function."""
        return math.inf if update is Action.update else None


_Arguments = ParamSpec("_Arguments")


@overload
def action(
    function: Callable[Concatenate[Any, _Arguments], object], *, restartable: bool = False
) -> Callable[_Arguments, Node]: ...


@overload
def action(
    *, restartable: bool = False
) -> Callable[[Callable[Concatenate[Any, _Arguments], object]], Callable[_Arguments, Node]]: ...


def action(function: Any = None, *, restartable: bool = False) -> Any:
    """Make an action of a function or generator whose first parameter is `ctx`.

    A function is done when it returns, unless it returns `RUNNING`. In a generator, `yield` waits a tick,
    and `yield some_action(...)` runs that action and gives back its status. One that is `restartable` starts
    over when a save is loaded.
    """
    make = functools.partial(ActionFunction, restartable=restartable)
    return make if function is None else make(function)


def action_table(table: Table) -> dict[str, object]:
    """Return the game's actions by the words that assets use. A module gives its `Action`s and `@action`s."""
    if isinstance(table, ModuleType):
        found = {
            name: thing
            for name, thing in public_names(table)
            if isinstance(thing, ActionFunction | ActionType)
        }
        return {
            name if isinstance(thing, ActionFunction) else thing._described().name: thing
            for name, thing in found.items()
            if thing is not Action
        }
    actions: dict[str, object] = {}
    for name, thing in named_entries(table, "actions"):
        callee = callee_of(thing)
        if callee is None:
            raise TypeError(f"actions: {thing!r} is not an Action class or a function")
        add_entry(actions, name or callee.name, thing, "actions")
    return actions
