"""Finds the name that a misspelled one was meant to be."""

import difflib
import functools
import itertools
import unicodedata
from collections.abc import Iterable

# Fuzzy matching is slow, and a fault must be reported quickly however large the asset is.
_MOST_COMPARED = 500
_LONGEST_COMPARED = 100
_USUAL_CUTOFF = 0.7


def closest(word: object, known: Iterable[str], cutoff: float = _USUAL_CUTOFF) -> str | None:
    """Return the known name nearest to `word`, ignoring case, if any is near."""
    if not isinstance(word, str | int | float):
        return None
    return _closest(str(word)[:_LONGEST_COMPARED], tuple(itertools.islice(known, _MOST_COMPARED)), cutoff)


# A typo inside a definition is met again at each of its uses.
@functools.lru_cache(maxsize=256)
def _closest(word: str, known: tuple[str, ...], cutoff: float) -> str | None:
    by_folded = {_folded(name[:_LONGEST_COMPARED]): name for name in known}
    folded = _folded(word)
    matches = difflib.get_close_matches(folded, by_folded, 1, cutoff)
    if not matches and cutoff == _USUAL_CUTOFF:
        # In a short word one wrong letter is a large share, and a file's suffix may be all that is missing.
        matches = [name for name in by_folded if _is_one_typo(folded, name) or name.startswith(f"{folded}.")]
    return by_folded[matches[0]] if matches else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _composed(name: object) -> str:
    return unicodedata.normalize("NFC", str(name))


def _is_one_typo(word: str, name: str) -> bool:
    is_one_letter = len(word) == len(name) > 1 and sum(a != b for a, b in zip(word, name, strict=True)) == 1
    return is_one_letter or sorted(word) == sorted(name)


def did_you_mean(word: object, known: Iterable[str], otherwise: str = "") -> str:
    """Return the tail of a fault's sentence: the likely name, or else the hint `otherwise`."""
    match = closest(word, known)
    if match not in (None, str(word)) and _composed(match) == _composed(word):
        return f"; it looks like {match!a}, but is {word!a}: an accent is stored in another way"
    if match is not None:
        return f'; did you mean "{match}"?'
    return f"; {otherwise}" if otherwise else ""
