"""Utility selectors."""
