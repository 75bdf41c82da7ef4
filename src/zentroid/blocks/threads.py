"""Run a function over items on this machine's cores."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar

import psutil

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class _Current(threading.local):
    failures: Sequence[BaseException] | None = None  # of the map that this thread works for


class _Crew:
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


_current, _crew = _Current(), _Crew()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_crew.forget)


def thread_count() -> int:
    """The cores this process may use; OMP_NUM_THREADS overrides it, as it does for scikit-learn."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count() or 1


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
        _crew.share(work, threads - 1)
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
