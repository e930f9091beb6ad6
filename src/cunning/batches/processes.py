"""Plays matches in child processes. A worker, local or Dask's, only passes them on.

`multiprocessing` would not do, since Dask's workers are daemons, to which it forbids children.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import BatchError
from .plan import Job

GREETING = b"cunning is ready\n"
JOURNAL_VARIABLE = "CUNNING_FILE_JOURNAL"
SECONDS_TO_END = 5.0
"""How long a process has to end by itself, or a match after its time limit, before it is killed."""
_LONGEST_IDLE = 60.0
_PROGRAM = (
    "import runpy, sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    f"runpy.run_module('{__package__}.process_main', run_name='__main__', alter_sys=True)"
)


@dataclass(frozen=True)
class Batch:
    """One run of the command. No process serves two, so none holds modules from before an edit."""

    outputs: tuple[str, ...]
    """The files that the command itself writes."""
    hash_seed: str = field(default_factory=lambda: os.environ.get("PYTHONHASHSEED") or "0")
    id: uuid.UUID = field(default_factory=uuid.uuid4)


class ProcessDiedError(Exception):
    pass


class KilledAtTimeLimitError(Exception):
    pass


class _Process:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.idle_since: float | None = None
        self._has_greeted = False
        descriptor, self._journal = tempfile.mkstemp(prefix="cunning-")
        os.close(descriptor)
        flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
        self._popen: Any = subprocess.Popen(
            [sys.executable, *flags, "-P", "-c", _PROGRAM, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {JOURNAL_VARIABLE: self._journal, "PYTHONHASHSEED": batch.hash_seed},
            start_new_session=True,
        )

    def ask(self, job: Job, task: int | list[str]) -> tuple[Any, bool]:
        """Return the answer, and whether the process may be asked again."""
        is_overdue = threading.Event()

        def kill() -> None:
            is_overdue.set()
            kill_group(self._popen.pid)

        timer = threading.Timer((job.timeout or 0) + SECONDS_TO_END, kill)
        timer.daemon = True
        try:
            self._popen.stdin.write(pickle.dumps((job, self.batch.outputs, task)))
            self._popen.stdin.flush()
            # Something may print while Python starts.
            self._has_greeted = self._has_greeted or any(
                each.endswith(GREETING) for each in self._popen.stdout
            )
            if (error := pickle.load(self._popen.stdout)) is not None:
                raise BatchError(error)
            if job.timeout is not None and isinstance(task, int):
                timer.start()
            answer, is_reusable = pickle.load(self._popen.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise (KilledAtTimeLimitError if is_overdue.is_set() else ProcessDiedError) from None
        finally:
            timer.cancel()
        return answer, is_reusable and not is_overdue.is_set()

    def close_input(self) -> None:
        with suppress(OSError):
            self._popen.stdin.close()

    def end(self) -> None:
        self.close_input()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(SECONDS_TO_END)
        if self._popen.returncode is None or sys.platform != "win32":
            kill_group(self._popen.pid)
        self._popen.wait()
        self._popen.stdout.close()
        with suppress(OSError):
            Path(self._journal).unlink()


_lock = threading.Lock()
_processes: list[_Process] = []
_ended: set[Batch] = set()


def ask(batch: Batch, job: Job, task: int | list[str]) -> Any:
    """Given a seed, return a match's result and its `FileUse`. Given names, return those files' digests."""
    # A batch that was killed could not end its processes.
    long_ago = time.monotonic() - _LONGEST_IDLE
    _end(lambda each: each.idle_since is not None and each.idle_since < long_ago)
    with _lock:
        if batch in _ended:
            raise ProcessDiedError
        process = next((each for each in _processes if each.batch == batch and each.idle_since), None)
        if process is None:
            _processes.append(process := _Process(batch))
        process.idle_since = None
    is_reusable = False
    try:
        answer, is_reusable = process.ask(job, task)
        return answer
    finally:
        if is_reusable:
            process.idle_since = time.monotonic()
        else:
            _end(lambda each: each is process)


def end_batch(batch: Batch) -> None:
    """Matches still in play are cut off, since nobody is left to take their results."""
    _ended.add(batch)
    _end(lambda each: each.batch == batch)


def kill_group(pid: int) -> None:
    """Kill a match's process and, except on Windows, all that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _end(is_chosen: Callable[[_Process], bool]) -> None:
    with _lock:
        chosen = list(filter(is_chosen, _processes))
        _processes[:] = [each for each in _processes if each not in chosen]
    for process in chosen:
        process.close_input()
    for process in chosen:
        process.end()
