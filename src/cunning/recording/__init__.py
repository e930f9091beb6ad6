"""Questions about a recording: why an agent did something, why it did not, and what looks wrong."""

import importlib
from typing import TYPE_CHECKING

from .schema import RecordingError

__all__ = ["Change", "Example", "Explanation", "Finding", "RecordingError", "findings", "why", "why_not"]

if TYPE_CHECKING:
    from .questions import Change, Example, Explanation, Finding, findings, why, why_not
else:

    def __getattr__(name: str) -> object:
        """Load the questions only when one is asked, so that a game that records does not wait for them."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(".questions", __name__), name)
