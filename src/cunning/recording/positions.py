"""Gathers what `find_position` tried, perhaps over several ticks, into one event."""

from collections.abc import Callable, Mapping
from typing import Any

from .values import Copier


class PositionQuery:
    """Is shown the events of one run of the action, in order."""

    def __init__(self, copier: Copier, position_of: Callable[[object], Any]) -> None:
        self._copy, self._position_of = copier.copy, position_of
        self._rejected: list[dict[str, Any]] = []
        self._veto: str | None = None
        """What stands against the candidate that is being scored."""

    def see(self, kind: str, values: Mapping[str, Any]) -> None:
        if kind == "candidate":
            if not values["is_eligible"]:
                veto = (self._veto or "its score") if values["is_reachable"] else "unreachable"
                self._rejected.append(self._candidate(values["target"], 0.0, veto))
            self._veto = None
        elif kind == "veto":
            self._veto = values["by"]
        elif kind == "invalid":
            self._veto = f"{values['name']} (invalid)"
        elif kind == "error":
            self._veto = f"an error ({values['type']})"
        elif kind == "consideration" and not values["score"]:
            self._veto = self._veto or values["name"]

    def result(self, values: Mapping[str, Any]) -> dict[str, Any]:
        eligible = [
            self._candidate(*pair, None) for pair in zip(values["eligible"], values["scores"], strict=True)
        ]
        return {
            "candidates": eligible + self._rejected,
            "winner": values["winner"],
            "untried": values["untried"],
        }

    def _candidate(self, target: object, score: float, veto: str | None) -> dict[str, Any]:
        copy, point = self._copy, self._position_of(target)
        return {"target": copy(target), "point": point, "score": copy(score), "veto": veto}
