"""The response curves of considerations. Their formulas are in the decision form."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, TypeAlias

from ..expressions import Type
from .definition import Definition, Number, Problems, word_of
from .shapes import FIXED, Many, OneOf, Part, Value

MOST_KEYS = 1_000

_Coordinate: TypeAlias = Annotated[float, Value(Type.FLOAT, dynamic=False)]


@dataclass(frozen=True, kw_only=True)
class Formula(Definition):
    slope: Number = 1.0
    """m: stretches the curve upward, or flips it if negative."""
    exponent: Number = 1.0
    """k: how sharply it bends."""
    x_shift: Number = 0.0
    """c: moves it to the right."""
    y_shift: Number = 0.0
    """b: moves it up."""


@dataclass(frozen=True)
class Linear(Formula):
    """`m(x-c) + b`, for slope m, x_shift c and y_shift b."""


@dataclass(frozen=True)
class Polynomial(Formula):
    """`m(x-c)^k + b`, for exponent k."""


@dataclass(frozen=True)
class Logistic(Formula):
    """`m / (1 + e^(-10k(x-0.5-c))) + b`: an S."""


@dataclass(frozen=True)
class Logit(Formula):
    """`m ln((x-c) / (1-(x-c))) / 5 + 0.5 + b`: steep at both ends."""


@dataclass(frozen=True)
class Normal(Formula):
    """`m e^(-30k(x-c-0.5)^2) + b`: a bell."""


@dataclass(frozen=True)
class Sine(Formula):
    """`0.5 m sin(2 pi (x-c)) + 0.5 + b`: one wave."""


@dataclass(frozen=True)
class CurveKey(Definition):
    """A point of a `keys` curve. Its `mode` shapes the segment to its right."""

    x: _Coordinate
    """The normalized value, from 0 to 1."""
    y: _Coordinate
    """The score there."""
    mode: Annotated[Literal["linear", "constant", "cubic"], FIXED] = "linear"
    """How the curve goes on to the next key."""
    _: KW_ONLY
    arrive: _Coordinate | None = None
    """A cubic's slope on the left; by default the slope between the neighbors."""
    leave: _Coordinate | None = None
    """A cubic's slope on the right; by default the slope between the neighbors."""

    def _problems(self) -> Problems:
        if not 0 <= self.x <= 1:
            yield "x", f"a key's x must be between 0 and 1, not {self.x}; set the range with min and max"
        if not all(math.isfinite(value or 0) for value in (self.y, self.arrive, self.leave)):
            yield None, "a key's numbers must be finite"


@dataclass(frozen=True)
class Keys(Definition):
    """A curve through points, each `(x, y)` or `{x, y, mode, arrive, leave}`, and flat outside them."""

    keys: Annotated[Sequence[Any], Many(Part(CurveKey))]
    """The points, each `[x, y]` or `{x, y, mode, arrive, leave}`."""

    def _problems(self) -> Problems:
        if not self.keys:
            yield None, "this curve has no keys; write them as [[0, 0], [1, 1]]"
        if len(self.keys) > MOST_KEYS:
            yield None, f"this curve has more than the limit of {MOST_KEYS:,} keys"
        if max(Counter(key.x for key in self.keys).values(), default=0) > 2:
            yield None, "three keys share one x; two make a step, and a third can never count"


CURVES = {word_of(kind): kind for kind in (Linear, Polynomial, Logistic, Logit, Normal, Sine, Keys)}

Curve: TypeAlias = Annotated[
    str | Formula | Keys | Mapping[str, Any] | Callable[[Any, float], float] | None, OneOf("curve", CURVES)
]
