"""Runs one tick of a machine or a tree again with one value changed, to find what "why not" can promise."""
