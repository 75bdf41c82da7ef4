"""Limits on threads and memory."""

import numpy as np
import pytest
from kernels.processes import python
from threadpoolctl import threadpool_limits

from zentroid import DBSCAN, HDBSCAN
from zentroid.blocks import machine, threads
from zentroid.blocks.threads import limited_threads, thread_count

GB = 10**9


@pytest.fixture
def four_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr(threads, "usable_cores", lambda: 2)
    with threadpool_limits(2):
        yield


@pytest.mark.parametrize(("api", "expected"), [(None, 1), ("openmp", 1), ("blas", 4)])
def test_threadpool_limits_hold_as_for_scikit_learn(four_threads, api, expected):
    with threadpool_limits(1, api):
        assert thread_count() == expected
    assert thread_count() == 4


def test_threadpool_limits_hold_without_scikit_learn():
    code = """
        import sys, numpy, threadpoolctl
        with threadpoolctl.threadpool_limits(1):
            from zentroid.blocks.threads import thread_count
            print(thread_count(), "sklearn" in sys.modules)
    """
    assert python(code) == ["1", "False"]


@pytest.mark.parametrize(("n_jobs", "expected"), [(None, 4), (-1, 4), (-2, 3), (-9, 1), (1, 1), (9, 4)])
def test_n_jobs_counts_as_in_scikit_learn(four_threads, n_jobs, expected):
    with limited_threads(n_jobs):
        assert thread_count() == expected
    assert thread_count() == 4


@pytest.mark.parametrize("estimator", [DBSCAN, HDBSCAN])
def test_one_job_asks_no_other_thread_for_help(four_threads, monkeypatch, estimator):
    X, shared = np.random.default_rng(0).normal(size=(20_000, 3)), []
    monkeypatch.setattr(threads._pool, "share", lambda work, helpers: shared.append(work()))
    estimator(n_jobs=1).fit(X)
    assert not shared
    estimator().fit(X)
    assert shared


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        pytest.param("0::/", {"cpu.max": "150000 100000", "memory.max": GB}, id="container"),
        pytest.param(
            "0::/system.slice/job.service",
            {
                "system.slice/cpu.max": "150000 100000",
                "system.slice/job.service/cpu.max": "max 100000",
                "system.slice/job.service/memory.max": "max",
                "system.slice/job.service/memory.high": GB,
            },
            id="systemd",
        ),
        pytest.param(
            "4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurm/job_7\n1:name=systemd:/\n0::/",
            {
                "memory/slurm/job_7/step_0/memory.limit_in_bytes": 2**63 - 4096,
                "memory/slurm/job_7/memory.limit_in_bytes": GB,
                "cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us": 75_000,
                "cpu,cpuacct/slurm/job_7/cpu.cfs_period_us": 50_000,
                "cpu,cpuacct/cpu.cfs_quota_us": -1,
                "cpu,cpuacct/cpu.cfs_period_us": 100_000,
            },
            id="SLURM, version 1",
        ),
    ],
)
def test_control_groups_limit_cores_and_memory(tmp_path, monkeypatch, membership, files):
    for name, content in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_cpu_quota", machine._cpu_quota.__wrapped__)
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert machine.usable_cores() == 2
    assert machine.available_memory() < GB


def test_a_system_without_control_groups_has_no_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "none")
    assert machine._cpu_quota.__wrapped__() == np.inf
    assert machine.available_memory() > 0
