"""Match batches: many seeds of a game under a grid of settings, and a report on how they went."""

from .match import Match, with_assets

__all__ = ["Match", "with_assets"]
