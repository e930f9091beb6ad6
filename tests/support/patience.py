"""How long a test waits for something that is sure to come."""

PATIENCE = 180
"""Seconds. It only ends a test that hangs, so it is far past what a busy machine needs."""
