"""Blocks on Dask workers. Dask is an extra, and is imported only when it is used."""

import logging
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any, Generic
from uuid import uuid4

from zentroid.blocks.source import Block, Outcome
from zentroid.blocks.threads import serially, thread_count
from zentroid.errors import InputError

_PATIENCE = 4  # seconds to wait for a scheduler's answer


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client of the scheduler at this address, or for "local" of new workers that listen on loopback only."""
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs Dask, which is not installed. Install it: pip install "zentroid[dask]"')
    from distributed import Client

    with ExitStack() as stack:
        if address == "local":
            yield stack.enter_context(Client(stack.enter_context(local_cluster(thread_count()))))
            return
        try:
            client = stack.enter_context(Client(address, timeout=_PATIENCE))
        except (OSError, ValueError) as error:
            raise InputError(
                "No Dask scheduler answers at {address}. Check the address and that the scheduler runs, "
                "or use --scheduler local.",
                address=address,
            ) from error
        yield client


def local_cluster(workers: int) -> Any:
    """One-thread worker processes on loopback, without a dashboard."""
    from distributed import LocalCluster

    # Dask always serves HTTP, on port 8787 unless told otherwise; here it gets a free loopback port.
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.ERROR,
    )


class DaskBlocks(Generic[Block]):
    """Blocks are the results of tasks, so those of a lost worker are simply built again.

    Items are picklable values or `dask.delayed` objects. Without a client, Dask's own local scheduler does the work.
    """

    def __init__(self, items: Iterable[Any]) -> None:
        from dask import delayed, is_dask_collection

        self._items = [item if is_dask_collection(item) else delayed(_Held(item), traverse=False) for item in items]

    def __len__(self) -> int:
        return len(self._items)

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        import dask

        return list(dask.compute(*self._tasks(_apply, function, *extras), optimize_graph=False))

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        import dask

        running: deque[Any] = deque()
        ahead = _slots()
        for task in self._tasks(_apply, function):
            running.extend(dask.persist(task, optimize_graph=False))
            if len(running) > ahead:
                yield running.popleft().compute()
        while running:
            yield running.popleft().compute()

    def derive(self, function: Callable[[Block], Outcome]) -> "DaskBlocks[Outcome]":
        import dask

        return DaskBlocks(dask.persist(*self._tasks(_apply_and_hold, function), optimize_graph=False))

    def _tasks(self, runner: Callable[..., Any], function: Callable[..., Any], *extras: Iterable[Any]) -> list[Any]:
        from dask import delayed

        name, job = f"zentroid-{uuid4().hex}", delayed(runner, name=runner.__name__)
        calls = enumerate(zip(self._items, *extras, strict=True))
        return [job(function, *arguments, dask_key_name=(name, number)) for number, arguments in calls]


def _slots() -> int:
    from dask.base import get_scheduler

    client = getattr(get_scheduler(), "__self__", None)
    return sum(client.nthreads().values()) if hasattr(client, "nthreads") else 0


class _Held:
    """A block in Dask's care. Dask may spill it at any moment, but never sees it half changed."""

    def __init__(self, block: Any) -> None:
        self.block, self.lock = block, threading.Lock()

    def __sizeof__(self) -> int:
        from dask.sizeof import sizeof

        return _size(self.block, sizeof)

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        with self.lock:
            return _revive, (cloudpickle.dumps(self.block),)


def _size(block: Any, sizeof: Callable[[Any], int]) -> int:
    if isinstance(block, tuple):
        return sum(_size(part, sizeof) for part in block)
    return block.estimated_size() if hasattr(block, "estimated_size") else sizeof(block)


def _revive(pickled: bytes) -> _Held:
    return _Held(pickle.loads(pickled))


def _apply(function: Callable[..., Outcome], item: Any, *extras: Any) -> Outcome:
    held = item if isinstance(item, _Held) else _Held(item)
    with held.lock, serially():
        return function(held.block, *extras)


def _apply_and_hold(function: Callable[[Any], Any], item: Any) -> _Held:
    return _Held(_apply(function, item))
