"""A ready navigator for tile maps, and senses."""

import importlib
from typing import TYPE_CHECKING

from ..expressions.contacts import Contact
from ..extras import missing_extra
from .perception import Perception
from .senses import Senses

__all__ = ["Contact", "Grid", "GridNavigator", "Perception", "Senses"]

if TYPE_CHECKING:
    from .grid import Grid
    from .grid_navigator import GridNavigator
else:
    _HOMES = {"Grid": "grid", "GridNavigator": "grid_navigator"}

    def __getattr__(name: str) -> object:
        """Load NumPy only for the names that need them."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
        except ModuleNotFoundError as error:
            raise missing_extra(error, name, "navigation") from None
