"""Runs the report's R snippet on each case, and keeps the answers in r_answers.json.

PYTHONPATH=tests python tests/report/r_answers.py
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from examples import customers, load_curves, subscribers

import zentroid
from zentroid.api.demo import PENGUINS
from zentroid.report import snippets
from zentroid.report.language import Language

ANSWERS = Path(__file__).with_suffix(".json")
WEIGHTED = customers().with_columns(n=pl.row_index() % 3 + 1)
AWKWARD = customers().select(
    pl.col("besuche").alias('Käufe "je" \\Monat'),
    pl.when(pl.row_index() != 7).then(np.exp(pl.col("umsatz") / 400).round(2)).alias("distance"),
)
FORMATTED = customers().select(
    (pl.col("besuche") - 5).round(1).cast(pl.String).str.replace_many({".": ",", "-": "−"}),
    pl.when(pl.row_index() == 7)
    .then(pl.lit("k.A."))
    .otherwise(pl.col("umsatz").cast(pl.String).str.replace(r"(\d)(\d{3})", "$1.$2") + ",50 EUR")
    .alias("umsatz"),
)
WIDE = customers().select(
    *(
        (pl.col(name) + pl.row_index() % (i + 2)).alias(f"{name} {i}")
        for name in ("besuche", "umsatz")
        for i in range(15)
    ),
    member=pl.col("gruppe_wahr").replace_strict({"A": "ja"}, default="nein"),
)
CREDITS = customers().select(
    "besuche", np.exp(pl.col("umsatz") / 250).round(2) * pl.when(pl.row_index() % 90 == 5).then(-0.01).otherwise(1)
)
# A table, how it is saved, and the options.
CASES = {
    "customers": (customers(), {}, {}),
    "as R scales": (customers(), {}, {"scale": "z-sample"}),
    "unscaled, one column": (customers(), {}, {"scale": "none", "columns": ["umsatz"]}),
    "robust, column weights": (customers(), {}, {"scale": "robust", "column_weights": {"umsatz": 2}}),
    "row weights": (WEIGHTED, {}, {"weights": "n", "pca": 1}),
    "penguin components": (pl.read_csv(PENGUINS, null_values="NA"), {}, {"pca": 2}),
    "formatted cells": (FORMATTED, {"separator": ";"}, {}),
    "many columns": (WIDE, {}, {}),
    "yes and no": (WIDE, {"separator": ";"}, {"columns": ["member", "umsatz 1"], "types": {"member": "number"}}),
    "logs of credit notes": (CREDITS, {}, {}),
    "every type": (subscribers()[0], {}, {"columns": ["contract:months"], "types": {"hour": "cycle:24"}}),
    **{f"rows scaled: {kind}": (load_curves(), {}, {"row_scale": kind}) for kind in ("center", "z", "share")},
    "logs, a gap, decimal commas": (AWKWARD, {"separator": ";", "decimal_comma": True}, {"transform": "log"}),
}


def analysed(case, folder):
    """The case's result, with its rows file in the folder."""
    table, dialect, options = CASES[case]
    table.write_csv(folder / "table.csv", **dialect)
    analysis = zentroid.analyse(folder / "table.csv", k=3, method="kmeans", **options)
    analysis.save(folder)
    return analysis.result


def answer(result, folder):
    program = snippets.r(result, Language("de")) + '\ncat("\\n", format(fit$tot.withinss, digits = 12), fit$size)'
    (folder / "snippet.R").write_text(program, "utf-8")
    printed = subprocess.check_output(
        ["Rscript", "snippet.R"], cwd=folder, env=os.environ | {"LC_ALL": "C.UTF-8"}, encoding="utf-8"
    )
    withinss, *sizes = printed.splitlines()[-1].split()
    return {"withinss": float(withinss), "sizes": [int(size) for size in sizes]}


if __name__ == "__main__":
    answers = {"R": subprocess.check_output(["Rscript", "-e", "cat(R.version.string)"], text=True)}
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            answers[case] = answer(analysed(case, Path(folder)), Path(folder))
    ANSWERS.write_text(json.dumps(answers, indent=2) + "\n")
