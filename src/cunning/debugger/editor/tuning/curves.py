"""Plots the curves that the curve editor shows, with the code that a brain runs."""

from typing import Any

from ....decisions.considerations import range_of
from ....decisions.curves import lower_curve
from ....decisions.form import Answer, Decision, local
from ....decisions.python import compile_decision
from ....decisions.python_terms import Inputs
from ....model import Behavior, DefinitionError, Input, Utility, Wait
from ....model.curves import CURVES, CurveKey, Keys
from ....runtime import Archetype
from ...source import RefusalError
from ...views.definition import curve_points
from .api import Plot
from .requests import Body, field, number

MOST_CURVES = 32
_NUDGE = 1e-6


def plot_curves(body: Body) -> list[Plot]:
    """`curves` are as an asset writes them. `min` and `max` are the range of those with `value_keys`."""
    curves: list[Any] = field(body, "curves", [])
    if len(curves) > MOST_CURVES:
        raise RefusalError(f"At most {MOST_CURVES} curves are plotted at once.")
    ends = {end: number(body, end, 0) for end in ("min", "max") if end in body}
    return [_plot(curve, ends) for curve in curves]


def _plot(written: Any, ends: dict[str, float]) -> Plot:
    kind, arguments = (
        next(iter(written.items())) if written and isinstance(written, dict) else (written, None)
    )
    values = arguments.values() if isinstance(arguments, dict) else [arguments]
    if kind == "use":
        return _unplotted("Its shape depends on what is in define.")
    if isinstance(kind, str) and kind not in CURVES:
        return _unplotted(f"{kind} is not a built-in curve, so only the game can plot it.")
    if any(isinstance(value, str) and value.startswith("=") for value in values):
        return _unplotted("Its shape depends on an expression.")
    behavior = Behavior("Curve", Wait(0), considerations=[{"value": 0, "curve": written, **ends}])
    try:
        checked: Any = Archetype("Curve", Utility([behavior])).find("Curve")
    except DefinitionError as error:
        return _unplotted(error.faults[0].message)
    curve = checked.considerations[0].curve
    low, high = range_of(checked.considerations[0], Input())
    return {"points": curve_points(curve, low, high), "slopes": _slopes(curve, high - low), "problem": None}


def _unplotted(problem: str) -> Plot:
    return {"points": None, "slopes": [], "problem": problem}


def _slopes(curve: Any, width: float) -> list[tuple[float, float]]:
    """Measure how the curve arrives at each key and leaves it, so that automatic tangents get handles too."""
    if not isinstance(curve, Keys):
        return []
    body = (*lower_curve(curve), Answer(local("y")))
    at = compile_decision(Decision("curve", body, parameters=("x",)), Inputs({}, frozenset(), False))

    def slope(key: CurveKey, side: int) -> float:
        near, far = (key.x + side * steps * _NUDGE * width for steps in (1, 2))
        across = (at(None, far) - at(None, near)) / (side * _NUDGE)
        return float(round(across, 3) / width) if abs(across) < 1e9 else 0.0

    return [(slope(key, -1), slope(key, 1)) for key in curve.keys]
