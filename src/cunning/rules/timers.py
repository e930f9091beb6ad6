"""When a timer is due."""

TOLERANCE = 1e-6
"""Timers are due this early, so that rounding in a sum of `dt`s never costs a whole tick."""
