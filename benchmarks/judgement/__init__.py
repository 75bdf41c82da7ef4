"""How often the calls made unaided are wrong. Every table goes through `zentroid.analyse` without options."""

import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import cluster, impute, preprocessing
from sklearn.metrics import adjusted_rand_score, silhouette_score

import zentroid
from benchmarks.frame import print_table
from benchmarks.judgement.tables import GROUPED, structureless


def run(seed: int = 0, draws: int = 10) -> None:
    false_alarms(seed)
    known_groups(seed, draws)


def false_alarms(seed: int) -> None:
    rng, alarms = np.random.default_rng(seed), defaultdict(lambda: defaultdict(list))
    for n in (30, 80, 300, 2000, 20_000):
        for d in (1, 2, 3, 5, 10, 20):
            for family, X in structureless(rng, n, d).items():
                separated = zentroid.analyse(X, starts=5).to_dict()["verdict"] == "separated"
                for name in (family, "all"):
                    alarms[name][f"{n:,} rows"].append(separated)
    rows = [
        {"table": name, **{size: f"{sum(calls)} of {len(calls)}" for size, calls in alarms[name].items()}}
        for name in sorted(alarms, key=lambda name: name == "all")
    ]
    print_table("Tables without groups that are called separated", rows)


def known_groups(seed: int, draws: int) -> None:
    rows = []
    for family, generate in GROUPED.items():
        rng = np.random.default_rng([seed, zlib.crc32(family.encode())])
        calls = [_calls(X, [truth]) for X, truth in (generate(rng) for _ in range(draws))]
        rows.append({"table": family, **_summary(calls)})
    print_table(f"Tables with known groups, {draws} of each kind", rows)


def labelled_sets(folder: Path) -> None:
    """`name.data.gz` holds the rows and each `name.labels*.gz` a labelling, in which 0 is noise."""
    names = sorted(path.name.removesuffix(".data.gz") for path in folder.glob("*.data.gz"))
    calls = [
        _calls(
            np.loadtxt(folder / f"{name}.data.gz"), [np.loadtxt(file) - 1 for file in folder.glob(f"{name}.labels*")]
        )
        for name in names
    ]
    rows = [{"set": name, **_summary([call])} for name, call in zip(names, calls, strict=True)]
    print_table("Labelled sets", [*rows, {"set": f"all {len(calls)}", **_summary(calls)}])


def real_tables(folder: Path) -> None:
    """Each CSV file has the known classes in its column `class`."""
    scores = {}
    for path in sorted(folder.glob("*.csv")):
        table = pl.read_csv(path, infer_schema_length=None)
        truth, table = table["class"].to_numpy(), table.drop("class")
        analyses = (zentroid.analyse(table, k=k) for k in (None, len(set(truth))))
        labelings = [analysis.rows["group"].fill_null(0) for analysis in analyses] + _textbook(table, len(set(truth)))
        scores[path.stem] = [adjusted_rand_score(truth, labels) for labels in labelings]
    scores[f"all {len(scores)}"] = np.mean(list(scores.values()), axis=0).tolist()
    titles = "no hints", "k given", "k-means, best silhouette", "k-means, k given"
    rows = [{"table": name} | {t: f"{s:.2f}" for t, s in zip(titles, own, strict=True)} for name, own in scores.items()]
    print_table("Adjusted Rand index on real tables", rows)


def _textbook(table: pl.DataFrame, classes: int) -> list[np.ndarray]:
    """scikit-learn's k-means on z-scores: at the best silhouette for k from 2 to 10, and at the number of classes."""
    X = preprocessing.scale(impute.SimpleImputer().fit_transform(table.select(pl.selectors.numeric()).to_numpy()))
    *tried, given = (cluster.KMeans(k, n_init=10, random_state=0).fit_predict(X) for k in (*range(2, 11), classes))
    return [max(tried, key=lambda labels: silhouette_score(X, labels)), given]


def _calls(X: np.ndarray, truths: list[np.ndarray]) -> tuple[float, ...]:
    """Against the labelling that fits best."""
    analysis = zentroid.analyse(X)
    result, groups = analysis.to_dict(), analysis.rows["group"].fill_null(0).to_numpy()
    ari, k = max((adjusted_rand_score(truth[truth >= 0], groups[truth >= 0]), truth.max() + 1) for truth in truths)
    offered = [result["k"], *result["k_alternatives"][:2]]
    return ari, k == result["k"], k in offered, result["verdict"] == "separated", result["method"] == "kmeans"


def _summary(calls: list[tuple[float, ...]]) -> dict[str, str]:
    ari, *shares = np.mean(calls, axis=0)
    names = ("k right", "k in first three", "separated", "k-means")
    return {"adjusted Rand": f"{ari:.2f}", **{name: f"{share:.0%}" for name, share in zip(names, shares, strict=True)}}
