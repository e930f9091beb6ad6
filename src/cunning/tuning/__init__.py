"""Tuning: finds the smallest change of a game's values that gives the outcomes asked for."""

from ..extras import missing_extra

try:
    from .api import tune
except ModuleNotFoundError as error:
    raise missing_extra(error, "tuning", "tune") from None
from .results import TuningReport

__all__ = ["TuningReport", "tune"]
