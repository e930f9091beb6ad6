"""Turns a stretch of a recording into a story that passes."""

from .stretch import export_scenario

__all__ = ["export_scenario"]
