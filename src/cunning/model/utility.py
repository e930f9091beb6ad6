"""The definition of a utility selector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, TypeAlias, get_args

from ..expressions import Expr, Type
from .curves import Curve, ValueKeys
from .definition import (
    Amount,
    BuiltIn,
    Checked,
    Definition,
    Flag,
    Function,
    Guard,
    Identified,
    Lock,
    Number,
    OneNode,
    Problems,
    Rate,
    Word,
    Words,
)
from .ignoring import Ignore
from .shapes import FIXED, Expression, Many, Named, OneOf, Part
from .tree import NoRepeat


@dataclass(frozen=True, kw_only=True)
class Within(Definition):
    """Picks uniformly among the candidates that are this close to the best."""

    within: Amount
    """Pick at random among the candidates whose scores are this close to the best."""


Combine: TypeAlias = Annotated[Literal["compensated", "product", "mean", "min"], FIXED]
COMBINES = get_args(get_args(Combine)[0])
Pick: TypeAlias = Annotated[str | Within | Mapping[str, Any], Part(Within, ("best", "weighted"))]


@dataclass(frozen=True)
class Consideration(Definition):
    """One reason for or against a choice: `curve((value - min) / (max - min))`, between 0 and 1.

    `normalize(ctx, value, min, max)` replaces the division, and `curve` may be a function `(ctx, x)`.
    """

    value: Annotated[str | float | Expr | Function, Expression(Type.FLOAT)]
    """The expression to judge."""
    _: KW_ONLY
    min: Number | None = None
    """The value that counts as 0; by default the input's own `min`, or 0."""
    max: Number | None = None
    """The value that counts as 1; by default the input's own `max`, or 1."""
    curve: Curve = None
    """Turns the normalized value into a score; by default a straight line."""
    role: Annotated[Literal["score", "filter", "both"], FIXED] = "score"
    """A `score` is combined with the others. A `filter` only vetoes, when it is 0."""
    name: Word | None = None
    """A name for the debugger, and for variants of the asset."""
    normalize: Annotated[str | Callable[[Any, float, float, float], float] | None, OneOf("function", {})] = (
        None
    )
    """A function of the game's, `(ctx, value, min, max)`, that replaces the division."""
    ignore: Ignore = None

    def _problems(self) -> Problems:
        for word in ("min", "max", "normalize") if isinstance(self.curve, ValueKeys) else ():
            if isinstance(given := getattr(self, word), Checked) or callable(given):
                hint = 'remove it, or write "keys" with each x from 0 to 1'
                yield word, f'value_keys read the value itself, so this "{word}" cannot move them; {hint}'


@dataclass(frozen=True)
class Behavior(Identified):
    """Something a utility selector can choose to `do`, with the reasons for choosing it."""

    name: Word
    do: OneNode | None = None
    """The node that runs while it is chosen."""
    _: KW_ONLY
    considerations: Annotated[Sequence[Consideration | Mapping[str, Any]], Many(Part(Consideration))] = ()
    """The reasons for and against it, each scored from 0 to 1."""
    weight: Amount = 1.0
    """Multiplies the combined score. With no considerations, it is the score."""
    when: Guard = None
    """It is eligible only while this holds."""
    for_each: Annotated[str | Expr | Function | None, Expression(Type.LIST)] = None
    """A list: each element is a candidate of its own, named `target`."""
    combine: Combine | None = None
    """How its scores are combined; by default as the selector says."""
    cooldown: Amount = 0.0
    """Seconds after it ends, however it ended, before it can be chosen again."""
    no_repeat: NoRepeat = 0
    """It cannot be chosen while it is among the last so many choices."""
    uninterruptible: Lock = False
    """A lock against other choices: `true` until it ends, or an expression."""
    force: Flag = False
    """It may break another behavior's lock."""
    back_off: Flag = True
    """Under `for_each`: a target that keeps failing at once is left alone for a while."""
    keep_target: Flag = False
    """Under `for_each`: a target that has left the list stays a candidate while work on it is unfinished."""
    ignore: Ignore = None

    @property
    def _backs_off(self) -> bool:
        return self.back_off and self.for_each is not None

    def _problems(self) -> Problems:
        if self.do is None:
            yield None, f'the behavior "{self.name}" has nothing to do; give it "do"'
        if self.keep_target and self.for_each is None:
            yield "keep_target", f'the behavior "{self.name}" has no target to keep; give it "for_each"'


@dataclass(frozen=True)
class Utility(BuiltIn):
    """Scores its behaviors and runs the one it picks."""

    _waits = _interrupts = True
    behaviors: Annotated[Sequence[Behavior], Named(lambda: Behavior)]
    """What it chooses from, by name."""
    _: KW_ONLY
    combine: Combine = "compensated"
    """How each behavior's scores are combined."""
    pick: Pick = "best"
    """Take the `best`, draw `weighted` by score, or draw among those `within` reach of the best."""
    every: Annotated[Rate | Mapping[str, Any] | Literal["never"] | None, Part(Rate, ("never",))] = None
    """How often to reconsider while a behavior runs: a rate, or `never`. By default each tick."""
    margin: Amount = 0.0
    """A challenger must beat the running choice by more than this."""
    reconsider_on: Words = ()
    """Messages that make it reconsider at once."""
    once: Flag = False
    """Finish with the status of the first behavior that ends."""
    ignore: Ignore = None

    def _problems(self) -> Problems:
        if not self.behaviors:
            yield "behaviors", "a utility selector needs at least one behavior"
