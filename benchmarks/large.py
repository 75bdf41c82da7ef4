"""The whole command on Parquet tables of 1, 10 and 100 million rows. Needs 25 GB of temporary disk space."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from benchmarks.frame import blobs, duration, print_table

PART = 1_000_000


def measured(*words: object) -> str:
    """Time and peak resident memory of a zentroid command."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-m", "zentroid", *map(str, words)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0
    return f"{duration(time.perf_counter() - began)}, {peak / 2**20:.0f} MiB"


def run() -> None:
    X, rng, rows = blobs(PART, 8, 5, 10)[0], np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        table, written = Path(folder, "table"), 0
        table.mkdir()
        measured("demo", "--out", Path(folder, "demo"))  # compiles
        for parts in (1, 10, 100):
            for part in range(written, parts):
                frame = pl.DataFrame(X + rng.normal(0, 0.1, X.shape))
                frame.write_parquet(table / f"{part:03}.parquet", row_group_size=100_000)
            written = parts
            with tempfile.TemporaryDirectory() as out:
                analysed = measured("analyse", table, "--memory", "1GB", "--out", out)
                model = Path(out, "model.json").replace(Path(folder, "model.json"))
            with tempfile.TemporaryDirectory() as out:
                assigned = measured("assign", model, table, "--memory", "1GB", "--out", out)
            rows.append({"rows": f"{parts * PART:,}", "analyse": analysed, "assign": assigned})
    print_table("8 columns from Parquet to labelled rows, with --memory 1GB", rows)
