"""Keeps unsaved texts beside their files, so that they outlast the server and the page.

Each page has a file of its own in `.cunning-unsaved`, in every folder where it has changes. So they are found
again whichever folder around them is opened next.
"""

import contextlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ...formats.atomic import write_together
from ..asset_file import real_path
from ..data import EditError
from ..storing import Stored, caution
from .listing import UNSAVED
from .project import Project

UNSAVED_FORMAT = 1
_PAGE = re.compile(r"[0-9a-zA-Z-]{1,64}")


class Unsaved(NamedTuple):
    text: str
    base: Stored
    """The file as it was when the changes began."""


class Leftover(NamedTuple):
    """What one page left unsaved."""

    page: str
    time: float
    texts: dict[Path, Unsaved]


def keep(project: Project, page: str, texts: Mapping[Path, Unsaved], were_kept: Iterable[Path]) -> None:
    """Store a page's unsaved texts in place of those that it had for the files `were_kept`."""
    if not _PAGE.fullmatch(page):
        raise EditError("A page's name is made of letters, digits and dashes.")
    # The library's own folder is no place for a user's files.
    folders = {path.parent for path in (*texts, *were_kept) if not caution(project.file(path))}
    files: dict[Path, bytes | None] = {}
    try:
        for folder in folders:
            store = folder / UNSAVED
            if real_path(store / f"{page}.json") != store / f"{page}.json":
                raise EditError(f"Unsaved changes are not kept, because {UNSAVED} is a link. Save often.")
            own = {
                path.name: {"text": text, "base": base.text, "revision": base.revision}
                for path, (text, base) in texts.items()
                if path.parent == folder
            }
            if own and not store.is_dir():
                store.mkdir(parents=True)
                (store / ".gitignore").write_bytes(b"*\n")
            data = json.dumps({"cunning_unsaved": UNSAVED_FORMAT, "files": own}, indent=1).encode()
            files[store / f"{page}.json"] = data if own else None
        write_together(files)
    except OSError as error:
        raise EditError(
            f"Unsaved changes cannot be kept in {UNSAVED}: {error.strerror}. Save often."
        ) from None
    for store in (file.parent for file in files):
        with contextlib.suppress(OSError):
            if [each.name for each in store.iterdir()] == [".gitignore"]:
                (store / ".gitignore").unlink()
                store.rmdir()


def leftovers(project: Project) -> tuple[list[Leftover], list[str]]:
    """Return what pages left unsaved, the latest first, and a sentence for each file that cannot be read."""
    found: dict[str, Leftover] = {}
    problems = []
    for file in (file for folder in project.search.unsaved for file in folder.glob("*.json")):
        if real_path(file) != file or not file.is_file() or not _PAGE.fullmatch(file.stem):
            continue
        try:
            texts, time = _read(file), file.stat().st_mtime
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            problems.append(f"The unsaved changes in {project.name(file)} cannot be read: {error}.")
            continue
        others = found.get(file.stem, Leftover(file.stem, time, {}))
        held = {path: each for path, each in texts.items() if project.holds(path)}
        found[file.stem] = Leftover(file.stem, max(time, others.time), others.texts | held)
    # A server that stopped during a save leaves texts that are on disk already.
    unsaved = [
        each
        for each in found.values()
        if any(project.any_text(p) != text for p, (text, _) in each.texts.items())
    ]
    return sorted(unsaved, key=lambda each: -each.time), problems


def _read(file: Path) -> dict[Path, Unsaved]:
    data = json.loads(file.read_bytes())
    if data["cunning_unsaved"] != UNSAVED_FORMAT:
        raise ValueError(f"they have format {data['cunning_unsaved']}, so upgrade cunning")
    entries = [(name, each["text"], each["base"], each["revision"]) for name, each in data["files"].items()]
    if not all(isinstance(text, str) and isinstance(base, str) for _, text, base, _ in entries):
        raise TypeError("a text is missing")
    folder = file.parent.parent
    return {
        real_path(folder / name): Unsaved(text, Stored(base, revision))
        for name, text, base, revision in entries
    }
