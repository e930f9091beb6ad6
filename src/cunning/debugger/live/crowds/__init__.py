"""Watching the members of crowds. Only `registry` may be imported without the crowd extra."""
