"""Run a function over items on this machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

from zentroid.blocks.machine import usable_cores

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class _Current(threading.local):
    failures: Sequence[BaseException] | None = None  # of the map that this thread works for
    limit = sys.maxsize


class _Pool:
    """Threads that wait for work. Starting them anew would cost more than a late round of Lloyd's iteration."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._offers: SimpleQueue[tuple[threading.Lock, list[Callable[[], None]]]] = SimpleQueue()
        self._size = 0

    def share(self, work: Callable[[], None], helpers: int) -> None:
        """Work, joined by as many helpers as come in time, and wait for those."""
        while self._size < helpers:
            self._size += 1
            threading.Thread(target=self._serve, name="zentroid", daemon=True).start()
        tickets, offer = [threading.Lock() for _ in range(helpers)], [work]
        for ticket in tickets:
            self._offers.put((ticket, offer))
        work()
        for ticket in tickets:
            ticket.acquire()
        offer.clear()  # a waiting helper must not keep the caller's data alive

    def _serve(self) -> None:
        while True:
            ticket, offer = self._offers.get()
            if ticket.acquire(blocking=False):
                offer[0]()
                ticket.release()


_current, _pool = _Current(), _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.forget)


def thread_count() -> int:
    """The cores this process may use, or OMP_NUM_THREADS; fewer inside `threadpool_limits` or `limited_threads`."""
    cores, asked = usable_cores(), os.environ.get("OMP_NUM_THREADS", "")
    count = int(asked) if asked.isdecimal() and int(asked) > 0 else cores
    pools = _native_pools("sklearn" in sys.modules) if "threadpoolctl" in sys.modules else []
    return min(count, _current.limit, *(limit for pool in pools if 0 < (limit := pool.num_threads or 0) < cores))


@contextmanager
def limited_threads(n_jobs: int | None) -> Iterator[None]:
    """Honour scikit-learn's `n_jobs`, where -2 leaves one core free. None sets no limit."""
    before = _current.limit
    if n_jobs:
        _current.limit = min(before, n_jobs if n_jobs > 0 else max(thread_count() + 1 + n_jobs, 1))
    try:
        yield
    finally:
        _current.limit = before


@cache
def _native_pools(with_scikit_learn: bool) -> list[Any]:
    """The pools whose limits we follow: OpenMP's, as scikit-learn does, or BLAS's until that has loaded one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp" if with_scikit_learn else "blas").lib_controllers


def map_threads(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """The outcomes in item order. A call from inside another runs serially, so cores are never oversubscribed."""
    items = list(items)
    if len(items) <= 1 or _current.failures is not None or (threads := min(thread_count(), len(items))) == 1:
        return [function(item) for item in items]
    outcomes: list[Any] = [None] * len(items)
    failures: list[BaseException] = []
    turns = iter(range(len(items)))

    def work() -> None:
        try:
            with serially(failures):
                for turn in turns:
                    stop_if_abandoned()
                    outcomes[turn] = function(items[turn])
        except BaseException as failure:
            failures.append(failure)

    try:
        _pool.share(work, threads - 1)
    except BaseException as interruption:
        failures.append(interruption)
        raise
    if failures:
        raise failures[0]
    return outcomes


@contextmanager
def serially(failures: Sequence[BaseException] = ()) -> Iterator[None]:
    """For a thread that is already one of several: it starts no others."""
    before, _current.failures = _current.failures, failures
    try:
        yield
    finally:
        _current.failures = before


def stop_if_abandoned() -> None:
    """For long items to call now and then: Ctrl-C reaches the main thread only, and an error only its own."""
    if _current.failures:
        raise CancelledError
