"""Traces: compiled code writes all that the game does to it, and a Python brain plays that again."""
