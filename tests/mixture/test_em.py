import os
import pickle
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llvmlite import binding
from mixture import naive
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import entr, logsumexp, softmax

from zentroid.algorithms.mixture import (
    Block,
    Data,
    Prior,
    em,
    from_labels,
    log_density,
    log_joint,
    maximise,
    most_probable,
    responsibilities,
    statistics,
)
from zentroid.blocks.cluster import DaskBlocks, local_cluster
from zentroid.blocks.disk import DiskBlocks
from zentroid.blocks.source import MemoryBlocks

TYPES = ["full", "tied", "diag", "spherical"]
PRIOR = Prior(pooled_rows=3, ridge=0.01, floor=0.8, level_rows=2)


def assert_same(ours, theirs, rtol=1e-9):
    for name in ("proportions", "means", "covariances", "probabilities"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=rtol, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("kind", TYPES)
@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    shape=st.sampled_from([(0, (3, 2)), (1, ()), (1, (2,)), (2, ()), (5, (1, 4, 11))]),
    n=st.sampled_from([64, 70, 129]),
    k=st.sampled_from([1, 3, 9]),
    missing=st.sampled_from([0, 0.004, 0.3]),
    weighted=st.booleans(),
)
def test_a_step_equals_the_naive_one(kind, shape, n, k, missing, weighted):
    data, truth = naive.table(n + k, n, *shape, k, missing, weighted)
    column_weights = np.linspace(0.3, 1, shape[0] + len(shape[1])) if weighted else None
    start = from_labels(data, truth, k, kind, PRIOR, column_weights)
    joint = naive.log_joint(start, data)
    assert_allclose(log_joint(start, data), joint, atol=1e-10)
    assert_allclose(responsibilities(start, data), softmax(joint, axis=1), atol=1e-10)
    assert_allclose(log_density(start, data), logsumexp(joint, axis=1), atol=1e-10)
    assert_allclose(joint[np.arange(n), most_probable(start, data)], joint.max(axis=1), atol=1e-10)
    scored = em(data, start, max_iter=0)
    assert scored.log_likelihood == pytest.approx(data.weights @ logsumexp(joint, axis=1))
    assert scored.entropy == pytest.approx(data.weights @ entr(softmax(joint, axis=1)).sum(axis=1))
    assert_same(em(data, start, PRIOR, max_iter=1).mixture, naive.step(start, data, PRIOR))


@pytest.mark.parametrize("kind", TYPES)
def test_the_likelihood_never_falls(kind):
    data, truth = naive.table(0, 400, missing=0.2, weighted=True)
    bare = Prior(ridge=0)
    fit = em(data, from_labels(data, np.roll(truth, 1), 3, kind, bare), bare, max_iter=40, tol=0)
    assert np.diff([*fit.history, fit.log_likelihood / fit.rows]).min() > -1e-12
    assert (fit.iterations, fit.converged) == (40, False)


@pytest.mark.parametrize("kind", TYPES)
def test_weights_equal_repeated_rows(kind):
    data, truth = naive.table(1, missing=0.1)
    counts = np.arange(len(data)) % 3
    weighted, rows = replace(data, weights=counts), np.arange(len(data)).repeat(counts)
    fits = [
        em(table, from_labels(table, labels, 3, kind, PRIOR), PRIOR)
        for table, labels in ((weighted, truth), (data.take(rows), truth[rows]))
    ]
    assert_same(fits[0].mixture, fits[1].mixture)
    assert fits[0].bic == pytest.approx(fits[1].bic)


@pytest.mark.parametrize("kind", TYPES)
def test_statistics_add_up_over_blocks(kind):
    data, truth = naive.table(2, 300, missing=0.002)
    start = from_labels(data, truth, 3, kind, PRIOR)
    a, b, nothing = data.take(slice(7)), data.take(slice(7, None)), data.take(slice(0))
    whole = em(data, start, PRIOR, max_iter=1).mixture
    assert_same(maximise(start, statistics(start, a) + statistics(start, b), PRIOR), whole)
    assert_same(em(MemoryBlocks([a, nothing, b]).derive(Block.of), start, PRIOR, max_iter=1).mixture, whole)


@pytest.mark.parametrize("kind", TYPES)
def test_rows_far_from_the_origin_keep_their_digits(kind):
    data, truth = naive.table(3, missing=0.1)
    far = replace(data, numbers=data.numbers + 1e8)
    near, moved = (em(table, from_labels(table, truth, 3, kind), max_iter=5, tol=0) for table in (data, far))
    assert_allclose(moved.mixture.covariances, near.mixture.covariances, atol=1e-5)


def test_memory_disk_and_dask_end_alike(tmp_path):
    distributed = pytest.importorskip("distributed")
    data, truth = naive.table(8, 900, missing=0.05)
    start, parts = from_labels(data, truth, 3, "tied"), [slice(first, first + 300) for first in (0, 300, 600)]
    on_disk = DiskBlocks([partial(data.take, part) for part in parts], tmp_path)
    with local_cluster(1) as workers, distributed.Client(workers):
        for blocks in (on_disk, DaskBlocks([data.take(part) for part in parts])):
            assert_same(em(blocks.derive(Block.of), start).mixture, em(data, start).mixture)


def test_unknown_values_leave_the_proportions():
    data, truth = naive.table(4)
    mixture = from_labels(data, truth, 3, "full", PRIOR)
    blank = Data.of(np.full((2, 3), np.nan), np.array([[-1, -1], [2, 99]]), data.levels)
    assert_allclose(responsibilities(mixture, blank), [mixture.proportions] * 2)


def test_an_empty_component_stays_empty():
    data, truth = naive.table(5)
    fit = em(data, from_labels(data, truth, 4, "full"))
    assert fit.mixture.proportions[3] < 1e-12
    assert_array_equal(np.unique(most_probable(fit.mixture, data)), [0, 1, 2])


def test_a_singular_covariance_is_an_error():
    data = Data.of(np.ones((10, 2)))
    with pytest.raises(np.linalg.LinAlgError):
        em(data, from_labels(data, np.zeros(10, int), 1, "full", Prior(ridge=0)))


@pytest.mark.parametrize(("kind", "count"), [("full", 41), ("tied", 29), ("diag", 32), ("spherical", 26)])
def test_parameters_are_counted(kind, count):
    data, truth = naive.table(6)
    assert from_labels(data, truth, 3, kind).parameter_count == count


def test_the_bits_depend_on_neither_threads_nor_vector_width():
    program = """
import hashlib, pickle, sys
from zentroid.algorithms.mixture import Data, em, from_labels
numbers, codes, levels, truth = pickle.load(sys.stdin.buffer)
data = Data.of(numbers, codes, levels, ratings=[1])
for kind in ("tied", "diag"):
    fit = em(data, from_labels(data, truth, 3, kind), max_iter=3)
    print(fit.history, hashlib.sha256(fit.mixture.covariances.tobytes() + fit.mixture.probabilities.tobytes()).digest())
"""
    data, truth = naive.table(7, 40_000, missing=0.01)
    rows = pickle.dumps((data.numbers, data.codes, data.levels, truth))
    others = {"OMP_NUM_THREADS": "1"}
    if "+avx512f" in binding.get_host_cpu_features().flatten():
        others |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    command = [sys.executable, "-c", program]
    outputs = [subprocess.check_output(command, input=rows, env=os.environ | env) for env in ({}, others)]
    assert outputs[0] == outputs[1]
