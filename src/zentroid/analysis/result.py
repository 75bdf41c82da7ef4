"""The one frozen result. Groups appear under their numbers, which count from 1; in arrays, 0 is no group."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from zentroid.analysis.audit.space import Components
from zentroid.analysis.grouping.cross_table import CrossTable
from zentroid.analysis.options import Options
from zentroid.analysis.profile.records import Curves, Layer, Measure, Name, OtherGroup, Outcome, Profile, Rule
from zentroid.analysis.selection.choice import Choice
from zentroid.analysis.selection.sweep import SweepRow
from zentroid.analysis.stability.verdict import Evidence, Verdict
from zentroid.findings import Finding
from zentroid.methods.base import Dendrogram, Density, Method
from zentroid.model.preparation import Preparation
from zentroid.table.text.dialect import Dialect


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
    center: dict[str, Any]  # the members' mean in original units, share of yes, or commonest level
    center_sd: dict[str, float]  # the same on the clustered scale, in standard deviations from the overall mean
    spread: dict[str, Spread]  # of numbers and ratings, in original units
    withinss: float
    silhouette: float | None
    stability: float  # mean Jaccard overlap over refits
    apart: bool  # the data thins out between it and every other group
    layer: Layer | None  # where groups lie round a common centre
    typical: tuple[str, ...]  # keys of the most central members, or their row numbers where the table has no key
    members: tuple[str, ...]  # all their keys, where the table has a few hundred named rows at most
    rule: Rule | None
    new: bool  # it has no match in the previous model

    @property
    def rows(self) -> int:
        return self.size + self.assigned


@dataclass(frozen=True)
class Column:
    """A clustered column."""

    name: str
    mean: float  # of the fitted rows, in original units; NaN for a category
    spread: Spread | None  # of a number or rating
    log_offset: float | None  # if it is clustered on a log scale
    decimals: int  # enough to show its centres with
    gaps: int  # missing values
    separation: float  # its share of the sum of squares between groups

    @property
    def logged(self) -> bool:
        return self.log_offset is not None


@dataclass(frozen=True)
class RowsFile:
    """The labelled rows as they are written. Their column `fitted` marks the rows of the fit."""

    name: str  # "rows.csv", "rows.xlsx" or "rows.parquet"
    dialect: Dialect | None  # of a CSV file
    plain_numbers: bool  # any program reads them, since they have no units, separators or unusual missing values
    renamed: dict[str, str]  # input columns whose names the added ones need
    durations: tuple[str, ...]  # clustered columns of time spans
    times: tuple[str, ...]  # and of times of day


@dataclass(frozen=True)
class Picture:
    """At most 3,000 fitted rows to draw."""

    values: np.ndarray  # a column per clustered column, in original units
    positions: np.ndarray  # in the frame of the audit's sample
    keys: tuple[str, ...]  # where the groups have `members`
    plane: (
        np.ndarray
    )  # two columns: the original values of one or two columns without levels, else the first components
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
    rows_file: RowsFile
    options: Options
    preparation: Preparation
    scale: str  # the option's value, with auto settled
    rows: int
    rows_used: int  # noise included
    filled: int  # fitted rows with missing values
    noise: int  # fitted rows that a density method left without a group
    ungrouped: int  # rows without a group: noise, and rows with no value to go by
    columns: tuple[Column, ...]
    identifiers: tuple[str, ...]  # columns that have another value in each row
    computed: tuple[str, ...]  # columns that a roll-up made
    percentages: tuple[str, ...]  # columns in which 0.12 is to be shown as 12 %
    titles: dict[str, str]  # column -> the label that the file gives it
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
    profiled: int | None  # rows behind spreads, names and rules, where those are estimates
    profiles: dict[str, Profile]  # of the clustered columns
    telling: tuple[Measure, ...]  # the few of their measures that say most about the groups, best first
    descriptors: tuple[Profile, ...]  # of the other columns, in the table's order
    outcome_profiles: tuple[Profile, ...]
    outcomes: tuple[Outcome, ...]
    curves: Curves | None
    other_solutions: dict[int, tuple[OtherGroup, ...]]  # by k
    pca: Components | None  # with the option `pca`
    without_pca: CrossTable | None  # the groups found on all columns, against these
    compare: CrossTable | None
    previous: CrossTable | None  # the previous model's groups, by name, against these
    picture: Picture
    dendrogram: Dendrogram | None  # `labels` holds group numbers
    density: Density | None
    findings: tuple[Finding, ...]  # "group" and "groups" hold group numbers

    @property
    def is_steered(self) -> bool:
        """Whether merges or size limits may have changed the groups that the method found."""
        is_merged = any(finding.code in ("merged", "merged_again") for finding in self.findings)
        return bool(is_merged or self.options.min_size or self.options.max_size)
