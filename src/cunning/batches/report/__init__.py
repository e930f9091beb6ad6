"""A batch as one HTML page, with no script and nothing to fetch."""

from .page import write_report

__all__ = ["write_report"]
