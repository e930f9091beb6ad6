"""Hands matches to workers, and takes each one's result exactly once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from .errors import BatchError
from .files.history import FileUse
from .plan import Job, MatchKey
from .playing import Result
from .processes import Batch, KilledAtTimeLimitError, ProcessDiedError, ask
from .store import Store
from .time_limit import OutOfTime
from .workers import Workers

WORKER_DIED = "the worker process died, and died again when the match was played alone"
KILLED = f"{OutOfTime.__name__}: {OutOfTime()}, and its process had to be killed"
_POLL_SECONDS = 1.0

Played = tuple[Result, FileUse]


@dataclass(frozen=True)
class Runner:
    jobs: Mapping[tuple[int, str], Job]
    """By setting and edition."""
    batch: Batch
    workers: Workers
    on_count: Callable[[int], None]
    """Is told how many workers there are, as they come and go."""

    def check_files(self, store: Store) -> None:
        """Refuse results from before a change. It asks a worker, since a cluster has its own files."""
        if not (names := list(store.files.read)):
            return
        for _ in range(2):
            future = self.workers.executor.submit(ask, self.batch, next(iter(self.jobs.values())), names)
            while not wait([future], _POLL_SECONDS).done:
                self.on_count(self.workers.count())
            if (digests := self._answer(future)) is not None:
                store.check_files(digests)
                return
        raise BatchError("a worker's process died twice while it loaded the match")

    def play(self, keys: list[MatchKey], store: Store) -> Iterator[Result]:
        """Add results to the store as they arrive, and yield them."""
        while keys:
            # A result that read a changed file waits for those in play, one of which may have written it.
            played = set()
            for key, (result, files) in self._play(takewhile(lambda _: not store.held, keys)):
                store.add(key, result, files)
                played.add(key)
                yield result
            store.refuse_held()
            keys = [key for key in keys if key not in played]

    def _play(self, keys: Iterable[MatchKey]) -> Iterator[tuple[MatchKey, Played]]:
        suspects = []
        for key, played in self._round(iter(keys)):
            if played is None:
                suspects.append(key)
            else:
                yield key, played
        # A process may be killed from outside, and Dask blames all the matches that a dead worker had queued.
        # So a match is to blame only if its process dies when it is alone.
        for suspect in suspects:
            for key, played in self._round(iter([suspect])):
                yield key, played or (Result(crash=WORKER_DIED), FileUse())

    def _round(self, waiting: Iterator[MatchKey]) -> Iterator[tuple[MatchKey, Played | None]]:
        playing: dict[Future[Any], MatchKey] = {}
        while True:
            self.on_count(count := self.workers.count())
            room = max(1, count) * self.workers.matches_each - len(playing)
            for key in islice(waiting, max(0, room)):
                job = self.jobs[key.setting, key.edition]
                playing[self.workers.executor.submit(ask, self.batch, job, key.seed)] = key
            if not playing:
                return
            for future in wait(playing, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield playing.pop(future), self._answer(future)

    def _answer(self, future: Future[Any]) -> Any:
        """None if the process or its worker died."""
        try:
            return future.result()
        except (ProcessDiedError, self.workers.death):
            return None
        except KilledAtTimeLimitError:
            return Result(crash=KILLED), FileUse()
        except CancelledError:
            raise BatchError("the scheduler has gone, or has canceled a match") from None
        except Exception as error:
            why = error if isinstance(error, BatchError) else f"{type(error).__name__}: {error}"
            raise BatchError(
                f"a worker could not set up the match: {why}\n"
                "Each worker needs cunning, and whatever the match's file imports."
            ) from None
