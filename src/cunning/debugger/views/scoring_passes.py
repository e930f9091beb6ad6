"""Turns the events of a utility selector's scoring pass into ranked candidates."""

from collections.abc import Iterator

from ...model import Behavior, Utility
from ...recording.frames import Frame
from ...recording.questions.wording import is_clamped
from .api import Candidate, Event, Reading, ScoringPass
from .definition import name_of

_VERDICTS = ("score", "veto", "invalid", "error")
_VETOES = {"its cooldown": "cooldown", "no_repeat": "no_repeat", "back_off": "back_off"}


def latest_pass(utility: Utility, frame: Frame) -> ScoringPass | None:
    """Return the selector's last scoring pass in a frame, if it made one."""
    events = frame.events
    passes = [
        at for at, event in enumerate(events) if event["kind"] == "scored" and event["node"] == utility.id
    ]
    if not passes:
        return None
    behaviors = {behavior.id: behavior for behavior in utility.behaviors}
    before, scored = events[passes[-2] if passes[1:] else 0 : passes[-1]], events[passes[-1]]
    candidates = [c for behavior in utility.behaviors for c in _candidates(behavior, before)]
    choice = next((e for e in events[passes[-1] :] if e["kind"] == "choice" and e["node"] in behaviors), None)
    chosen = [choice["node"], choice["target"]] if choice else [scored["running"], scored["running_target"]]
    in_range = [near[:2] for near in choice["candidates"]] if choice else [chosen]
    for candidate in candidates:
        identity = [candidate["behavior"], candidate["target"]]
        may_run = bool(float(candidate["total"]) > 0 or scored.get("locked"))
        candidate["chosen"] = may_run and identity == chosen
        candidate["in_range"] = may_run and identity in in_range
    return {"tick": frame.tick, "candidates": sorted(candidates, key=_rank)}


def _rank(candidate: Candidate) -> tuple[float, bool]:
    total = float(candidate["total"])
    return -total if total > 0 else 0.0, candidate["veto"] is not None or candidate["invalid"]


def _candidates(behavior: Behavior, events: list[Event]) -> list[Candidate]:
    found = [_candidate(behavior, own) for own in _by_target(behavior, events)]
    return found or [{**_candidate(behavior, [{"kind": "score"}]), "veto": "for_each"}]


def _by_target(behavior: Behavior, events: list[Event]) -> Iterator[list[Event]]:
    own: list[Event] = []
    for event in events:
        if event["node"] == behavior.id and event["kind"] in ("consideration", *_VERDICTS):
            own.append(event)
            if event["kind"] in _VERDICTS:
                yield own
                own = []


def _candidate(behavior: Behavior, events: list[Event]) -> Candidate:
    verdict = events[-1]
    readings: list[Reading | None] = [
        {
            "raw": event["raw"],
            "normalized": event.get("normalized"),
            "score": event.get("score"),
            "min": event.get("min"),
            "max": event.get("max"),
            "clamped": event["kind"] == "consideration" and is_clamped(event),
        }
        for event in events
        if event["kind"] in ("consideration", "invalid")
    ]
    veto = None
    if verdict["kind"] == "veto" and readings:
        veto = name_of(behavior.considerations[len(readings) - 1], len(readings) - 1)
    elif verdict["kind"] == "veto":
        veto = _VETOES.get(verdict["by"], "when")
    return {
        "behavior": behavior.id,
        "target": events[0].get("target"),
        "total": verdict.get("total", 0.0),
        "veto": veto,
        "invalid": verdict["kind"] in ("invalid", "error"),
        "in_range": False,
        "chosen": False,
        "considerations": readings + [None] * (len(behavior.considerations) - len(readings)),
        "reads": {text: value for event in events for text, value in event.get("reads", {}).items()},
    }
