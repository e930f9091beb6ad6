"""Answers the editor's page. The page holds the text, so nothing is kept here between requests."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from ...editing import AssetFile, apply_edits, storing
from ...editing.references import WORDS
from ...expressions import BUILT_IN_FUNCTIONS
from ...formats.documents import file_name
from ...formats.schema import asset_schema
from ...model import DefinitionError
from ...runtime import Archetype
from ..source import RefusalError, Source
from . import api
from .tuning.requests import Body
from .view import View

Files: TypeAlias = Iterable[tuple[AssetFile, str | None]]
"""Each with the name of the running archetype whose own file it is."""


@dataclass(frozen=True)
class Editor:
    """Each of `REQUESTS` is a method here, which is given the JSON posted to `/api/editor/` and its name."""

    REQUESTS = ("session", "read", "view", "edit", "save", "check", "schema")

    files: Callable[[], Files]
    source: Source | None = None
    """It has the recording, if one is open."""
    reload: Callable[[], object] | None = None
    """Reloads a running game after a save."""

    def session(self, _: Body) -> api.EditorSession:
        files = [
            api.AssetFile(id=id, name=file_name(file.path.name), archetypes=names)
            for id, (file, names) in self._by_id().items()
        ]
        recording = self.source.title if self.source else None
        return {"files": files, "live": self.reload is not None, "recording": recording}

    def read(self, body: Body) -> api.Stored:
        stored = storing.read(self._file(body))
        return {"text": stored.text, "revision": stored.revision}

    def view(self, body: Body) -> api.View:
        return View(self._file(body), _text(body)).as_json()

    def edit(self, body: Body) -> api.Edited:
        file = self._file(body)
        if not isinstance(body.get("edits"), list):
            raise RefusalError('This needs "edits", which is a list.')
        edited = apply_edits(file, _text(body), body["edits"])
        return {**View(file, edited.text).as_json(), "selected": edited.selected, "notes": edited.notes}

    def save(self, body: Body) -> api.Saved | api.NotSaved:
        file = self._file(body)
        if not isinstance(body.get("revision", 0), str | None):
            raise RefusalError('This needs "revision": that of the text that was read, or null for no file.')
        revision = storing.save(file, _text(body), body["revision"])
        if revision is None:
            return {"saved": False, "disk": self.read(body)}
        if self.reload is not None:
            self.reload()
        return {"saved": True, "revision": revision}

    def check(self, body: Body) -> api.CheckReport:
        try:
            archetype = self.load(body)
            from ...analysis import check

            report = check(archetype)
        except DefinitionError:
            return {"findings": [], "unchecked": []}
        except ModuleNotFoundError as error:
            return {"findings": [], "unchecked": [f"Nothing was checked: {error}."]}
        view = View(self._file(body), _text(body))
        findings: list[api.Finding] = [
            {
                "code": finding.code,
                "message": finding.message,
                "line": view.own_line(finding.file, finding.line),
                "node": finding.node or None,
                "address": view.address_at(finding.file, finding.line, finding.column),
            }
            for finding in report.findings
        ]
        return {"findings": findings, "unchecked": [question.message for question in report.unchecked]}

    def schema(self, body: Body) -> api.Vocabulary:
        file = self._file(body)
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
        return self._file(body).load(_text(body))

    def _file(self, body: Body) -> AssetFile:
        found, id = self._by_id(), body.get("file")
        if not isinstance(id, str) or id not in found:
            raise RefusalError('This needs "file", the id of one of the files that are open in the editor.')
        return found[id][0]

    def _by_id(self) -> dict[str, tuple[AssetFile, list[str]]]:
        """A request names a file by a digest, so that no path ever comes from the page."""
        found: dict[str, tuple[AssetFile, list[str]]] = {}
        for file, archetype in sorted(self.files(), key=lambda pair: (pair[1] is None, pair[0].path.name)):
            id = hashlib.sha256(os.fsencode(os.path.normpath(file.path))).hexdigest()[:12]
            found.setdefault(id, (file, []))[1].extend([] if archetype is None else [archetype])
        return found


def _text(body: Body) -> str:
    if not isinstance(text := body.get("text"), str):
        raise RefusalError('This needs "text".')
    return text
