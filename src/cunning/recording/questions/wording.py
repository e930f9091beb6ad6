"""Values and nodes in a designer's words."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ...expressions import text_of
from ...model import Condition, Node, WaitFor
from ...model.calls import Call
from ...model.definition import term_of
from ...model.invitations import JointAction
from ...model.outline import descendants, kind_of
from ..values import NOT_FINITE

_LONGEST_VALUE = 80


def shown(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
    if isinstance(value, list):
        text = f"[{', '.join(map(shown, value))}]"
    elif isinstance(value, dict):
        text = "{" + ", ".join(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
    elif isinstance(value, str) and (value in NOT_FINITE or (value.startswith("<") and value.endswith(">"))):
        text = value
    else:
        text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def scores(*totals: Any) -> list[str]:
    """Show scores to two decimals, or to as many as four if that tells the first from the others."""
    first, *others = numbers = [float(total) for total in totals]

    def ties(digits: int) -> int:
        return sum(_score(other, digits) == _score(first, digits) for other in others)

    digits = min((2, 3, 4), key=ties)
    return [_score(number, digits) for number in numbers]


def _score(number: float, digits: int) -> str:
    """One that is not 0 never reads as 0."""
    return f"{round(number, digits):.10g}" if round(number, digits) else f"{number:.{digits - 1}g}"


def seconds_text(seconds: float) -> str:
    return f"{shown(round(seconds, 2) + 0.0)} s"


def is_clamped(consideration: Mapping[str, Any]) -> bool:
    """Tell whether a `consideration` event's value lay outside its range, which format 1 does not say."""
    if "min" not in consideration or consideration["normalized"] not in (0, 1):
        return False
    try:
        raw, *bounds = (float(consideration[key]) for key in ("raw", "min", "max"))
    except (TypeError, ValueError):
        # A `normalize` function may take any kind of value.
        return False
    return not min(bounds) <= raw <= max(bounds)


def with_values(reads: Mapping[str, Any], of: str = "") -> str:
    """List what the expression `of` read. A mapping is left out where the entry that was read is there."""
    values = [
        f"{text} = {shown(value)}"
        for text, value in reads.items()
        if text != of
        and not (isinstance(value, dict) and any(each.startswith((f"{text}.", f"{text}[")) for each in reads))
    ]
    return f" ({', '.join(values)})" if values else ""


def for_target(target: Any) -> str:
    return "" if target is None else f" for {shown(target)}"


def listed(words: Iterable[str], last: str = "and") -> str:
    *most, final = list(words) or ["nothing"]
    return f"{', '.join(most)} {last} {final}" if most else final


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def name_of(definition: Any) -> str:
    """A node without a name goes by its action, or by the first action inside it."""
    if isinstance(definition, Call):
        return definition.word
    if not isinstance(definition, Node) or definition.id.partition("#")[2] == getattr(definition, "name", 0):
        return str(definition.name)
    if isinstance(definition, JointAction):
        return f"{kind_of(definition)} {definition.name}"
    if isinstance(definition, Condition):
        return f"the condition `{text_of(term_of(definition.when))}`"
    if isinstance(definition, WaitFor):
        return f"the wait for {definition.name}"
    kind = kind_of(definition)
    action = next((node for node in descendants(definition) if isinstance(node, Call)), None)
    if kind in ("machine", "utility") or action is None:
        return f"the {kind}" if kind != "utility" else "the utility selector"
    return f"the {kind} with {action.word}"
