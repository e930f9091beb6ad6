"""The program of a match's process. It answers the pickled requests of `processes.py` on standard input."""

import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..model import DefinitionError
from .files.history import FileUse
from .files.hooks import install_hooks
from .files.journal import Journal
from .files.names import FileNames
from .files.tracker import FileTracker
from .playing import Result, play, prepare
from .processes import GREETING, JOURNAL_VARIABLE, SECONDS_TO_END, kill_group
from .seeding import IMPORT_SEED, seeded
from .time_limit import OutOfTime


def start_journal() -> Journal:
    journal = Journal(Path(os.environ[JOURNAL_VARIABLE]))
    install_hooks(journal)
    return journal


def serve() -> None:
    """Each request gets None once the game is loaded, or else the error, and then its answer."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the batch.
    requests, replies = _take_standard_streams()
    journal = start_journal()
    inbox, is_busy = queue.SimpleQueue[Any](), threading.Event()
    threading.Thread(target=_listen, args=(requests, inbox, is_busy), daemon=True).start()

    def reply(message: object) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    tracker, working_folder = None, Path.cwd()
    for job, outputs, task in iter(inbox.get, None):
        try:
            with seeded(IMPORT_SEED):
                match = prepare(job, task if isinstance(task, int) else IMPORT_SEED)
        except DefinitionError as error:  # Values that a search chose may each be fine, but not together.
            if not isinstance(task, int):
                reply(str(error))
                continue
            reply(None)
            is_busy.clear()
            reply(((Result(crash=f"these values do not load: {error.faults[0].message}"), FileUse()), True))
            continue
        except (Exception, SystemExit) as error:
            reply(f"{type(error).__name__}: {error}")
            continue
        if tracker is None:  # Only now, since the game may have added to `sys.path`.
            names = FileNames(Path(job.code.file).parent, working_folder)
            tracker = FileTracker(journal, names, map(Path, outputs))
            tracker.catch_up()
        reply(None)
        answer: object
        if isinstance(task, int):
            result = play(job, match, journal.paused)
            has_read_more, files = tracker.catch_up(), tracker.report()
            if result.crash is None:
                answer, is_reusable = (result, files), True
            else:
                # Files that only a crash read must not count, or fixing them would discard later results.
                answer = result, FileUse(wrote=files.wrote)
                is_reusable = not has_read_more and not result.crash.startswith(OutOfTime.__name__)
        else:
            answer, is_reusable = tracker.digests(task), True
        is_busy.clear()
        reply((answer, is_reusable))


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the pipes to the worker from the game, whose prints go to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    sys.stdout.flush()
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if sys.platform != "win32":
        # A forked child that held the pipe open would hide this process's death.
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, replies.fileno()))
    replies.write(GREETING)
    replies.flush()
    return requests, replies


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any], is_busy: threading.Event) -> None:
    """The pipe closes when the worker ends, even if it is killed. A match in play is then cut off."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            request = pickle.load(requests)
            is_busy.set()
            inbox.put(request)
    with suppress(OSError):
        Path(os.environ[JOURNAL_VARIABLE]).unlink()
    inbox.put(None)
    if not is_busy.is_set():
        time.sleep(SECONDS_TO_END)  # Python ends first, unless a thread of the game's keeps it.
    kill_group(os.getpid())


if __name__ == "__main__":
    serve()
elif __name__ == "__mp_main__":  # `multiprocessing` has started a child of the match.
    start_journal()
