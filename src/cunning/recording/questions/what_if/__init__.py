"""What an edit would have changed: each recorded decision is made again, alone, by the edited asset."""

from .decisions import RecordedDecision, decisions_of
from .editions import without_the_game
from .report import CAVEAT, Report, agents_of, judge

__all__ = ["CAVEAT", "RecordedDecision", "Report", "agents_of", "decisions_of", "judge", "without_the_game"]
