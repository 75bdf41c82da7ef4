"""What the topics share: data, timing and tables."""

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np

Job = Callable[[], Any]


def blobs(n: int, d: int, k: int, spread: float, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Rows of k unit Gaussians of unequal size, about `spread` from the origin, and each row's Gaussian."""
    rng = np.random.default_rng(seed)
    means = rng.normal(0, spread / np.sqrt(d), (k, d))
    truth = rng.choice(k, n, p=rng.dirichlet([5.0] * k))
    return rng.normal(means[truth]), truth


def installed(module: str) -> bool:
    return find_spec(module) is not None


def best_time(job: Job, repeats: int = 3) -> tuple[float, Any]:
    """The shortest of several runs in seconds, and the job's result."""
    times = []
    for _ in range(repeats):
        time.sleep(0.1)  # OpenMP threads of the library before keep spinning for a while
        began = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - began)
    return min(times), result


def looped(job: Job, times: int) -> Job:
    """For jobs too short to time one by one."""
    return lambda: [job() for _ in range(times)][-1]


def compare(ours: Job, peers: dict[str, Job], repeats: int = 3) -> dict[str, str]:
    """Table cells: our time, and how many times as long each peer takes."""
    seconds = best_time(ours, max(repeats, 2))[0]  # the first run may compile
    ratios = {name: f"{best_time(job, repeats)[0] / seconds:.1f}x" for name, job in peers.items()}
    return {"zentroid": duration(seconds), **ratios}


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(title: str, rows: list[dict[str, Any]]) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([str(row.get(column, "–")) for column in columns] for row in rows)]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
