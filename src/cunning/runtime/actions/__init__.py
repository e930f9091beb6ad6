"""The game's actions: classes, functions and generators."""
