"""A village of a hundred, with guards and raiders: `python -m examples.village`."""
