"""The director, which ticks many brains."""
