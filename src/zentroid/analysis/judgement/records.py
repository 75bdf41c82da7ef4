"""What the judgement is asked, and what it answers. Labels count from 0, largest group first; -1 is noise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from zentroid.findings import Finding

STABLE, DOUBTFUL = 0.75, 0.6  # mean Jaccard indices, after Hennig 2007

Verdict = Literal["separated", "reproducible", "arbitrary"]
Confidence = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (any rows, their labels) -> 0..1; can be pickled
Refit = Callable[
    [np.ndarray, np.ndarray, np.ndarray, int], np.ndarray
]  # (rows, weights, labels so far, seed) -> labels


@dataclass(frozen=True)
class Request:
    method: str = "auto"
    k: int | None = None
    k_max: int | None = None
    height: float | None = None
    metric: str = "euclidean"
    scale: str = "z"
    column_weights: dict[str, float] | None = None
    eps: float | None = None
    min_samples: int | None = None
    min_cluster_size: int | None = None
    starts: int = 25
    max_iter: int = 1000
    seed: int = 0


@dataclass(frozen=True)
class SweepRow:
    k: int
    withinss: float
    drop: float | None  # share of the previous k's withinss that this k removes
    explained: float
    silhouette: float | None
    smallest: int  # rows
    starts_at_best: int | None = None
    distinct_solutions: int | None = None
    worst_start: float | None = None  # share by which the worst start's withinss exceeds the best


@dataclass(frozen=True)
class Choice:
    """Why this k."""

    reason: str  # a code, such as "given"
    criteria: dict[str, int]  # a criterion's code, and the k that it favours
    alternatives: tuple[int, ...]  # best first
    splits_next: int | None  # label


@dataclass(frozen=True)
class Evidence:
    """Why this verdict."""

    score: float
    threshold: float
    apart: tuple[bool, ...]  # per label: does the data thin out between this group and every other?


@dataclass(frozen=True)
class Shown:
    """The rows that pictures are drawn from, and what is known about them."""

    rows: np.ndarray  # positions in X: at most 3,000, and every group is among them
    silhouettes: np.ndarray  # NaN for noise
    neighbouring: dict[int, np.ndarray]  # labels at the values of k round the chosen one, that one included
    kmeans: np.ndarray | None  # the labels that k-means gave, where the shape check overruled it


@dataclass(frozen=True)
class Dendrogram:
    merges: np.ndarray  # SciPy's linkage matrix
    labels: np.ndarray  # of its leaves
    cut: float  # height


@dataclass(frozen=True)
class Density:
    eps: float
    min_samples: int
    k_distances: np.ndarray  # ascending, thinned to at most 3,000
    roles: np.ndarray  # per row of X: 0 noise, 1 border, 2 core


@dataclass(frozen=True)
class Judgement:
    method: str
    k: int
    verdict: Verdict
    labels: np.ndarray  # per row of X
    centers: np.ndarray  # the members' means
    iterations: int | None
    silhouette: float | None  # noise left out
    silhouettes: np.ndarray  # the mean per label; NaN where there is none
    choice: Choice
    evidence: Evidence
    sweep: tuple[SweepRow, ...]
    sweep_method: str  # whose fits the sweep shows
    stability: np.ndarray  # per label: mean Jaccard overlap over refits
    confidence: Confidence
    refit: Refit
    shown: Shown
    sampled: int | None  # rows behind the diagnostics, where those are estimates
    findings: tuple[Finding, ...]  # labels stand under the keys "group" and "groups"
    dendrogram: Dendrogram | None = None
    density: Density | None = None
