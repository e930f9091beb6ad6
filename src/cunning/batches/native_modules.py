"""A callback for when a native module has been imported, for which Python has no hook."""

from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader
from types import ModuleType

_callbacks: list[Callable[[ModuleType], None]] = []
_exec_module = ExtensionFileLoader.exec_module


def on_native_import(callback: Callable[[ModuleType], None]) -> Callable[[], None]:
    """Return the function that removes the callback."""
    ExtensionFileLoader.exec_module = _exec_and_call_back  # type: ignore[method-assign]
    _callbacks.append(callback)
    return lambda: _callbacks.remove(callback)


def _exec_and_call_back(self: ExtensionFileLoader, module: ModuleType) -> None:
    _exec_module(self, module)
    for callback in _callbacks:
        callback(module)
