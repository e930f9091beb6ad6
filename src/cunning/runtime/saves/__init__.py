"""Writes a brain's run as plain data, and reads it back."""
