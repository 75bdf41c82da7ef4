"""Run a function over items on this machine's cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import psutil

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_worker = threading.local()


def thread_count() -> int:
    """The cores this process may use; OMP_NUM_THREADS overrides it, as it does for scikit-learn."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count() or 1


def map_threads(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """The outcomes in item order. A call from inside another runs serially, so cores are never oversubscribed."""
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1 or getattr(_worker, "busy", False):
        return [function(item) for item in items]
    # A pool per call leaves no thread behind that a forked child would wait for.
    pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_worker, "busy", True))
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
