"""Edits a project. What refers to a renamed or moved part follows it, in every file or in none."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from ...formats.documents import _SHARED_BY_INCLUDES
from ..data import MISSING, Address, EditError, same, value_at
from ..draft import Draft
from ..edits import draft_of, finished, refusing_faults
from ..items import HOLDS_ONE_NODE
from ..pieces import Piece
from .overrides import Refactoring, blaming, change_to, follow, make
from .project import Project
from .rebasing import rebased
from .sharing import including, shared_with, source_of, without_new_gaps
from .stories import follow_in_scenario

Edit: TypeAlias = Mapping[str, Any]
Sharing: TypeAlias = Literal["everyone", "alone"]

_ONLY_WHERE_DEFINED = ("rename", "fold", "nest", "unnest")
"""No override can say these."""
_VARIABLES = (("inputs",), ("blackboard",))


class ProjectEdit(NamedTuple):
    texts: dict[Path, str]
    """Those that changed."""
    selected: Address | None
    notes: list[str]


class SharingError(Exception):
    """An edit would change a shared definition, and it was not said for whom."""

    def __init__(self, name: str, file: Path, asset: Path, others: list[Path]) -> None:
        self.name, self.file, self.asset, self.others = name, file, asset, others


def edit_project(
    project: Project, path: Path, edits: Sequence[Edit], sharing: Sharing | None = None
) -> ProjectEdit:
    """Make all of the edits of one file, or raise an `EditError` or a `SharingError`."""
    work = _Work(project, sharing)
    with refusing_faults():
        selected = [work.apply(path, edit) for edit in edits]
        for draft in work.drafts:
            finished(draft)
    texts = {each: text for each, text in work.project.unsaved.items() if text != project.text(each)}
    return ProjectEdit(texts, selected[-1] if edits else None, list(dict.fromkeys(work.notes)))


class _Work:
    def __init__(self, project: Project, sharing: Sharing | None) -> None:
        self.project = project
        self.notes: list[str] = []
        self.drafts: list[Draft] = []
        self._sharing = sharing
        self._latest: tuple[Path, Project] | None = None
        """The file of the last draft, and the project that it left."""
        self._shared_with: list[Path] = []
        """The other assets that use a definition which this edit changed for everyone."""

    def apply(self, path: Path, edit: Edit) -> Address | None:
        before, self._shared_with = self.project, []
        if isinstance(edit, Mapping) and edit.get("do") in ("include", "share"):
            return self._join(path, edit)
        if isinstance(edit, Mapping) and isinstance(edit.get("texts"), list) and "file" in edit:
            # What was copied may be written in a file that its own one includes or extends.
            others = map(before.any_text, before.reads(edit["file"])[-2::-1])
            edit = {**edit, "texts": [*edit["texts"], *others]}
        leader = self._file_to_edit(path, edit)
        selected, led = self._lead(leader, edit)
        if led is not None:
            self._spread(before, {leader: led})
        elif _may_reshape(edit):
            self._rebase(before, leader, deletes=edit["do"] in ("delete", "remove"))
        return selected

    def _rebase(self, before: Project, leader: Path, *, deletes: bool) -> None:
        """Bring along the variants of a file in which a part was deleted or given another shape."""
        for path in before.users(leader):
            if (base := before.head(path).base) is None or not before.exists(base):
                continue
            with blaming(before.name(path)):
                if changed := rebased(before, self.project, path, deletes=deletes):
                    draft, notes = changed
                    self.project.text(path)  # It refuses a file that cannot be edited.
                    self.project = self.project.with_texts({path: draft.document.text})
                    self.drafts.append(draft)
                    self.notes += notes
                    self._latest = None
            if deletes or changed:
                self._check_loading(before, base, [path])
        for path in before.unreadable(leader):
            self.notes.append(f"{before.name(path)} cannot be read, so it did not follow this.")

    def _join(self, path: Path, edit: Edit) -> Address | None:
        """Include a shared file. For "share", a definition or a declaration moves there first."""
        before, other = self.project, edit.get("file")
        if not isinstance(other, Path) or not before.exists(other) or path in before.reads(other):
            raise EditError('This edit needs "file", which does not lead back to this one.')
        at = next(iter(_addresses(edit)), ()) if edit["do"] == "share" else None
        if at is not None:
            self.project = shared_with(before, path, at, other)
        if other not in before.reads(path):
            self._lead(path, including(before, path, other))
            if not other.is_relative_to(path.parent):
                name = before.name(other)
                self.notes.append(
                    f"{name} is outside this asset's folder, so the game must load it with root=."
                )
        self._check_loading(before, path, before.users(path, other))
        return at

    def _file_to_edit(self, path: Path, edit: Edit) -> Path:
        """What comes from another file is changed there, unless it is for this asset alone."""
        addresses = _addresses(edit)
        if not addresses or not self.project.head(path).names:
            return path
        if edit.get("do") == "rename" and addresses[0][:-1] in _VARIABLES:
            declaring = (
                each for each in self.project.reads(path) if _declares(self.project, each, addresses[0])
            )
            return next(declaring, path)
        if edit.get("do") in _ONLY_WHERE_DEFINED:
            origins = {self.project.origin(path, at) for at in addresses}
            is_inside_a_definition = all(at[:1] == ("define",) and at[2:] for at in addresses)
            if len(origins) == 1 and not (
                is_inside_a_definition and source_of(self.project, path, addresses[0][:2])
            ):
                return origins.pop()
        sources = {source_of(self.project, path, at[:2]) for at in addresses}
        if len(sources) == 1 and (source := sources.pop()):
            if len(addresses[0]) == 2 and edit.get("do") in ("delete", "remove", "duplicate", "move"):
                return path
            return source if self._is_for_everyone(path, addresses[0][:2], source, is_asked=True) else path
        return path

    def _is_for_everyone(self, path: Path, at: Address, source: Path, *, is_asked: bool) -> bool:
        """Unless `is_asked`, only a name in the definition changes, which is asked only if it matters."""
        if self._sharing == "alone":
            return False
        project = self.project
        family = [path, *project.users(path)]
        others = [
            each
            for each in project.assets_using(source)
            if each not in family
            and (
                project.uses(each, source, str(at[1]))
                if at[0] == "define"
                else project.origin(each, at) == source
            )
        ]
        if self._sharing is None and (others or is_asked):
            raise SharingError(str(at[1]), source, path, others)
        self._shared_with += [] if is_asked else others
        return True

    def _lead(self, path: Path, edit: Edit) -> tuple[Address | None, Refactoring | None]:
        is_current = self._latest == (path, self.project)
        draft = self.drafts[-1] if is_current else draft_of(self.project.file(path), self.project.text(path))
        own = draft.document.data
        for at in dict.fromkeys(at[:2] for at in _addresses(edit) if at[2:] and self._sharing == "alone"):
            if source_of(self.project, path, at) and not self.project.head(path).base:
                draft.insert(at, Piece(draft.get(at)))
        selected, led = make(draft, edit)
        self._keep(path, draft, own)
        return selected, led

    def _keep(self, path: Path, draft: Draft, own: Any) -> None:
        """`own` is the draft's data from before. A shared definition that it has copied since may go back."""
        shared: list[Draft] = []
        for at in _new_names(own, draft.document.data) if self.project.head(path).names else ():
            source = source_of(self.project, path, at)
            if source is None or draft.get(at) is MISSING:
                continue
            draft.notes[:] = [note for note in draft.notes if not note.startswith(f'"{at[1]}" comes from')]
            if not self._is_for_everyone(path, at, source, is_asked=False):
                self.notes.append(f'{self.project.name(path)} now has its own "{at[1]}".')
                continue
            shared.append(draft_of(self.project.file(source), self.project.text(source)))
            change_to(shared[-1], at, draft.get(at))
            self.project = self.project.with_texts({source: shared[-1].document.text})
            is_only_one = at[0] not in own and len(draft.document.data[at[0]]) == 1
            draft.document.remove(at[:1] if is_only_one else at)
        text = (
            without_new_gaps(self.project.text(path), draft.document.text) if shared else draft.document.text
        )
        self.project = self.project.with_texts({path: text})
        self.drafts += [each for each in (*shared, draft) if each not in self.drafts]
        self._latest = None if shared else (path, self.project)
        self.notes += draft.notes

    def _spread(self, before: Project, leaders: dict[Path, Refactoring]) -> None:
        """Bring along every file that reads a leader, and then the scenarios about all of them."""
        first, led = next(iter(leaders.items()))
        done = dict(leaders)
        while True:
            for path, edit in self._further_leaders(before, first, led, done):
                with blaming(before.name(path)):
                    if further := self._lead(path, edit)[1]:
                        leaders[path] = done[path] = further
                        break
            else:
                if (follower := next((p for p in before.users(*leaders) if p not in done), None)) is None:
                    break
                with blaming(before.name(follower)):
                    done[follower] = self._follow(before, follower, leaders)
        for path in before.unreadable(*done):
            raise EditError(f"{before.name(path)} cannot be read, so it could not follow this; fix it first.")
        self._check_loading(before, first, [*done, *self._shared_with])
        for path in before.scenarios(*done):
            with blaming(before.name(path)):
                text, notes = follow_in_scenario(before, self.project, path, done)
            self.project = self.project.with_texts({path: text})
            self.notes += notes
        if before.is_a_guess and not before.scenarios(*done):
            self.notes.append("Files outside this one's folder do not follow.")
        if not before.search.is_whole:
            self.notes.append("This folder is too large to search whole, so files deep in it did not follow.")

    def _further_leaders(
        self, before: Project, first: Path, led: Refactoring, done: Mapping[Path, Refactoring]
    ) -> Iterator[tuple[Path, Edit]]:
        """Yield the same rename for other files that define the name, if it must stay one name in all."""
        if led.edit["do"] != "rename":
            return
        at = tuple(led.edit["at"])
        if at[:-1] in _VARIABLES:
            for path in {each: None for user in (*done, *before.users(*done)) for each in before.reads(user)}:
                if path not in done and [
                    each for each in before.reads(path) if _declares(before, each, at)
                ] == [path]:
                    yield path, led.edit
        kind = before.outline(first).parts[at].kind if self._shared_with else None
        for user in self._shared_with:
            parts = before.outline(user).parts
            alike = [each for each in parts if each[-1] == at[-1] and parts[each].kind == kind]
            for address in [at] if at in alike else alike if len(alike) == 1 else ():
                if user not in done and (origin := before.origin(user, address)) not in done:
                    yield origin, {**led.edit, "at": list(address)}

    def _follow(self, before: Project, path: Path, leaders: Mapping[Path, Refactoring]) -> Refactoring:
        whole, reads = before.whole(path), before.reads(path)
        leader = next(each for each in leaders if each in reads)
        led = leaders[leader]
        at = _addresses(led.edit)[0]
        # A file takes neither the root of what it includes, nor a definition that it has a copy of.
        top = at[:2] if at[0] == "define" else at[:1]
        is_declared_name = len(at) == 2 and at[0] in _SHARED_BY_INCLUDES
        if not whole and (faults := before.faults(path)):
            raise EditError(f"Fix it first: {faults[0].message}.")
        if not (is_declared_name or before.origin(path, top) == before.origin(leader, top)):
            return Refactoring(led.edit, whole, [])
        try:
            text = self.project.text(path)
        except EditError:
            if same(whole, self.project.whole(path)):
                return Refactoring(led.edit, whole, [])
            raise
        draft, own, followed = follow(self.project.file(path), text, whole, led)
        draft.notes.clear()
        self._keep(path, draft, own)
        return followed

    def _check_loading(self, before: Project, first: Path, paths: list[Path]) -> None:
        """An edit may leave its own file faulty for a while, but not break another behind the user's back."""
        if before.has_root(first) and self.project.faults(first):
            return
        for path in filter(before.has_root, dict.fromkeys(paths)):
            if (faults := self.project.faults(path)) and not before.faults(path):
                sentence = f"{before.name(path)} would no longer load, so nothing was changed"
                raise EditError(f"{sentence}: {faults[0].message}.")


def _addresses(edit: Edit) -> list[Address]:
    """A malformed edit has none here, and is refused when it is applied."""
    given = (
        [edit.get(key) for key in ("at", "also", "from", "to", "into")] if isinstance(edit, Mapping) else []
    )
    lists = [each for each in given if isinstance(each, list) and each]
    found = [at for each in lists for at in (each if isinstance(each[0], list) else [each])]
    is_sound = all(isinstance(at, list) and at and all(type(s) in (str, int) for s in at) for at in found)
    return list(map(tuple, found)) if is_sound else []


def _may_reshape(edit: Edit) -> bool:
    """Most keystrokes only set a value, and need no look at the other files."""
    at = edit["at"] if edit["do"] == "set" else None
    return not at or at[-1] in HOLDS_ONE_NODE or at[:-1] == ["define"]


def _declares(project: Project, path: Path, at: Address) -> bool:
    return value_at(project.own(path), at) is not MISSING


def _new_names(before: Any, after: Any) -> list[Address]:
    sections = (word for word in _SHARED_BY_INCLUDES if isinstance(after.get(word), dict))
    return [
        (word, name) for word in sections for name in after[word] if value_at(before, (word, name)) is MISSING
    ]
