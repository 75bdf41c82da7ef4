import gc
import threading
import weakref
from functools import partial

import numpy as np
import pytest

from zentroid.blocks.disk import DiskBlocks
from zentroid.blocks.source import MemoryBlocks
from zentroid.blocks.threads import map_threads, thread_count

ITEMS = [np.arange(float(count)) for count in (3, 0, 5, 1, 4)]


@pytest.fixture(params=["memory", "disk"])
def blocks(request, tmp_path):
    loaders = [partial(np.copy, item) for item in ITEMS]
    return MemoryBlocks(ITEMS) if request.param == "memory" else DiskBlocks(loaders, tmp_path)


def test_outcomes_come_in_block_order(blocks):
    assert len(blocks) == 5
    assert blocks.map(len) == list(blocks.stream(len)) == [3, 0, 5, 1, 4]
    assert blocks.map(lambda block, more: len(block) + more, range(5)) == [3, 1, 7, 4, 8]


def test_changes_to_a_derived_block_last(blocks):
    derived = blocks.derive(lambda block: (block + 1, "text"))
    derived.map(lambda pair: pair[0].fill(2))
    assert derived.map(lambda pair: (pair[0].sum(), pair[1])) == [(2 * len(item), "text") for item in ITEMS]


def test_files_of_derived_blocks_go_with_them_and_on_errors(tmp_path):
    blocks = DiskBlocks([partial(np.copy, item) for item in ITEMS], tmp_path)
    derived = blocks.derive(np.negative)
    assert list(tmp_path.iterdir())
    del derived
    with pytest.raises(IndexError):
        blocks.derive(lambda block: block[2])
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_blocks_derived_from_files_refer_to_their_arrays_and_keep_them(tmp_path):
    first = DiskBlocks([partial(np.arange, 100_000.0)], tmp_path).derive(np.negative)
    second = first.derive(lambda block: (block[10:].reshape(-1, 2), block[::2], np.ones(3)))
    third = second.derive(lambda block: block[0])
    assert sum(file.stat().st_size for file in tmp_path.glob("*/*")) < 1.6 * 800_000
    del first, second
    gc.collect()
    np.testing.assert_array_equal(third.map(np.copy)[0].ravel(), -np.arange(10, 100_000))


def test_threads_share_the_work_and_do_not_multiply(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    all_there = threading.Barrier(3, timeout=60)

    def nested(_):
        all_there.wait()
        return set(map_threads(lambda _: threading.get_ident(), range(20)))

    assert thread_count() == 3
    assert [len(idents) for idents in map_threads(nested, range(3))] == [1, 1, 1]


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda number: 1 / (number - 50), range(100))
    assert map_threads(abs, [-1, -2]) == [1, 2]


def test_waiting_threads_keep_no_data_alive():
    data = np.ones(5)
    alive = weakref.ref(data)
    map_threads(np.sum, [data] * 50)
    del data
    assert alive() is None
