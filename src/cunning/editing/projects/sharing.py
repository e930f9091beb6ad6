"""Tells what comes from a shared file, and moves definitions there."""

import difflib
from pathlib import Path
from typing import Any

from ...formats.documents import _SHARED_BY_INCLUDES
from ..data import MISSING, Address, EditError, value_at
from ..edits import draft_of, finished
from ..items import free_name
from .creating import named_from
from .project import Project


def source_of(project: Project, path: Path, at: Address) -> Path | None:
    """Return the shared file that a definition or a declaration comes from, unchanged."""
    if len(at) != 2 or at[0] not in _SHARED_BY_INCLUDES or value_at(project.own(path), at) is not MISSING:
        return None
    # Other values are what a variant is for.
    if at[0] != "define" and project.head(path).base:
        return None
    origin = project.origin(path, at)
    return origin if any(origin in project.head(each).includes for each in project.reads(path)) else None


def including(project: Project, path: Path, other: Path) -> dict[str, Any]:
    """Return the edit that makes one file include another."""
    if project.own(path).get("include") is None:
        return {"do": "set", "at": ["include"], "value": named_from(path, other)}
    return {"do": "add", "to": ["include"], "value": named_from(path, other)}


def shared_with(project: Project, path: Path, at: Address, other: Path) -> Project:
    """Move a definition or a declaration to another file, with its comments."""
    if len(at) != 2 or at[0] not in _SHARED_BY_INCLUDES:
        raise EditError("Only a definition, an input or a blackboard entry can be shared.")
    draft, shared = (draft_of(project.file(each), project.text(each)) for each in (path, other))
    draft.require_own(at)
    if free_name(shared, at[:1], str(at[1])) != at[1]:
        raise EditError(f'{project.name(other)} has a "{at[1]}" already; rename one of them first.')
    shared.insert(at, draft.copy(at))
    draft.document.remove(at)
    rest = draft.document.copy(at[:1])
    if not (rest.data or rest.above or rest.has_comments):
        draft.document.remove(at[:1])
    return project.with_texts({path: finished(draft), other: finished(shared)})


def without_new_gaps(old: str, new: str) -> str:
    """A section that came and went leaves the blank lines that were put around it."""
    lines = new.splitlines(keepends=True)
    changes = difflib.SequenceMatcher(
        None, old.splitlines(keepends=True), lines, autojunk=False
    ).get_opcodes()
    kept = (
        lines[i]
        for tag, _, _, start, end in changes
        for i in range(start, end)
        if tag != "insert" or lines[i].strip()
    )
    return "".join(kept)
