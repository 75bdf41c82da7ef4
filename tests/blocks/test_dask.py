"""On worker processes that these tests start on loopback."""

import os
import pickle
import socket
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest
from kmeans import naive

from zentroid import InputError, KMeans
from zentroid.algorithms.kmeans import finish, lloyd
from zentroid.blocks import cluster
from zentroid.blocks.cluster import DaskBlocks, connect
from zentroid.blocks.disk import DiskBlocks
from zentroid.blocks.source import MemoryBlocks

da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

X = naive.blobs(20_000, 3, 5, 8)
WEIGHTS = np.random.default_rng(0).integers(0, 4, len(X)).astype(float)
CHUNKS = (0, 7000, 1, 0, 9999, 3000)
PARTS = list(zip(*(np.split(values, np.cumsum(CHUNKS)[:-1]) for values in (X, WEIGHTS)), strict=True))


@pytest.fixture(scope="module")
def client():
    with cluster.local_cluster(2) as workers, distributed.Client(workers) as client:
        yield client


def assert_same_fit(model, expected):
    np.testing.assert_allclose(
        model.cluster_centers_,
        expected.cluster_centers_,
        atol=1e-6 if model.cluster_centers_.dtype == np.float32 else 1e-12,
    )
    np.testing.assert_array_equal(model.labels_.compute(), expected.labels_)
    np.testing.assert_array_equal(model.sizes_, expected.sizes_)
    assert (model.inertia_, model.totss_) == pytest.approx((expected.inertia_, expected.totss_))


def test_works_without_a_client():
    assert_same_fit(KMeans(5, random_state=0).fit(da.from_array(X, (CHUNKS, 3))), KMeans(5, random_state=0).fit(X))
    assert list(DaskBlocks(["a", "bc"]).derive(str.upper).stream(str.split)) == [["A"], ["BC"]]


def test_blocks_are_shared_out_and_answer_in_order(client):
    blocks = DaskBlocks([(number, "key") for number in range(8)]).derive(list)
    assert blocks.map(lambda block, more: block[0] + more, range(8)) == list(range(0, 16, 2))
    assert list(blocks.stream(tuple)) == [(number, "key") for number in range(8)]
    assert len(set(blocks.map(lambda _: os.getpid())) - {os.getpid()}) == 2


def test_a_round_over_resident_blocks_needs_no_task(client):
    first = DaskBlocks(range(4)).derive(str)
    for blocks in first, first.derive(str):
        blocks.map(len)
        assert blocks.map(lambda _: getattr(distributed.worker.thread_state, "key", None)) == [None] * 4


def test_memory_disk_and_dask_end_alike(client, tmp_path):
    starts = X[:15].reshape(3, 5, 3).copy()
    starts[:, 0] = 1000  # an empty group, to be refilled
    expected = lloyd(X, starts, WEIGHTS)
    for blocks in (
        MemoryBlocks(PARTS),
        DiskBlocks([partial(tuple, part) for part in PARTS], tmp_path),
        DaskBlocks(PARTS),
    ):
        fit = finish(blocks, starts)
        np.testing.assert_allclose(fit.centers, expected.centers, atol=1e-12)
        np.testing.assert_array_equal(fit.sizes, expected.sizes)
        assert fit.iterations == expected.iterations


@pytest.mark.parametrize(
    "options",
    [{}, {"init": X[:5]}, {"algorithm": "lloyd", "n_init": 3}, {"init": "random", "n_init": 2}, {"metric": "cosine"}],
)
def test_uneven_and_empty_chunks_give_the_fit_in_memory(client, options):
    model, expected = (KMeans(5, random_state=0, **options) for _ in range(2))
    assert_same_fit(model.fit(da.from_array(X, (CHUNKS, (2, 1)))), expected.fit(X))


@pytest.mark.parametrize("rows", [300, len(X)])
def test_unknown_chunks_with_weights(client, rows):
    lazy, kept = da.from_array(X, (CHUNKS, 3)), (X[:, 0] > X[:, 0].min() + 1) & (np.arange(len(X)) < rows)
    lazy = lazy[da.from_array(kept, (CHUNKS,))]
    assert np.isnan(lazy.shape[0])
    expected = KMeans(5, random_state=0).fit(X[kept], sample_weight=WEIGHTS[kept])
    assert_same_fit(KMeans(5, random_state=0).fit(lazy, sample_weight=WEIGHTS[kept]), expected)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_frames_fit_predict_transform_and_score(client, dtype):
    table = pd.DataFrame(X.astype(dtype), columns=list("abc")).assign(weight=WEIGHTS)
    frame, rows = dd.from_pandas(table, npartitions=4).query("index >= 6000"), table[6000:][list("abc")]
    model = KMeans(5, random_state=0).fit(frame[list("abc")], sample_weight=frame["weight"])
    expected = KMeans(5, random_state=0).fit(rows, sample_weight=WEIGHTS[6000:])
    frame = frame[list("abc")]
    assert_same_fit(model, expected)
    assert list(model.feature_names_in_) == list("abc")
    np.testing.assert_array_equal(model.predict(frame).compute(), expected.labels_)
    np.testing.assert_allclose(model.transform(frame).compute(), expected.transform(rows), atol=1e-5)
    assert model.score(frame) == pytest.approx(expected.score(rows))
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(frame[list("cba")])


def test_a_pickled_model_leaves_the_rows_behind(client):
    model = KMeans(5, random_state=0).fit(da.from_array(X, (CHUNKS, 3)))
    pickled = pickle.dumps(model)
    assert len(pickled) < 5000
    np.testing.assert_array_equal(pickle.loads(pickled).predict(X), model.labels_.compute())


@pytest.mark.parametrize(
    ("rows", "weights", "message"),
    [
        (np.where(X[9000, 1] == X, np.nan, X), None, "NaN"),
        (X[:3], None, "n_samples=3"),
        (X[:, 0], None, "2D"),
        (X, WEIGHTS[1:], "one weight per row"),
        (X, -WEIGHTS, "Negative"),
    ],
)
def test_bad_input_gets_a_clear_error(client, rows, weights, message):
    with pytest.raises(ValueError, match=message):
        KMeans(5).fit(da.from_array(rows, 5000), sample_weight=weights)


def test_a_worker_killed_in_mid_fit_changes_nothing(client):
    killed = []

    def kill_one(round, _):
        if round == 3:
            held = client.has_what()
            busiest = max(held, key=lambda worker: len(held[worker]))
            killed.append(client.run(os.getpid, workers=[busiest])[busiest])
            psutil.Process(killed[0]).kill()

    fit, expected = finish(DaskBlocks(PARTS), X[:7], report=kill_one), lloyd(X, X[:7], WEIGHTS)
    assert killed and fit.iterations == expected.iterations > 3
    np.testing.assert_allclose(fit.centers, expected.centers, atol=1e-12)
    np.testing.assert_array_equal(fit.sizes, expected.sizes)


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        with (
            pytest.raises(InputError, match="No Dask scheduler answers"),
            connect(f"tcp://127.0.0.1:{closed.getsockname()[1]}"),
        ):
            pass


def test_a_scheduler_without_workers(monkeypatch):
    monkeypatch.setattr(cluster, "_WAIT_FOR_WORKERS", 0.2)
    with cluster.local_cluster(0) as idle:
        with pytest.raises(InputError, match="has no workers"), connect(idle.scheduler_address):
            pass
        with distributed.Client(idle), pytest.warns(UserWarning, match="has no workers"):
            DaskBlocks([1])


def test_local_workers_listen_on_loopback_only(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with connect("local") as client:
        processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
        sockets = [found for process in processes for found in process.net_connections()]
    assert {found.laddr.ip for found in sockets if found.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_without_dask_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"zentroid\[dask\]"), connect("local"):
        pass
