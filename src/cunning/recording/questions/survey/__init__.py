"""Counts what happened in a whole run, and says why something never did."""
