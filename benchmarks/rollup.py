"""The roll-up of 10 million invoice lines, beside the same query in Polars alone."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

from benchmarks.frame import best_time, duration, print_table
from zentroid.analysis.options import Options
from zentroid.analysis.rollup.stage import roll_up_for
from zentroid.api.progress import Progress
from zentroid.api.source import opened

LINES = 10_000_000
SHAPES = ((100_000, 20), (1_000_000, 3))  # customers, and lines per invoice
REPEATS = 2


def invoice_lines(customers: int, lines_per_invoice: int) -> pl.DataFrame:
    rng, invoices = np.random.default_rng(0), LINES // lines_per_invoice
    invoice = np.sort(rng.integers(invoices, size=LINES))
    customer = (customers * rng.random(invoices) ** 2).astype(int)[invoice]
    return pl.DataFrame(
        {
            "invoice": invoice,
            "customer_id": customer,
            "date": np.datetime64("2024-01-01") + invoice * 730 // invoices,
            "product": pl.Series([f"An article with the number {n}" for n in range(5000)])[
                rng.integers(5000, size=LINES)
            ],
            "quantity": rng.integers(1, 6, LINES) * np.where(invoice % 50 == 0, -1, 1),
            "price": rng.lognormal(2, 0.5, LINES).round(2),
            "country": pl.Series([f"Country {n}" for n in range(20)])[customer % 20],
        }
    )


def with_zentroid(path: Path) -> pl.DataFrame:
    options = Options(by="customer_id")
    with opened(path, options, Progress(), roll_up=roll_up_for(options, None)) as source:
        return pl.concat(part.read() for part in source.table.parts)


def with_polars(scan: Callable[[], pl.LazyFrame], engine: str) -> pl.DataFrame:
    """With the columns and their types known beforehand."""
    amount, date, bought = pl.col("amount"), pl.col("date"), pl.col("amount") > 0
    units = (
        scan()
        .with_columns(amount=pl.col("quantity") * pl.col("price"))
        .group_by("customer_id")
        .agg(
            pl.sum("amount", "quantity"),
            last=date.filter(bought).max(),
            first=date.filter(bought).min(),
            orders=pl.col("invoice").filter(bought).n_unique(),
            returned=amount.clip(None, 0).sum(),
            rows=pl.len(),
            country=pl.col("country").mode().first(),
        )
    )
    days = [(pl.max("last") - pl.col(day)).dt.total_days().alias(day) for day in ("last", "first")]
    return units.with_columns(days, per_order=amount / pl.col("orders")).sort("customer_id").collect(engine=engine)


def run() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        parquet, text = Path(folder, "log.parquet"), Path(folder, "log.csv")
        scans = {parquet: partial(pl.scan_parquet, parquet), text: partial(pl.scan_csv, text, try_parse_dates=True)}
        for customers, lines in SHAPES:
            invoice_lines(customers, lines).write_parquet(parquet)
            pl.scan_parquet(parquet).sink_csv(text)
            for path, scan in scans.items():
                seconds, ours = best_time(partial(with_zentroid, path), REPEATS)
                peers = [
                    best_time(partial(with_polars, scan, engine), REPEATS) for engine in ("streaming", "in-memory")
                ]
                fastest, theirs = min(peers, key=lambda peer: peer[0])
                same = ["customer_id", "orders", "amount", "country"]
                assert_frame_equal(ours[same], theirs[same], check_dtypes=False)
                row = {"file": path.suffix[1:], "customers": f"{ours.height:,}", "lines per invoice": lines}
                times = {"zentroid": duration(seconds), "Polars alone": duration(fastest)}
                rows.append(row | times | {"ratio": f"{seconds / fastest:.1f}"})
    print_table("10 million invoice lines rolled up to customers", rows)
