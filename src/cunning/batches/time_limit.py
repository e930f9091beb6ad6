"""Ends a match that would never end, with a traceback that shows where it was."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an `Exception`, so that neither a brain nor the game takes it for an action's error."""

    def __str__(self) -> str:
        return "the match was still running at its --timeout"


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """A signal would not do: Windows has no alarm, and a game may use it."""
    if seconds is None:
        yield
        return
    arguments = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(OutOfTime)
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()  # If it is going off just now, the exception comes out here and not in the next match.
