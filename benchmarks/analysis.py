"""The whole analysis by size, method and file format, and the command's wait."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import cluster, metrics, preprocessing

import zentroid
from benchmarks.frame import best_time, blobs, duration, print_table

METHODS = ("mixture", "medoids", "spectral", "density", "ward", "single", "average", "dbscan", "hdbscan")


def once(job) -> str:
    return duration(best_time(job, 1)[0])


def textbook(X) -> None:
    """Only chooses k: 2 to 10, with 25 starts and the silhouette of each."""
    X = preprocessing.scale(X)
    for k in range(2, 11):
        labels = cluster.KMeans(k, n_init=25, random_state=0).fit_predict(X)
        metrics.silhouette_score(X, labels, sample_size=min(len(X), 10_000), random_state=0)


def with_categories(n: int, categories: int, numbers: int) -> pl.DataFrame:
    """Five classes, in columns of four levels and in numbers."""
    rng, levels = np.random.default_rng(n), pl.Series(["red", "green", "blue", "grey"])
    classes = rng.integers(5, size=n)
    steps = np.cumsum(rng.dirichlet(np.full(4, 0.7), (categories, 5)), axis=2)[:, :, :-1]
    answers = {f"q{j}": levels.gather((rng.random((n, 1)) > own[classes]).sum(axis=1)) for j, own in enumerate(steps)}
    return pl.DataFrame(answers | {f"x{j}": rng.normal(size=5)[classes] + rng.normal(size=n) for j in range(numbers)})


def numbers(n: int, d: int) -> pl.DataFrame:
    return pl.DataFrame(blobs(n, d, 5, 8, seed=n + d)[0])


def by_size(folder: Path) -> None:
    sizes = [(n, d) for n in (300, 30_000, 3_000_000) for d in (2, 20, 200) if n * d < 10**8]
    tables = {f"{n:,} x {d}": partial(numbers, n, d) for n, d in [*sizes, (5000, 2000)]}
    for n, categories, others in (3000, 12, 8), (30_000, 12, 8), (1_000_000, 12, 8), (3000, 120, 80):
        name = f"{n:,} x {categories + others}, {categories} of them categories"
        tables[name] = partial(with_categories, n, categories, others)
    rows = []
    for name, make in tables.items():
        table = make()
        seconds, analysis = best_time(partial(zentroid.analyse, table), 2 if table.height < 10**6 else 1)
        row = {"rows x columns": name, "analyse": duration(seconds)}
        if table.height * table.width < 10**6 and pl.String not in table.dtypes:
            row["textbook loop"] = f"{best_time(partial(textbook, table.to_numpy()), 1)[0] / seconds:.0f}x"
        row["another k"] = once(partial(analysis.with_options, k=analysis.result.k + 1))
        row |= {"assign": once(partial(analysis.model.assign, table)), "save": once(partial(analysis.save, folder))}
        rows.append(row)
    print_table("From a frame in memory", rows)


def by_method() -> None:
    rows = []
    for n, d in (300, 20), (30_000, 2), (30_000, 20), (30_000, 200), (3_000_000, 20):
        table = numbers(n, d)
        times = {method: once(partial(zentroid.analyse, table, method=method)) for method in METHODS}
        rows.append({"rows x columns": f"{n:,} x {d}"} | times)
    print_table("By method", rows)


def command(folder: Path) -> None:
    def wait(*words: object, cache: str = "warm") -> str:
        env = os.environ | {"NUMBA_CACHE_DIR": str(folder / cache), "PYTHONDONTWRITEBYTECODE": ""}
        job = partial(subprocess.run, [sys.executable, *map(str, words)], check=True, capture_output=True, env=env)
        return duration(best_time(job, 2 if cache == "warm" else 1)[0])

    demo = ("-m", "zentroid", "demo", "--out", folder / "demo")
    waits = {
        "importing pandas, scikit-learn and pyplot": wait("-c", "import pandas, sklearn.cluster, matplotlib.pyplot"),
        "`--help`": wait("-m", "zentroid", "--help"),
        "`demo`": wait(*demo),
        "`demo`, the first run": wait(*demo, cache="cold"),
        "`assign`, 344 rows": wait("-m", "zentroid", "assign", demo[-1], zentroid.PENGUINS, "--out", folder / "rows"),
    }
    for n, suffixes in {30_000: ("parquet", "csv", "xlsx"), 3_000_000: ("parquet", "csv")}.items():
        table = pl.DataFrame(blobs(n, 20, 5, 8)[0].round(3))
        for suffix in suffixes:
            path = folder / f"table.{suffix}"
            {"parquet": table.write_parquet, "csv": table.write_csv, "xlsx": table.write_excel}[suffix](path)
            waits[f"`analyse`, {n:,} x 20, {suffix}"] = wait("-m", "zentroid", "analyse", path, "--out", folder / "out")
    print_table("The command", [{"job": job, "time": time} for job, time in waits.items()])


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for method in ("auto", *METHODS):  # compiles
            zentroid.analyse(blobs(5000, 3, 3, 8)[0], method=method).save(Path(folder, "sizes"))
        zentroid.analyse(with_categories(1000, 6, 2))
        by_size(Path(folder, "sizes"))
        by_method()
        command(Path(folder))
