"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kmeans import naive

from zentroid import KMeans
from zentroid.algorithms.kmeans import trials

X = naive.blobs(270_000, 3, 5)


def fingerprint(algorithm="auto"):
    model = KMeans(6, n_init=5, algorithm=algorithm, random_state=0).fit(X)
    return model.cluster_centers_.tobytes(), model.labels_.tobytes(), model.inertia_


@pytest.mark.parametrize("algorithm", ["auto", "lloyd"])
def test_any_number_of_threads_gives_the_same_bits(monkeypatch, algorithm):
    found = set()
    for threads in "128":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.add(fingerprint(algorithm))
    assert len(found) == 1


def test_calls_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fingerprint, ["auto"] * 4)) == {fingerprint()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_calls_from_a_forked_child():
    expected = fingerprint()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint).get(60) == expected


def test_ctrl_c_stops_every_thread_at_its_next_pause(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(trials, "WORK_PER_CALL", 1)
    improve, helping, over, late_calls = trials.improve, threading.Event(), threading.Event(), []

    def interrupted(*arguments):
        if threading.current_thread() is threading.main_thread():
            helping.wait(60)
            raise KeyboardInterrupt
        helping.set()
        late_calls.append(over.wait(0.2))
        return improve(*arguments)

    monkeypatch.setattr(trials, "improve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        KMeans(20, n_init=100).fit(X[:5000])
    over.set()
    monkeypatch.setattr(trials, "improve", improve)
    assert KMeans(2).fit(X[:5000]).converged_
    assert 1 <= len(late_calls) <= 2


def test_the_input_is_left_alone():
    rows, weights = X[:500].copy(), np.ones(500)
    rows.flags.writeable = weights.flags.writeable = False
    KMeans(3, init=rows[:3], copy_x=False).fit(rows, sample_weight=weights)
    np.testing.assert_array_equal(rows, X[:500])
