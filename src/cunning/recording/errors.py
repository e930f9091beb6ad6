"""Tells a new error, which is worth a dump, from one that keeps repeating and would stall the game."""

import re

from .frames import Event

MOST_TEXTS = 5
"""Of one type of error at one node. A text may differ every time, as when it names the NPC."""


class ErrorHistory:
    def __init__(self) -> None:
        self._seen: dict[tuple[str, str, str], tuple[float, set[str]]] = {}
        """When each type of error last came from each node, and its texts without their numbers."""

    def has_a_new_one(self, archetype: str, events: list[Event], now: float, quiet_seconds: float) -> bool:
        """Note a step's errors. One that has not come for `quiet_seconds` is new again."""
        is_new = False
        for event in (each for each in events if each["kind"] == "error"):
            key, text = (archetype, event["node"], event["type"]), re.sub(r"-?\d[\w.]*", "", event["text"])
            seen_at, texts = self._seen.get(key, (now, set()))
            if now - seen_at >= quiet_seconds:
                texts.clear()
            if text not in texts and len(texts) < MOST_TEXTS:
                texts.add(text)
                is_new = True
            self._seen[key] = now, texts
        return is_new
