"""Questions about a whole run: why something never happened, and what looks wrong."""
