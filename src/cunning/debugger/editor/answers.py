"""Answers the editor's page. The page holds the unsaved texts, so nothing is kept here between requests."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, get_args

from ...editing import AssetFile, EditError, storing
from ...editing.asset_file import real_path
from ...editing.projects import Project, Sharing, SharingError, edit_project, unsaved
from ...editing.projects.creating import new_file
from ...editing.references import WORDS
from ...expressions import BUILT_IN_FUNCTIONS
from ...formats.documents import file_name
from ...formats.schema import asset_schema
from ...runtime import Archetype
from ...scenarios import Story
from ..source import RefusalError, Source
from . import api
from .checking import check_with_users
from .ids import id_of, path_of
from .stories import story_report, with_story
from .tuning.requests import Body, field
from .view import View

Files: TypeAlias = Iterable[tuple[AssetFile, str | None]]
"""What the project is made around, each with the name of the running archetype whose own file it is."""


@dataclass(frozen=True)
class Editor:
    """Each of `REQUESTS` is a method here, which is given the JSON posted to `/api/editor/` and its name.

    A request names its `file` and gives its `text`. `unsaved` has the texts of other files, by their ids.
    """

    REQUESTS = (
        *("session", "read", "view", "edit", "create", "save"),
        *("check", "stories", "schema", "keep_unsaved", "leftovers"),
    )

    files: Callable[[], Files]
    source: Source | None = None
    """It has the recording, if one is open."""
    reload: Callable[[], object] | None = None
    """Reloads a running game after a save."""

    def session(self, body: Body) -> api.EditorSession:
        project = self._project(body)
        given = [(real_path(file.path), archetype) for file, archetype in self.files()]
        files: list[api.AssetFile] = []
        for path in sorted(project.paths(), key=lambda path: project.name(path).casefold()):
            head, revision = project.head(path), None
            base = head.base or next(iter(head.cast.values()), None)
            with contextlib.suppress(EditError):
                revision = project.stored(path).revision
            files.append(
                {
                    "id": id_of(project, path),
                    "name": project.name(path),
                    "kind": project.kind(path),
                    "base": id_of(project, base) if base and project.exists(base) else None,
                    "reads": [id_of(project, each) for each in project.reads(path)[:-1]],
                    "revision": revision,
                    "archetypes": [name for each, name in given if each == path and name is not None],
                }
            )
        asked = [path for path, _ in sorted(given, key=lambda pair: (pair[1] is None, pair[0].name))]
        assets = [each["id"] for each in files if each["kind"] == "asset"]
        firsts = [
            *(id_of(project, path) for path in asked if project.holds(path) and path not in project.roots),
            *assets,
        ]
        return {
            "folder": ", ".join(file_name(root.name) for root in project.roots),
            "files": files,
            "first": next(iter(firsts), files[0]["id"] if files else None),
            "is_all_listed": project.search.is_whole,
            "live": self.reload is not None,
            "recording": self.source.title if self.source else None,
        }

    def read(self, body: Body) -> api.Stored:
        project = self._project({})
        return _stored(project.stored(path_of(project, body.get("file"))))

    def view(self, body: Body) -> api.View:
        return _view(*self._open(body))

    def edit(self, body: Body) -> api.Edited | api.Sharing:
        project, path = self._open(body)
        if not isinstance(edits := body.get("edits"), list):
            raise RefusalError('This needs "edits", which is a list.')
        if (sharing := body.get("sharing")) not in (None, *get_args(Sharing)):
            raise RefusalError('"sharing" is "everyone" or "alone".')
        edits = [
            {**each, "file": path_of(project, each["file"])}
            if isinstance(each, dict) and "file" in each
            else each
            for each in edits
        ]
        try:
            texts, selected, notes = edit_project(project, path, edits, sharing)
        except SharingError as question:
            why_not, touched = {}, {}
            for answer in get_args(Sharing):
                try:
                    touched[answer] = list(
                        map(project.name, edit_project(project, path, edits, answer).texts)
                    )
                except EditError as error:
                    why_not[answer] = str(error)
            return {
                "shared": question.name,
                "source": project.name(question.file),
                "asset": project.name(question.asset),
                "others": list(map(project.name, question.others)),
                "why_not": why_not,
                "touched": touched,
            }
        changes = [_change(project, each, text) for each, text in texts.items()]
        return {
            **_view(project.with_texts(texts), path),
            "selected": selected,
            "notes": notes,
            "changes": changes,
        }

    def create(self, body: Body) -> api.Created:
        """Nothing is written until it is saved. A variant goes beside its base, which it may then read."""
        project, kind = self._project(body), field(body, "kind", "asset")
        base = path_of(project, body.get("base")) if kind == "variant" else None
        if not project.roots:
            raise RefusalError("This game has loaded no file, so there is no folder for a new one.")
        folder = base.parent if base else project.roots[0]
        path, text = new_file(project, folder, field(body, "name", ""), kind, base)
        return {"change": _change(project, path, text), "name": project.name(path)}

    def keep_story(self, body: Body, story: Story) -> api.Created:
        project, path = self._open(body)
        path, text = with_story(project, project.tried_as(path), story)
        return {"change": _change(project, path, text), "name": project.name(path)}

    def save(self, body: Body) -> api.Saved:
        project = self._project({})
        changes = [
            storing.Change(project.file(path), text, base.revision)
            for path, text, base in _changes(project, body)
        ]
        revisions = storing.save(changes)
        if revisions is not None and self.reload is not None:
            self.reload()
        return {"revisions": revisions}

    def keep_unsaved(self, body: Body) -> None:
        project = self._project({})
        texts = {
            path: unsaved.Unsaved(text, base)
            for path, text, base in _changes(project, body)
            if text is not None
        }
        were_kept = [path_of(project, id) for id in field(body, "were_kept", list[object]())]
        unsaved.keep(project, field(body, "page", ""), texts, were_kept)

    def leftovers(self, _: Body) -> api.Leftovers:
        project = self._project({})
        found, problems = unsaved.leftovers(project)
        leftovers: list[api.Leftover] = [
            {
                "page": page,
                "time": time,
                "names": list(map(project.name, texts)),
                "changes": [
                    {"file": id_of(project, path), "text": text, "stored": _stored(base)}
                    for path, (text, base) in texts.items()
                ],
            }
            for page, time, texts in found
        ]
        return {"leftovers": leftovers, "problems": problems}

    def check(self, body: Body) -> api.CheckReport:
        return check_with_users(*self._open(body))

    def stories(self, body: Body) -> api.StoryReport:
        """The code of a running game is left to the game."""
        return story_report(*self._open(body), with_code=self.reload is None)

    def schema(self, body: Body) -> api.Vocabulary:
        project = self._project({})
        file = project.file(path_of(project, body.get("file")))
        return {
            "schema": asset_schema(file.actions, file.functions),
            "names": {
                "functions": list(file.functions),
                "built_in_functions": [name for name in BUILT_IN_FUNCTIONS if name not in file.functions],
                "words": list(WORDS),
            },
        }

    def load(self, body: Body) -> Archetype:
        """Return the archetype of a request's text, or raise a `DefinitionError`."""
        project, path = self._open(body)
        return project.load(project.tried_as(path))

    def stamp(self, body: Body) -> str:
        """Return something that changes whenever `load` would give something else."""
        project, path = self._open(body)
        return project.stamp(path)

    def _project(self, body: Body) -> Project:
        project = Project((file for file, _ in self.files()), has_all_code=self.reload is None)
        texts = field(body, "unsaved", dict[str, Any]())
        return project.with_texts({path_of(project, id): _text(text) for id, text in texts.items()})

    def _open(self, body: Body) -> tuple[Project, Path]:
        project = self._project(body)
        path = path_of(project, body.get("file"))
        return project.with_texts({path: _text(body.get("text"))}), path


def _view(project: Project, path: Path) -> api.View:
    return View(project.file(path), project.text(path), project).as_json()


def _stored(stored: storing.Stored) -> api.Stored:
    return {"text": stored.text, "revision": stored.revision}


def _change(project: Project, path: Path, text: str) -> api.Change:
    return {"file": id_of(project, path), "text": text, "stored": _stored(project.stored(path))}


def _changes(project: Project, body: Body) -> list[tuple[Path, str | None, storing.Stored]]:
    """Read `changes`. A text of null removes a file, which is how its making is undone."""
    found = []
    for change in field(body, "changes", list[Any]()):
        stored = change.get("stored") if isinstance(change, Mapping) else None
        if not isinstance(stored, Mapping) or not isinstance(stored.get("revision", 0), str | None):
            raise RefusalError(
                'A change needs "stored", with the "revision" that was read, or null for no file.'
            )
        text = None if change.get("text", "") is None else _text(change.get("text"))
        base = storing.Stored(field(stored, "text", ""), stored["revision"])
        found.append((path_of(project, change.get("file")), text, base))
    return found


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise RefusalError('This needs "text".')
    return text
