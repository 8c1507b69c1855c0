"""Work that other threads do before it is wanted."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 2
"""Beside the caller's. More would only wait for Python's lock."""


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result, None, None]:
    """As `map`, with up to `ahead` items begun early.

    A thread that loses its core while it holds Python's lock stops the rest. So one core is left
    to the caller's thread, which takes a share of the work whenever it would have to wait.
    """
    cores = cv2.getNumberOfCPUs()  # It heeds a container's limits as loky does, and is imported.
    threads = ThreadPoolExecutor(max(min(cores - 1, _MOST_THREADS), 1))
    jobs: deque[_Job[Item, Result]] = deque()
    try:
        for item in items:
            jobs.append(_Job(function, item, threads))
            if len(jobs) > ahead:
                yield _first_result(jobs)
        while jobs:
            yield _first_result(jobs)
    finally:
        threads.shutdown(cancel_futures=True)


class _Job(Generic[Item, Result]):
    def __init__(
        self, function: Callable[[Item], Result], item: Item, threads: ThreadPoolExecutor
    ) -> None:
        self._function, self._item = function, item
        self.future = threads.submit(function, item)

    def take_over(self) -> None:
        """Do it on this thread, unless another has begun it."""
        if self.future.cancel():
            self.future = Future()
            self.future.set_result(self._function(self._item))


def _first_result(jobs: deque[_Job[Item, Result]]) -> Result:
    for job in jobs:
        if jobs[0].future.done():
            break
        job.take_over()
    return jobs.popleft().future.result()
