"""The two places where matches are played, each behind a `concurrent.futures` executor."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ..extras import missing_extra
from .errors import BatchError
from .processes import SECONDS_TO_END, Batch, end_batch


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: Callable[[], int]
    """How many there are now."""
    matches_each: int
    """How many matches to have handed out to each at once."""
    death: type[Exception]
    """What a match's future raises when its worker has died."""
    end_batch: Callable[[Batch], None] = end_batch
    """Ends a batch's processes on every worker."""


def workers_for(count: int | None, scheduler: str | None) -> AbstractContextManager[Workers]:
    """By default, one local process for each core."""
    if scheduler is None:
        return local_workers(count or os.cpu_count() or 1)
    if count is not None:
        raise BatchError("--workers is for local processes; with --scheduler, the cluster has its own")
    return dask_workers(scheduler)


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    """A thread only waits for its match's process."""
    with ThreadPoolExecutor(count) as executor:
        yield Workers(executor, lambda: count, 1, BrokenExecutor)


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
    if not address.strip():
        raise BatchError("--scheduler needs an address, as in tcp://HOST:8786")
    try:
        from distributed import Client, KilledWorker
    except ModuleNotFoundError as error:
        raise BatchError(str(missing_extra(error, "--scheduler", "cluster"))) from None
    # It logs a page of traceback for a lost scheduler, which the batch reports in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise BatchError(f"--scheduler {address}: no Dask scheduler answers there ({error})") from None

    def count() -> int:
        try:
            return sum(client.nthreads().values())
        except Exception as error:
            raise BatchError(f"--scheduler {address}: the scheduler is gone ({error})") from None

    def end_everywhere(batch: Batch) -> None:
        if client.status == "running":
            with suppress(Exception):  # A worker that is out of reach ends them in a later batch.
                client.run(end_batch, batch, on_error="ignore", callback_timeout=2 * SECONDS_TO_END)

    # Closing the client cancels what is left. With `pure`, Dask would remember a match as failed.
    # A second match for each worker hides the network's delay.
    with client:
        yield Workers(client.get_executor(pure=False), count, 2, KilledWorker, end_everywhere)
