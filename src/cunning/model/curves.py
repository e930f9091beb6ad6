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
_FARTHEST = 1e15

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
    """A point of a `keys` or `value_keys` curve. Its `mode` shapes the segment to its right."""

    x: _Coordinate
    """In `keys`, the normalized value, from 0 to 1. In `value_keys`, the value itself."""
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
        if not all(math.isfinite(value or 0) for value in (self.x, self.y, self.arrive, self.leave)):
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
        yield from self._problems_of_x()

    def _problems_of_x(self) -> Problems:
        for key in self.keys:
            if not 0 <= key.x <= 1:
                hint = 'set the range with min and max, or write "value_keys" for the value\'s own units'
                yield key._place_of("x"), f"a key's x must be between 0 and 1, not {key.x}; {hint}"


@dataclass(frozen=True)
class ValueKeys(Keys):
    """Like `keys`, but each `x` is in the value's own units, such as hours or meters."""

    def _problems_of_x(self) -> Problems:
        if any(abs(key.x) > _FARTHEST for key in self.keys):
            yield None, f"a key's x must be within {_FARTHEST:g} of 0"

    def _range(self, low: float | None, high: float | None) -> list[float]:
        """Widen a consideration's range to hold the keys, so that the curve is flat outside it."""
        ends = [*(key.x for key in self.keys), low or 0, *([] if high is None else [high])]
        return [min(ends), max(ends) if max(ends) > min(ends) else min(ends) + 1]


CURVES = {
    word_of(kind): kind for kind in (Linear, Polynomial, Logistic, Logit, Normal, Sine, Keys, ValueKeys)
}

Curve: TypeAlias = Annotated[
    str | Formula | Keys | Mapping[str, Any] | Callable[[Any, float], float] | None, OneOf("curve", CURVES)
]
