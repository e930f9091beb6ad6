"""A match function as the text of its module, so that a worker runs the very code that the batch names."""

import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ..expressions import did_you_mean
from .errors import BatchError
from .match import DECLARED

_loaded: dict[str, ModuleType] = {}


@dataclass(frozen=True)
class MatchCode:
    module: str
    package: str
    name: str
    file: str
    source: bytes
    folders: tuple[str, ...]
    """Where the game's other modules are, for a worker that shares this file system."""

    @classmethod
    def of(cls, module: ModuleType, name: str) -> "MatchCode":
        """With no name, take the module's only function that has assets, or else its only function."""
        if not getattr(module, "__file__", None):
            raise BatchError(f"{module.__name__} is not a Python file; name the one that has the match")
        file = Path(inspect.getfile(module)).absolute()
        name = _chosen(module, file.name, name)
        # A loose file called `duel.v2.py` has a dot in its name, and yet no package.
        package = module.__package__ if module.__package__ and module.__package__ in sys.modules else ""
        top = file.parents[package.count(".") + 1 if package else 0]
        # A worker must not run a script's main part.
        known_as = "_match_script" if module.__name__ == "__main__" else module.__name__
        code = cls(known_as, package, name, str(file), file.read_bytes(), (str(top), str(Path.cwd())))
        _loaded[code.module] = module
        return code

    def function(self) -> Callable[..., Any]:
        if self.module not in _loaded:
            _loaded[self.module] = self._run_module()
        return getattr(_loaded[self.module], self.name)  # type: ignore[no-any-return]

    def _run_module(self) -> ModuleType:
        sys.path[:0] = [folder for folder in dict.fromkeys(self.folders) if folder not in sys.path]
        if self.package:
            importlib.import_module(self.package)
        # Its package may have imported it just now, and a second copy would have classes of its own.
        imported = sys.modules.get(self.module)
        if imported is not None and Path(inspect.getfile(imported)).read_bytes() == self.source:
            return imported
        module = sys.modules[self.module] = ModuleType(self.module)
        module.__file__, module.__package__ = self.file, self.package
        if self.package == self.module:
            module.__path__ = [str(Path(self.file).parent)]
        exec(compile(self.source, self.file, "exec", dont_inherit=True), vars(module))
        return module


def _chosen(module: ModuleType, file: str, name: str) -> str:
    functions = {key: value for key, value in vars(module).items() if inspect.isfunction(value)}
    own = [key for key, value in functions.items() if value.__module__ == module.__name__ and key[0] != "_"]
    likely = [key for key, value in functions.items() if hasattr(value, DECLARED)] or own
    if name in functions:
        return name
    if name:
        hint = did_you_mean(name, own, f"it has {', '.join(own) or 'none'}")
        raise BatchError(f'{file} has no function "{name}"{hint}')
    if not likely:
        raise BatchError(f"{file} has no match function; write one, as in def duel(match):")
    if likely[1:]:
        raise BatchError(f"{file} has {', '.join(likely)}; say which to play, as in {file}:{likely[0]}")
    return likely[0]
