"""Reloads archetypes when their files are edited."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..model import DefinitionError
from ..runtime import Archetype, Brain, Director
from ..runtime.tooling import add_hook, archetypes_of, logger, raise_together, remove_hook
from .documents import stamp_of

_Stamp = tuple[object, ...]


def _stamp(files: tuple[Path, ...]) -> _Stamp:
    return tuple(map(stamp_of, files))


def _folders_around(files: list[Path]) -> list[Path]:
    return [
        folder
        for file in files
        for folder in (file.parent, *sorted(file.parent.glob("*/")))
        if folder.is_dir()
    ]


@dataclass
class _Watched:
    archetype: Archetype
    files: tuple[Path, ...]
    tried: _Stamp
    """The files' stamps at the last attempt to load them."""
    seen: _Stamp
    fault: str = ""


class Watcher:
    """What `watch` returns."""

    def __init__(
        self,
        targets: tuple[Brain | Director | Archetype, ...],
        on_reload: Callable[[Archetype], object] | None,
        on_error: Callable[[Exception], object] | None,
        interval: float,
    ) -> None:
        self._hosts = [target for target in targets if isinstance(target, Brain | Director)]
        self._on_reload = on_reload
        self._on_error = on_error
        self._interval = interval
        self._next_scan = 0.0
        self._is_scanning = False
        self._watched: dict[Archetype, _Watched] = {}
        for target in targets:
            if isinstance(target, Archetype | Brain):
                archetype = target.archetype if isinstance(target, Brain) else target
                if archetype._blueprint.origin is None:
                    raise ValueError(
                        f"{archetype.name} was not loaded from a file, so there is nothing to watch"
                    )
                self._add(archetype)
            elif not isinstance(target, Director):
                raise TypeError(f"watch takes brains, directors and archetypes, not {target!r}")
        self._add_those_in_use()
        for host in self._hosts:
            add_hook(host, self._poll)

    def check(self) -> None:
        """Reload now whatever has been edited. The ticks of what is watched do this by themselves."""
        self._scan(waits_for_quiet=False)

    def close(self) -> None:
        """Stop watching."""
        for host in self._hosts:
            remove_hook(host, self._poll)
        self._hosts, self._watched = [], {}

    def _poll(self) -> None:
        if time.monotonic() >= self._next_scan:
            self._next_scan = time.monotonic() + self._interval
            self._scan(waits_for_quiet=True)

    def _scan(self, *, waits_for_quiet: bool) -> None:
        if self._is_scanning:
            return
        self._is_scanning = True
        try:
            self._add_those_in_use()
            for watched in list(self._watched.values()):
                # An editor writes a file in several steps, so it is read once two scans find it unchanged.
                before, watched.seen = watched.seen, _stamp(watched.files)
                if watched.seen != watched.tried and (watched.seen == before or not waits_for_quiet):
                    watched.tried = watched.seen
                    self._reload(watched)
        finally:
            self._is_scanning = False

    def _add_those_in_use(self) -> None:
        for host in self._hosts:
            for archetype in archetypes_of(host):
                self._add(archetype)

    def _add(self, archetype: Archetype) -> None:
        origin = archetype._blueprint.origin
        if origin is not None and archetype not in self._watched:
            self._watched[archetype] = _Watched(archetype, origin.files, origin.stamp, origin.stamp)

    def _reload(self, watched: _Watched) -> None:
        old = watched.archetype
        assert old._blueprint.origin is not None
        try:
            new = old._blueprint.origin.load_again()
        except (DefinitionError, OSError) as error:
            # The fault may be in a file that this edit was the first to include, or that is yet to be made.
            faulty = [Path(fault.file) for fault in getattr(error, "faults", ())]
            watched.files = tuple(dict.fromkeys([*watched.files, *faulty, *_folders_around(faulty)]))
            watched.tried = watched.seen = (*watched.tried, *_stamp(watched.files[len(watched.tried) :]))
            is_new, watched.fault = str(error) != watched.fault, str(error)
            if not is_new:
                return
            if self._on_error is None:
                logger.warning("%s runs on as it was, because its edit is broken:\n%s", old.name, error)
            else:
                self._on_error(error)
            return
        del self._watched[old]
        self._add(new)
        errors = []
        for host in self._hosts:
            try:
                if isinstance(host, Director):
                    host.reload(new, replacing=old)
                elif host.archetype is old:
                    host.reload(new)
            except Exception as error:
                errors.append(error)
        logger.info("reloaded %s", new.name)
        if self._on_reload is not None:
            self._on_reload(new)
        raise_together(errors, "a reload")


def watch(
    *targets: Brain | Director | Archetype,
    on_reload: Callable[[Archetype], object] | None = None,
    on_error: Callable[[Exception], object] | None = None,
    interval: float = 0.2,
) -> Watcher:
    """Reload brains, or all those of a director, between ticks whenever their assets are edited.

    A broken edit goes to `on_error`, or else to the log, and the old edition runs on. Archetypes among the
    targets are watched even before any brain uses them. Files are checked every `interval` seconds.
    """
    return Watcher(targets, on_reload, on_error, interval)
