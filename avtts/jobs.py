"""Run one function over many items: in local processes, or on a Dask cluster.

>>> with open_workers(jobs, scheduler) as workers:
...     for item, result in workers.run(function, items): ...

The function and the items are pickled. Workers never import the caller's main module, so a script
needs no `__main__` guard, and notebooks and server threads work alike.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any, Protocol, TypeVar

from avtts.errors import AvttsError, require_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

QUEUED_PER_WORKER = 4
"""Enough waiting items that no worker idles, and few enough that memory stays flat."""
CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60
"""How long a cluster may be without workers before the job stops."""
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


@dataclass(frozen=True)
class Crashed:
    """The result of an item that killed its worker, and did so again when it was retried."""

    reason: str = "the process that worked on it crashed, or ran out of memory, more than once"


class Workers(Protocol):
    count: int
    """How many items can be worked on at once."""

    def run(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Crashed]]:
        """Each item with its result, as they finish. An exception in `function` is raised here."""

    def in_order(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """As `map`, and always on this machine, for files that a cluster may not see."""

    def warm_up(self, module: str) -> None:
        """Start, and import a module that the work will need, without waiting for that."""

    def close(self) -> None:
        """Stop at once, whatever is running."""


@contextmanager
def open_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """The workers of a Dask `scheduler`, or else `jobs` processes (by default, one a core)."""
    if jobs is not None and jobs < 1:
        raise AvttsError(f"The number of jobs must be at least 1, not {jobs}.")
    workers: Workers
    if scheduler is not None:
        workers = _Cluster(scheduler)
    else:
        workers = THIS_PROCESS if jobs == 1 else _Processes(jobs)
    with closing(workers):
        yield workers


@contextmanager
def one_thread() -> Iterator[None]:
    """Compute as a worker does. Threads only slow small products, and make their sums vary."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield


class _ThisProcess:
    count = 1

    def run(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Crashed]]:
        return ((item, one_thread()(function)(item)) for item in items)

    def in_order(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        return map(function, items)

    def warm_up(self, module: str) -> None:
        pass

    def close(self) -> None:
        pass


THIS_PROCESS: Workers = _ThisProcess()


def _follow_parent(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and do not outlive it even if it is killed."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _import(module: str) -> None:
    import_module(module)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts in this block is deaf to Ctrl-C and hang-ups from the first."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        resource_tracker.ensure_running()  # If it started later, it would lift Ctrl-C's mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Processes:
    def __init__(self, jobs: int | None) -> None:
        import loky

        self.count = jobs or loky.cpu_count()
        self._pool: Any = None

    def _submit(self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        import loky

        with _interrupts_held():
            self._pool = self._pool or loky.ProcessPoolExecutor(
                self.count, initializer=_follow_parent, initargs=[os.getpid()], env=_ONE_THREAD
            )
            try:
                return self._pool.submit(function, item)
            except BrokenExecutor as error:
                failed: Future[Result] = Future()
                failed.set_exception(error)
                return failed

    def run(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Crashed]]:
        waiting = iter(items)
        running: dict[Future[Result], Item] = {}
        while True:
            for item in islice(waiting, QUEUED_PER_WORKER * self.count - len(running)):
                running[self._submit(function, item)] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if isinstance(future.exception(), BrokenExecutor):
                    # One death fails every item in hand. Alone, each shows whether it is to blame.
                    self.close()
                    yield from (
                        (item, self._run_alone(function, item)) for item in running.values()
                    )
                    running.clear()
                    break
                yield running.pop(future), future.result()

    def in_order(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        started = (self._submit(function, item) for item in items)
        running = deque(islice(started, QUEUED_PER_WORKER * self.count))
        try:
            while running:
                running.extend(islice(started, 1))
                yield running.popleft().result()
        except BrokenExecutor:
            raise AvttsError("A worker process crashed, or ran out of memory.") from None

    def warm_up(self, module: str) -> None:
        for _ in range(self.count):
            self._submit(_import, module)

    def _run_alone(self, function: Callable[[Item], Result], item: Item) -> Result | Crashed:
        try:
            return self._submit(function, item).result()
        except BrokenExecutor:
            self.close()
            return Crashed()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


_one_at_a_time = threading.Lock()


def _run_on_cluster(function: Callable[[Item], Result], item: Item) -> Result:
    """A Dask worker may have many threads, but each would need its own tracker."""
    with _one_at_a_time, one_thread():
        return function(item)


class _Cluster(_ThisProcess):
    def __init__(self, address: str) -> None:
        require_extra("cluster", "distributed")
        from distributed import Client
        from distributed.comm import resolve_address

        try:
            resolve_address(address)  # A client that is given a malformed address cannot close.
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AvttsError(
                f"No Dask scheduler answers at {address!r}. "
                "Start one with 'dask scheduler', and give the address that it prints."
            ) from error
        self._address = address
        self.count = max(1, self._workers_now())

    def _workers_now(self) -> int:
        with suppress(OSError):
            if self._client.status == "running":
                return len(self._client.nthreads())
        raise self._gone()

    def _gone(self) -> AvttsError:
        return AvttsError(
            f"The Dask scheduler at {self._address} has gone. "
            "Start it, and run the same command again: finished work is kept."
        )

    def run(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Crashed]]:
        from distributed import KilledWorker

        executor = self._client.get_executor(pure=False)
        waiting = iter(items)
        running: dict[Future[Result], Item] = {}
        while True:
            self.count = max(self.count, self._workers_now())  # More may join at any time.
            for item in islice(waiting, QUEUED_PER_WORKER * self.count - len(running)):
                running[executor.submit(_run_on_cluster, function, item)] = item
            if not running:
                return
            done = wait(running, WORKER_WAIT_SECONDS, FIRST_COMPLETED).done
            if not done and not self._workers_now():
                raise AvttsError(
                    f"The Dask scheduler at {self._address} has no workers. Start some with "
                    f"'dask worker {self._address}', and run the same command again."
                )
            for future in done:
                if future.cancelled():
                    raise self._gone()
                killed = isinstance(future.exception(), KilledWorker)
                yield running.pop(future), Crashed() if killed else future.result()

    def close(self) -> None:
        self._client.close()
