"""The view's colors."""

from cunning.arena.geometry import clamp

Color = tuple[int, int, int]

INK = (14, 12, 22)
SLATE = (22, 22, 35)
RULE = (46, 48, 68)
WHITE = (238, 240, 248)
GRAY = (150, 156, 180)
CYAN = (96, 222, 255)
GOLD = (255, 208, 96)
ORANGE = (255, 140, 56)
RED = (255, 76, 76)
GREEN = (112, 232, 140)
VIOLET = (204, 136, 255)
KIND_COLORS = {"Imp": (255, 168, 128), "Soldier": (190, 228, 140), "Warden": (216, 170, 255)}
SHOT_COLORS = {"bolt": CYAN, "bullet": GOLD, "fireball": ORANGE, "orb": VIOLET}


def mix(start: Color, end: Color, share: float) -> Color:
    """A color between two others."""
    red, green, blue = (round(a + (b - a) * clamp(share)) for a, b in zip(start, end, strict=True))
    return red, green, blue


def dim(color: Color, brightness: float) -> Color:
    """A color faded toward black."""
    return mix((0, 0, 0), color, brightness)
