"""The game's objects, of which a recording has a label and whichever attributes a decision read."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ...recording.frames import Frame
from ...recording.questions.replay import restored

UNRECORDED = 0
"""Stands for an attribute that only steps and arguments read, since those reads are not recorded."""

_LABEL = re.compile(r"<(.+)>")
_CHAIN = re.compile(r"(message\.data|message\.sender|\w+)\.(\w+(?:\.\w+)*)")


class Objects:
    """`chains` are those that the asset reads, such as `player.health`."""

    def __init__(self, frames: Sequence[Frame], chains: Iterable[str]) -> None:
        self._wanted: dict[str, list[str]] = {}
        for chain in filter(None, map(_CHAIN.fullmatch, chains)):
            self._wanted.setdefault(chain[1], []).append(chain[2])
        self._known: list[dict[str, dict[str, Any]]] = []
        """For each frame and label, the latest value of each attribute."""
        for frame in frames:
            self._known.append(dict(self._known[-1]) if self._known else {})
            if self._wanted:
                self._learn(frame)

    def story_value(self, value: Any, index: int | None = None) -> Any:
        """Return a value as a story has it: an object is a mapping with a `name`, and its attributes then."""
        if isinstance(value, list):
            return [self.story_value(item, index) for item in value]
        if isinstance(value, dict):
            return {key: self.story_value(item, index) for key, item in value.items()}
        if not isinstance(value, str) or not (label := _LABEL.fullmatch(value)):
            return restored(value)
        thing: dict[str, Any] = {"name": label[1]}
        for chain, item in sorted(({} if index is None else self._known[index].get(value, {})).items()):
            *path, last = chain.split(".")
            inside = thing
            for step in path:
                if not isinstance(inside.get(step), dict):
                    inside[step] = {}
                inside = inside[step]
            if chain != "name" or item != UNRECORDED:
                inside[last] = self.story_value(item)
        return thing

    def _learn(self, frame: Frame) -> None:
        roots = {**frame.blackboard, **frame.inputs}
        self._note_attributes(roots, {})
        for event in frame.events:
            if event["kind"] == "message":
                roots |= {"message.data": event["data"], "message.sender": event["sender"]}
            self._note_attributes({**roots, "target": event.get("target")}, event.get("reads", {}))

    def _note_attributes(self, roots: dict[str, Any], reads: dict[str, Any]) -> None:
        known = self._known[-1]
        for root, chains in self._wanted.items():
            if isinstance(label := roots.get(root), str):
                read = {chain: reads[f"{root}.{chain}"] for chain in chains if f"{root}.{chain}" in reads}
                known[label] = dict.fromkeys(chains, UNRECORDED) | known.get(label, {}) | read
