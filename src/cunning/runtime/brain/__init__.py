"""The public face of a brain: `Brain` for the game's loop, and `Context` for its actions."""
