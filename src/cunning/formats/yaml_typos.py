"""Names the cause when YAML reads a file otherwise than its author meant."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..model.faults import Faults, Place

_LONGEST_REJOINED = 1_000
_TABS = "YAML does not allow tabs here; use spaces"
FENCE_ADVICE = "remove the ``` lines around the text"
_ODD_SPACE = "this line has a no-break or wide space; use plain spaces"
_TIGHT_COLON = r"^[\s-]*\w+:[^\s:]", 'YAML needs a space after ":"'
_TYPOS_ABOVE = ((":[\u00a0\u3000]", _ODD_SPACE), _TIGHT_COLON)
"""These make a line into a value, which YAML notices only on the next."""
_TYPOS = (
    (r"^\s*\t|:\t|-\t", _TABS),
    ("[\u00a0\u3000]", _ODD_SPACE),
    _TIGHT_COLON,
    ("\uff1a", 'this line has a wide colon; write ":"'),
    (r":\s+!(?![!=])", 'YAML reads "!" as a tag; write "not" instead'),
    (r"[:\[,]\s*\*\s*([,}\]]|$)", 'put the * in quotes: "*"'),
    (r":\s+([\"']).*\1\s*[^\s,}\]#]", "an expression that begins with a quote needs quotes around all of it"),
    (r"\{.*\w\s*\[", "inside {...}, an expression with [...] needs quotes around it"),
    (r"^(<<<<<<<|=======|>>>>>>>)", "this is a merge conflict's marker"),
    ("^```", FENCE_ADVICE),
    (r'"[^"]*\\[^"\\/nt]', "inside double quotes, a backslash begins an escape; use single quotes"),
    (r"^\s*-[^\W\d]", 'YAML needs a space after "-"'),
    (r"^[\s-]*\w+: +[^\s\"'{\[#&][^{\[#]*: ", 'a value that holds ": " needs quotes around it'),
)


def explain(problem: Any, file: str) -> tuple[Place, str]:
    """Return where a syntax error's cause is, which may be lines before where YAML noticed it, and why."""
    mark, begun = problem.problem_mark, problem.context_mark
    if mark is None:  # Of the parser's errors, only this one has its place as the context's.
        return _place(file, begun), 'the empty line after "|" or ">" holds spaces; remove them'
    lines = re.split(r"\r\n|\r|\n", str(getattr(mark, "buffer", "") or "").rstrip("\0"))
    what = f"{problem.context}, {problem.problem}" if problem.context else str(problem.problem)
    is_unfinished = begun is not None and re.search("simple key|flow|quoted scalar", what)
    for suspect in (mark, begun) if is_unfinished else (mark,):
        line = lines[suspect.line][:500] if suspect.line < len(lines) else ""
        if advice := next((advice for pattern, advice in _TYPOS if re.search(pattern, line)), None):
            return _place(file, suspect), f"this is not valid YAML ({what}); {advice}"
    above = lines[mark.line - 1][:500] if 0 < mark.line < len(lines) else ""
    if advice := next((advice for pattern, advice in _TYPOS_ABOVE if re.search(pattern, above)), None):
        return Place(file, mark.line, 1), f"this is not valid YAML ({what}); {advice}"
    advice = _TABS if "'\\t'" in what else "check indentation, colons and brackets"
    suspect = begun if is_unfinished and begun.line != mark.line else mark
    return _place(file, suspect), f"this is not valid YAML ({what}); {advice}"


def rejoined(events: Iterable[Any], file: str, faults: Faults) -> Iterator[Any]:
    """Report a value that `{...}` split at a comma, as in `{when: max(a, b) > 1}` or `{wait: 1,5}`.

    It is passed on as it was meant, so that one typo is one fault.
    """
    in_flow_mapping: list[bool] = [False]
    scalars: list[Any] = []
    for event in events:
        kind = type(event).__name__
        if kind == "ScalarEvent" and in_flow_mapping[-1]:
            scalars.append(event)
            # A fragment comes as a key with an empty value, right after the value that it belongs to.
            if len(scalars) > 2 and _is_empty(event) and (meant := _meant(scalars[-3], scalars[-2])):
                del scalars[-2:]
                scalars[-1].value, advice = meant
                if advice:
                    faults.add(_place(file, scalars[-1].start_mark), advice)
            continue
        yield from scalars
        scalars.clear()
        if kind in ("MappingStartEvent", "SequenceStartEvent"):
            in_flow_mapping.append(kind == "MappingStartEvent" and bool(event.flow_style))
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            in_flow_mapping.pop()
        yield event


def _is_empty(event: Any) -> bool:
    return not (event.value or event.style or event.tag or event.anchor)


def _meant(value: Any, fragment: Any) -> tuple[str, str | None] | None:
    if value.style or len(value.value) > _LONGEST_REJOINED:
        return None
    if value.value.count("(") > value.value.count(")"):
        quote = fragment.style or ""
        text = f"{value.value}, {quote}{fragment.value}{quote}"
        is_whole = text.count("(") <= text.count(")")
        advice = f"inside {{...}}, YAML splits at commas; put this in quotes: {text!r}"
        return text, advice if is_whole else None
    if re.search(r"\d$", value.value) and re.match(r"\d", fragment.value) and not fragment.style:
        text = f"{value.value}.{fragment.value}"
        return text, f"this seems to have a decimal comma; write a point: {text}"
    return None


def _place(file: str, mark: Any) -> Place:
    return Place(file, mark.line + 1, mark.column + 1)
