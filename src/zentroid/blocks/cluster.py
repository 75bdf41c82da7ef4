"""Blocks on Dask workers. Dask is an extra, and is imported only when it is used."""

import logging
import pickle
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from itertools import islice
from typing import Any
from uuid import uuid4

import numpy as np

from zentroid.blocks.source import Block, Blocks, MemoryBlocks, Outcome
from zentroid.blocks.threads import serially, thread_count
from zentroid.errors import InputError

_PATIENCE = 4  # seconds to wait for a scheduler's answer
_WAIT_FOR_WORKERS = 10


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
        try:
            client.submit(int, pure=False).result(_WAIT_FOR_WORKERS)  # a task, so that an adaptive cluster scales up
        except TimeoutError as error:
            if not client.nthreads():
                raise InputError(
                    "The Dask scheduler at {address} has no workers. Start some with: dask worker {address}",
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


class DaskBlocks(Blocks[Block]):
    """Blocks that are made anew for each pass: picklable values or `dask.delayed` objects.

    Without a client, Dask's own local scheduler does the work, and derived blocks are kept in this process.
    """

    def __init__(self, items: Iterable[Any]) -> None:
        from dask import delayed, is_dask_collection

        if (client := _client()) and not client.nthreads():
            warnings.warn("The Dask cluster has no workers. The work waits until one joins.", stacklevel=2)
        self._items = [item if is_dask_collection(item) else delayed(_Held(item), traverse=False) for item in items]

    def __len__(self) -> int:
        return len(self._items)

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        import dask

        return list(dask.compute(*self._tasks(_new_name(), _apply, function, *extras)))

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        import dask

        tasks, threads = self._tasks(_new_name(), _apply, function), thread_count()
        if client := _client():
            yield from _in_order(client, map(client.compute, tasks))
            return
        for first in range(0, len(tasks), threads):
            yield from dask.compute(*tasks[first : first + threads])

    def derive(self, function: Callable[[Block], Outcome]) -> Blocks[Outcome]:
        if client := _client():
            name = _new_name()
            return _Resident(client, name, client.compute(self._tasks(name, _apply_and_hold, function)), self)
        return MemoryBlocks(self.map(function))

    def _tasks(
        self, name: str, runner: Callable[..., Any], function: Callable[..., Any], *extras: Iterable[Any]
    ) -> list[Any]:
        from dask import delayed

        job, calls = (
            delayed(runner, name=runner.__name__),
            zip(_keys(name, len(self)), self._items, *extras, strict=True),
        )
        return [job(function, *arguments, dask_key_name=key) for key, *arguments in calls]


class _Resident(Blocks[Block]):
    """Blocks that stay on the workers. They are the results of tasks, so those of a lost worker are built again."""

    def __init__(self, client: Any, name: str, futures: list[Any], parent: object) -> None:
        self._client, self._name, self._futures = client, name, futures
        self._parent = parent  # it answers for the memory that these blocks share with it

    def __len__(self) -> int:
        return len(self._futures)

    def map(self, function: Callable[..., Outcome], *extras: Iterable[Any]) -> list[Outcome]:
        """A round of tasks costs 20 ms and more, so workers are first asked directly for the blocks that they hold.

        Tasks see to the rest: blocks still being built, those of a lost worker, and errors.
        """
        job, outcomes = partial(_apply, function), {}
        if not extras:
            for answer in self._client.run(_apply_to_own, job, self._name, len(self), on_error="ignore").values():
                outcomes.update(answer)
        calls = {n: call for n, call in enumerate(zip(self._futures, *extras, strict=True)) if n not in outcomes}
        if calls:
            futures = self._client.map(job, *zip(*calls.values(), strict=True), key=_keys(_new_name(), len(calls)))
            outcomes.update(zip(calls, self._client.gather(futures), strict=True))
        return [outcomes[number] for number in range(len(self))]

    def stream(self, function: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        job = partial(_apply, function)
        return _in_order(self._client, (self._client.submit(job, block, pure=False) for block in self._futures))

    def derive(self, function: Callable[[Block], Outcome]) -> Blocks[Outcome]:
        name = _new_name()
        futures = self._client.map(partial(_apply_and_hold, function), self._futures, key=_keys(name, len(self)))
        return _Resident(self._client, name, futures, self)


def _client() -> Any:
    """The client that Dask would compute on, if any."""
    from dask.base import get_scheduler

    return getattr(get_scheduler(), "__self__", None)


def _new_name() -> str:
    return f"zentroid-{uuid4().hex}"


def _keys(name: str, count: int) -> list[str]:
    return [f"{name}-{number}" for number in range(count)]


def _in_order(client: Any, futures: Iterator[Any]) -> Iterator[Any]:
    """Results of futures that are submitted only a few ahead of the reader."""
    running = deque(islice(futures, 2 * max(sum(client.nthreads().values()), 1)))
    while running:
        outcome = running.popleft().result()
        running.extend(islice(futures, 1))
        yield outcome


class _Held:
    """A block in Dask's care. Dask may spill it at any moment, but never sees it half changed."""

    def __init__(self, block: Any, size: int = 0) -> None:
        self.block, self.size, self.lock = block, size, threading.Lock()

    def __sizeof__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        with self.lock:
            return _revive, (cloudpickle.dumps(self.block),)


def _revive(pickled: bytes) -> _Held:
    return _Held(pickle.loads(pickled), len(pickled))


def _apply(function: Callable[..., Outcome], item: Any, *extras: Any) -> Outcome:
    held = item if isinstance(item, _Held) else _Held(item)
    with held.lock, serially():
        return function(held.block, *extras)


async def _apply_to_own(job: Callable[[Any], Outcome], name: str, count: int, dask_worker: Any) -> dict[int, Outcome]:
    """On the worker's own threads, and with no more blocks in hand than threads, since they may have been spilled."""
    import asyncio

    outcomes, turns = {}, iter(enumerate(_keys(name, count)))

    async def work() -> None:
        for number, key in turns:
            with suppress(Exception):
                held = dask_worker.data[key]
                outcomes[number] = await asyncio.wrap_future(dask_worker.executor.submit(job, held))

    await asyncio.gather(*(work() for _ in range(dask_worker.state.nthreads)))
    return outcomes


def _apply_and_hold(function: Callable[[Any], Any], item: Any) -> _Held:
    block, source = _apply(function, item), item.block if isinstance(item, _Held) else item
    return _Held(block, _own_size(block, source if isinstance(source, tuple) else (source,)))


def _own_size(block: Any, sources: tuple[Any, ...]) -> int:
    """Counting shared rows once more for each derived block would have Dask spill long before memory is full."""
    from dask.sizeof import sizeof

    if isinstance(block, tuple):
        return sum(_own_size(part, sources) for part in block)
    if isinstance(block, np.ndarray) and any(
        isinstance(s, np.ndarray) and np.may_share_memory(s, block) for s in sources
    ):
        return 0
    return block.estimated_size() if hasattr(block, "estimated_size") else sizeof(block)
