"""`exp` in vectors, with the very result that the C library gives.

glibc's `exp` is off by at most 0.511 units in the last place, so it rounds correctly unless the true value
lies within 0.011 of halfway between two floats. This works the value out to about 60 bits, and asks the
library only for the few lanes in which it is too near halfway to be sure.
"""

import functools
import math
import platform

from ...lowering.form import FLOAT, LONG
from .maths import from_c
from .native import host
from .storage import Variable
from .values import Value

_ROUNDER = 1.5 * 2.0**52
"""Adding this rounds to a whole number, and leaves that in the low bits."""
_LN2_HIGH = math.ldexp(math.floor(math.ldexp(math.log(2), 32)), -32)
_LN2_LOW = 1.9082149292705877e-10
_HIGHEST_POWER = 14
_LIBRARY_DOUBT = 0.013
_ROUNDINGS_IN_THE_TAIL = 8
_WIDEST_ARGUMENT = 700.0


@functools.cache
def _library_is_known() -> bool:
    name, version = platform.libc_ver()
    has_fma = "+fma" in host()[1].split(",")
    return has_fma and name == "glibc" and [int(part) for part in version.split(".")[:2]] >= [2, 28]


def exp(x: Value) -> Value:
    uses_vectors = x.code.lanes > 1 and _library_is_known()
    return x.code.call("exp", _in_vectors, x) if uses_vectors else from_c("exp", x)


def _in_vectors(x: Value) -> Value:
    # x is k ln 2 + r, and e^r is 1 + r + r^2/2, kept exactly as high + low, plus a small tail.
    rounded = x.apply("fma", 1 / math.log(2), _ROUNDER)
    k = rounded - _ROUNDER
    r, r_low = _exact_sum(k.apply("fma", -_LN2_HIGH, x), k * -_LN2_LOW)
    square = r * r
    # The odd and the even terms are summed side by side, which halves the wait.
    odd, even = (_series(square, range(first, _HIGHEST_POWER + 1, 2)) for first in (5, 4))
    tail = r * square * r.apply("fma", odd, even).apply("fma", r, 1 / 6)
    linear, linear_low = _exact_sum(x.alike(1.0), r)
    high, high_low = _exact_sum(linear, square * 0.5)
    square_low = r.apply("fma", r, -square)
    low = tail + r_low.apply("fma", high, square_low.apply("fma", 0.5, linear_low + high_low))

    library_doubt = (high > 0.99).select(_LIBRARY_DOUBT * 2.0**-52, _LIBRARY_DOUBT * 2.0**-53)
    doubt = tail.apply("fabs").apply("fma", _ROUNDINGS_IN_THE_TAIL * 2.0**-53, library_doubt)
    above, below = high + (low + doubt), high + (low - doubt)
    scaled = above.convert("bitcast", LONG) + (rounded.convert("bitcast", LONG) << 52)
    result = Variable(x.code, FLOAT, scaled.convert("bitcast", FLOAT))
    with x.code.when(~(above.equals(below) & (x.apply("fabs") < _WIDEST_ARGUMENT))):
        result.set(from_c("exp", x))
    return result.get()


def _series(square: Value, powers: range) -> Value:
    series = square.alike(1 / math.factorial(powers[-1]))
    for power in powers[-2::-1]:
        series = series.apply("fma", square, 1 / math.factorial(power))
    return series


def _exact_sum(larger: Value, smaller: Value) -> tuple[Value, Value]:
    """Return the sum, and what rounding it lost."""
    total = larger + smaller
    return total, larger - total + smaller
