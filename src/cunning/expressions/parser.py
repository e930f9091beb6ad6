"""Turns an expression's text into Python's syntax tree, within limits."""

import ast
import re
import warnings

from .names import Names
from .repairs import likely_fix, what_it_lacks

LONGEST_EXPRESSION = 10_000

ARITHMETIC: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
COMPARISONS: dict[type[ast.AST], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}

_HABITS_FROM_OTHER_LANGUAGES = (
    ("[\u2018\u2019\u201c\u201d]", "use straight quotes, not curly ones"),
    ("[\u2013\u2014\u2212]", 'write "-", not a dash'),
    (r"&&", 'write "and" instead of "&&"'),
    (r"\|\|", 'write "or" instead of "||"'),
    (r"[<>=!]\s+=", 'write "<=", ">=", "==" or "!=" with no space inside'),
    (r"===|!==", 'write "==" or "!="'),
    (r"!(?!=)", 'write "not" instead of "!"'),
    (r"=>|=<|<>", 'write ">=", "<=" or "!="'),
    (r"(?<![=!<>])=(?!=)", 'write "==" to compare'),
    (r"\?.*:", 'write "a if condition else b"'),
    (r"\b(AND|OR|NOT)\b", '"and", "or" and "not" are lowercase'),
)


class ExpressionError(Exception):
    """A fault in an expression, as a sentence for its author."""


def parse(text: str, names: Names | None = None) -> ast.expr:
    """Return the syntax tree of `text`, which may span lines. The known `names` help to word a fault."""
    if len(text) > LONGEST_EXPRESSION:
        raise ExpressionError(f"the expression is longer than the limit of {LONGEST_EXPRESSION:,} characters")
    if not text.strip():
        raise ExpressionError("the expression is empty")
    try:
        tree = _tree(text)
    except SyntaxError as error:
        why = _why(text, error, names or Names({}, {}))
        raise ExpressionError(f'cannot read the expression "{_brief(text)}": {why}') from None
    except (ValueError, RecursionError, MemoryError):
        raise ExpressionError(f'cannot read the expression "{_brief(text)}"') from None
    if isinstance(tree, ast.Tuple) and re.search(r"^[^(]*\d,\d", text):
        raise ExpressionError(f'"{_brief(text)}" seems to have a decimal comma; write a point, as in 1.5')
    return tree


def _tree(text: str) -> ast.expr:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(" ".join(text.strip().splitlines()), mode="eval").body


def _can_parse(text: str) -> bool:
    try:
        _tree(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _why(text: str, error: SyntaxError, names: Names) -> str:
    for pattern, advice in _HABITS_FROM_OTHER_LANGUAGES:
        if re.search(pattern, text):
            return advice
    if fix := likely_fix(text, names, _can_parse):
        return fix
    if text.count("(") > text.count(")"):
        return 'a "(" is never closed; inside {...} or [...], YAML splits at commas, so quote the expression'
    if "int_max_str_digits" in error.msg:
        return "a number is too long"
    if not error.msg.startswith(("invalid syntax", "invalid decimal")):
        return error.msg
    if lack := what_it_lacks(text):
        return lack
    rest = (error.text or "")[max(0, (error.offset or 0) - 1) :].strip()
    return f'it goes wrong at "{_brief(rest or text)}"; write names, numbers and signs, as in "health < 20"'


def _brief(text: str) -> str:
    return text if len(text) <= 80 else text[:77] + "..."
