"""Tells the journal of each use of a file. Audit events give most, and wrappers the rest."""

import functools
import inspect
import os
import re
import sqlite3
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from ..native_modules import on_native_import
from .journal import Journal

_LOADS_OR_SAVES = re.compile(r"(im)?(load(?!s$)|read|parse|open|save|write)", re.IGNORECASE)
_SQL_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)


def install_hooks(journal: Journal) -> None:
    """They stay for the life of the process."""
    hooks = _Hooks(journal)
    handlers: dict[str, Callable[..., None]] = {
        "open": hooks.on_open,
        "os.listdir": hooks.on_list,
        "os.scandir": hooks.on_list,
        "os.rename": hooks.on_rename,
        "os.remove": hooks.on_remove,
        "os.system": hooks.on_process,
        "subprocess.Popen": lambda _, command, folder, __: hooks.on_process(command, folder),
        "shutil.copyfile": lambda source, _: journal.note("read", source),
        "tempfile.mkdtemp": lambda path: journal.note("temporary", path),
        "ctypes.dlopen": lambda path: journal.note("read", path),
    }

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            handlers[event](*arguments)

    sys.addaudithook(audit)
    on_native_import(hooks.on_native_import)
    sqlite3.connect = sqlite3.dbapi2.connect = _Wrapper(sqlite3.connect, hooks.connect)
    for owner, name in ((os.path, "exists"), (os.path, "isfile"), (Path, "exists"), (Path, "is_file")):
        setattr(owner, name, hooks.noting_absence(getattr(owner, name)))


class _Wrapper:
    """Like the native function that it stands for, it is pickled by name and does not become a method."""

    __name__: str

    def __init__(self, function: Callable[..., Any], call: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._call = functools.partial(call, function)

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self._call(*arguments, **options)

    def __reduce__(self) -> str:
        return self.__name__


class _Hooks:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._note = journal, journal.note

    def on_open(self, path: Any, _mode: object, flags: int) -> None:
        if flags & os.O_WRONLY and flags & os.O_APPEND:
            self._note("append", path)
        elif flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self._note("write", path)
        else:
            self._note("read", path)
            if flags & os.O_RDWR:
                self._note("update", path)

    def on_list(self, path: Any) -> None:
        # The import system lists every folder on its path. Above this frame is `audit`, then the caller.
        if "importlib" not in sys._getframe(2).f_globals.get("__name__", ""):
            self._note("list", "." if path is None else path)

    def on_rename(self, old: Any, new: Any, *_: object) -> None:
        self._note("write", old)
        self._note("write", new)

    def on_remove(self, path: Any, folder_descriptor: int) -> None:
        if folder_descriptor < 0:
            self._note("write", path)

    def on_process(self, command: Any, folder: Any = None) -> None:
        """What another program opens cannot be seen, but a file on its command line is likely one."""
        self._note("process", ".")
        for part in map(os.fsdecode, [command] if isinstance(command, str | bytes) else command):
            words = {part, *re.findall(r"""[^\s"'=<>|;]+""", part), *re.split("[\"']", part)}
            for word in words - {"", sys.executable}:
                if _status(path := Path(os.fsdecode(folder or ""), word)):
                    self._note("argument", path)

    def on_native_import(self, module: ModuleType) -> None:
        """Native code opens files unseen, so watch the arguments of such as `pygame.image.load`."""
        if module.__name__ not in sys.stdlib_module_names:
            self._note("read", getattr(module, "__file__", None))
            for name, function in list(vars(module).items()):
                if _LOADS_OR_SAVES.match(name) and inspect.isroutine(function):
                    setattr(module, name, _Wrapper(function, self._call_native))

    def _call_native(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        paths = [each for each in (*arguments, *options.values()) if isinstance(each, str | os.PathLike)]
        before = list(map(_status, paths))
        try:
            return function(*arguments, **options)
        finally:
            for path, status in zip(paths, before, strict=True):
                if now := _status(path):
                    self._note("read" if now == status else "write", path)

    def noting_absence(self, exists: Callable[..., bool]) -> Callable[..., bool]:
        @functools.wraps(exists)
        def noting(path: Any, **options: Any) -> bool:
            if not (is_there := exists(path, **options)):
                self._note("read", path)
            return is_there

        return noting

    def connect(self, connect: Callable[..., Any], /, database: Any, *arguments: Any, **options: Any) -> Any:
        """SQLite opens a database for writing even to read it, so only its statements tell which is meant."""
        connection, name = connect(database, *arguments, **options), os.fsdecode(database)
        if name.startswith("file:"):
            from urllib.parse import urlsplit
            from urllib.request import url2pathname

            name = url2pathname(urlsplit(name).path)
        if not (name and _status(name)):
            return connection
        self._journal.note_database(name)
        path = Path(name).absolute()

        def authorize(action: int, _table: object, _column: object, schema: object, _trigger: object) -> int:
            if action in _SQL_WRITES and schema == "main":
                self._note("update", path)
            return sqlite3.SQLITE_OK

        connection.set_authorizer(authorize)
        return connection


def _status(path: Any) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = Path(path).stat()
        return status.st_mtime_ns, status.st_size
    return None
