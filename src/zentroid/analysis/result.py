"""The one frozen result. Groups appear under their numbers, which count from 1; in arrays, 0 is no group."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from zentroid.analysis.audit.space import Components
from zentroid.analysis.grouping.cross_table import CrossTable
from zentroid.analysis.options import Options
from zentroid.analysis.selection.choice import Choice
from zentroid.analysis.selection.sweep import SweepRow
from zentroid.analysis.stability.verdict import Evidence, Verdict
from zentroid.findings import Finding
from zentroid.methods.base import Dendrogram, Density, Method
from zentroid.model.preparation import Preparation


@dataclass(frozen=True)
class Trait:
    column: str
    level: int  # -2 very low, -1 low, 0 middling, 1 high, 2 very high
    counted: bool  # the column holds counts, so "many" and "few" suit it


@dataclass(frozen=True)
class Name:
    """Distinct among the groups of a result, once every part is worded. With no part at all, it is all rows."""

    traits: tuple[Trait, ...] = ()
    layer: Literal["inner", "middle", "outer"] | None = None  # for groups round a common centre
    ordinal: int | None = None  # from 1, for groups that nothing else tells apart
    given: str | None = None  # by the user or by the previous model; it replaces the rest


@dataclass(frozen=True)
class Condition:
    """above < value <= up_to, in original units."""

    column: str
    above: float | None
    up_to: float | None


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]  # all hold
    precision: float  # share of the rows it picks that are members
    recall: float  # share of the members that it picks
    accuracy: float  # share of all rows that it gets right


@dataclass(frozen=True)
class Spread:
    sd: float
    quantiles: tuple[float, ...]  # 5, 25, 50, 75 and 95 %


@dataclass(frozen=True)
class Group:
    number: int
    name: Name
    size: int  # fitted rows
    assigned: int  # rows given to it afterwards: outliers and incomplete rows
    weight: float  # the fitted rows' summed weight; without row weights, the size
    center: dict[str, Any]  # the members' means in original units, or their commonest level
    center_sd: dict[str, float]  # the same on the clustered scale, in standard deviations from the overall mean
    spread: dict[str, Spread]  # in original units
    withinss: float
    silhouette: float | None
    stability: float  # mean Jaccard overlap over refits
    apart: bool  # the data thins out between it and every other group
    typical: tuple[str, ...]  # keys of the most central members, or their row numbers where the table has no key
    rule: Rule | None
    new: bool  # it has no match in the previous model


@dataclass(frozen=True)
class Column:
    """A clustered column."""

    name: str
    mean: float  # of the fitted rows, in original units
    spread: Spread
    log_offset: float | None  # if it is clustered on a log scale
    decimals: int  # enough to show its centres with
    gaps: int  # missing values
    separation: float  # its share of the sum of squares between groups

    @property
    def logged(self) -> bool:
        return self.log_offset is not None


@dataclass(frozen=True)
class Descriptor:
    """How a set-aside column differs between the groups."""

    column: str
    levels: tuple[str, ...]  # the values that make up most of some group; empty for a numeric column
    by_group: dict[int, tuple[float, ...]]  # each level's share; for a numeric column, its mean alone
    overall: tuple[float, ...]
    strength: float  # Cramér's V or the correlation ratio, 0..1, corrected for chance


@dataclass(frozen=True)
class Picture:
    """At most 3,000 fitted rows to draw."""

    values: np.ndarray  # a column per clustered column, in original units
    scaled: np.ndarray  # the same after logs, scaling and column weights
    plane: np.ndarray  # two columns: the original values where there are one or two, else the first components
    plane_centers: np.ndarray  # in the order of Result.groups
    components: Components | None  # the plane's, where it is made of components
    groups: np.ndarray
    silhouettes: np.ndarray
    neighbouring: dict[int, np.ndarray]  # k -> groups, numbered to match the chosen ones as far as they can
    kmeans: np.ndarray | None  # what k-means gave, where the shape check overruled it
    known: np.ndarray | None  # positions in Result.compare.labels; -1 where the label is missing
    roles: np.ndarray | None  # DBSCAN: 0 noise, 1 border, 2 core


@dataclass(frozen=True)
class Result:
    source: str  # the input's file name, without its folder; "" for a frame or an array
    rows_file: str  # "rows.csv", "rows.xlsx" or "rows.parquet"; its column `fitted` marks the rows of the fit
    options: Options
    preparation: Preparation
    rows: int
    rows_used: int  # noise included
    noise: int  # fitted rows that a density method left without a group
    ungrouped: int  # rows without a group: noise, and rows with no value to go by
    columns: tuple[Column, ...]
    set_aside: dict[str, str]  # column -> reason code
    types: dict[str, str]  # of the columns that are clustered or describe the groups
    key: str | None  # the column that names a row
    method: Method
    k: int
    verdict: Verdict
    evidence: Evidence  # read Group.apart rather than its `apart`
    choice: Choice  # `splits_next` is a group number
    groups: tuple[Group, ...]  # by number
    withinss: float
    betweenss: float
    totss: float
    explained: float
    silhouette: float | None
    iterations: int | None
    sweep: tuple[SweepRow, ...]
    sweep_method: Method
    sampled: int | None  # rows behind silhouette, sweep, verdict and stability, where those are estimates
    profiled: int | None  # rows behind spreads, rules, descriptors and cross tables, where those are estimates
    descriptors: tuple[Descriptor, ...]  # strongest first
    pca: Components | None  # with the option `pca`
    without_pca: CrossTable | None  # the groups found on all columns, against these
    compare: CrossTable | None
    previous: CrossTable | None  # the previous model's groups, by name, against these
    picture: Picture
    dendrogram: Dendrogram | None  # `labels` holds group numbers
    density: Density | None
    findings: tuple[Finding, ...]  # "group" and "groups" hold group numbers
