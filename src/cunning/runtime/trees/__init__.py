"""The built-in nodes of behavior trees."""
