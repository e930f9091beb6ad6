"""Finds the text of a part that was copied, so that pasting it keeps its comments."""

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..model.faults import DefinitionError
from .data import Address, EditError, same, value_at
from .document import Document
from .pieces import Piece

_YAML = "copied.yaml"


def copied_piece(value: Any, at: Address, texts: Iterable[str]) -> Piece:
    """`texts` are those of the file that it was copied from, and of the files that this one reads."""
    for text in texts:
        with contextlib.suppress(DefinitionError, EditError):
            source = Document(text, _YAML)
            if at and same(value_at(source.data, at), value):
                return _with_comments(source, at, value)
    return Piece(value)


def _with_comments(source: Document, at: Address, value: Any) -> Piece:
    piece = source.copy(at)
    if not (piece.above or piece.has_comments):
        return Piece(value)
    if same(piece.data, value) and not source.has_anchors(at):
        return piece
    # Anchors and aliases mean something only in their own file, so it is written anew, under its comments.
    written = Document("", _YAML)
    written.insert(("part",), Piece(value))
    return replace(written.copy(("part",)), above=(*piece.above, *source.comments_inside(at)))
