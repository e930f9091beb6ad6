"""What the debugger shows of an agent's senses: its cone, and its contacts."""

from collections.abc import Iterator
from math import ceil, cos, hypot, inf, radians, sin
from typing import Any

from cunning.navigation.navigator import Point
from cunning.navigation.senses import Senses

_CONE, _VISIBLE, _REMEMBERED = "#b39b4d", "#ff6b5e", "#c792ea"
_DEGREES_A_SIDE = 10
_MOST_CONTACTS = 32


def shapes_of(senses: object) -> Iterator[dict[str, Any]]:
    """Yield what `ctx.draw` would note, for senses that a `Perception` updates."""
    if not isinstance(senses, Senses) or senses._enrollment is None:
        return
    eye = tuple(map(float, senses._navigator.position_of(senses._agent)))
    if 0 < senses.sight < inf:
        if senses.cone >= 360:
            yield _shape("circle", _CONE, eye, float(senses.sight))
        elif senses._facing is not None:
            yield _shape("path", _CONE, [eye, *_arc(senses, eye, tuple(map(float, senses._facing))), eye])
    for contact in sorted(senses.contacts, key=lambda each: (not each.visible, each.age))[:_MOST_CONTACTS]:
        color = _VISIBLE if contact.visible else _REMEMBERED
        yield _shape("line", color, eye, contact.position)
        yield _shape("point", color, contact.position)


def _arc(senses: Senses, eye: Point, facing: Point) -> Iterator[Point]:
    """In 3D, this is the cone's section through the facing and a level line across it."""
    if not (length := hypot(*facing)):
        return
    ahead, across = [value / length for value in facing], [0.0] * len(facing)
    other = 2 if len(eye) > 2 and getattr(senses._navigator, "up_axis", 2) == 1 else 1
    level = hypot(ahead[0], ahead[other])
    across[0], across[other] = (-ahead[other] / level, ahead[0] / level) if level else (1.0, 0.0)
    sides = max(1, ceil(senses.cone / _DEGREES_A_SIDE))
    for corner in range(sides + 1):
        turn = radians(senses.cone) * (corner / sides - 0.5)
        forward, sideways = senses.sight * cos(turn), senses.sight * sin(turn)
        yield tuple(at + a * forward + b * sideways for at, a, b in zip(eye, ahead, across, strict=True))


def _shape(shape: str, color: str, *where: object) -> dict[str, Any]:
    return {"shape": shape, "where": where, "style": {"color": color}}
