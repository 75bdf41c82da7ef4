"""What every method offers, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from zentroid.blocks.source import Blocks
from zentroid.findings import Finding
from zentroid.methods.data import Data, Sample
from zentroid.model.assigners import Assigner

if TYPE_CHECKING:
    from zentroid.methods.path import Path

WeightedBlocks = Blocks[tuple[np.ndarray, np.ndarray | None]]  # rows in the clustered space, and their weights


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
    roles: np.ndarray  # per row: 0 noise, 1 border, 2 core


@dataclass(frozen=True)
class Clustering:
    """One division of some rows. Labels count from 0 without holes, and -1 is noise."""

    labels: np.ndarray
    assigner: Assigner | None = None  # None where the method has no rule for other rows
    findings: tuple[Finding, ...] = ()  # labels stand under the keys "group" and "groups"
    iterations: int | None = None
    starts: np.ndarray | None = None  # each independent start's withinss over the best
    dendrogram: Dendrogram | None = None
    density: Density | None = None

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    def relabelled(self, labels: np.ndarray) -> "Clustering":
        """With each label g replaced by labels[g], which reorders or merges the groups."""
        with_noise, tree = np.append(labels, -1), self.dendrogram
        return replace(
            self,
            labels=with_noise[self.labels],
            assigner=self.assigner and self.assigner.regrouped(labels),
            dendrogram=tree and replace(tree, labels=with_noise[tree.labels]),
        )


@dataclass(frozen=True)
class Guide:
    """The groups that the data itself holds, by which a method may choose its settings or start its search."""

    labels: np.ndarray  # of `Data.sample`; all 0 where there are no such groups
    separated: bool  # density valleys part some of them
    assigner: Assigner | None = None  # of the model that draws them, if one does

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


@dataclass(frozen=True)
class Method:
    """A way to divide rows. Its fields are its options, and take their values from the options of the same name.

    A method needs only `name` and `fit`. One that shares work between values of k, or chooses k itself, gives a
    `Path` of its own instead.
    """

    name: ClassVar[str]
    variant: ClassVar[str | None] = None  # where one name stands for several models, which of them this is
    takes_k: ClassVar[bool] = True
    finds_k: ClassVar[bool] = False  # its groups come from a density level, so that there is no sweep over k
    compact: ClassVar[bool] = True  # its groups lie round their centres, as silhouettes and sums of squares assume
    resamples: ClassVar[int] = 12  # bootstrap refits that it can afford

    @classmethod
    def suiting(cls, data: Data) -> "type[Method]":
        """The variant for these rows."""
        return cls

    def fit(self, sample: Sample, k: int, rng: np.random.Generator, start: np.ndarray | None = None) -> Clustering:
        """At most k groups among these weighted rows. `start` are labels that it may try beside its own starts."""
        raise NotImplementedError

    def path(self, data: Data, guide: Guide) -> "Path":
        from zentroid.methods.path import Path

        return Path(self, data, guide)

    def finish(self, clustering: Clustering, blocks: Callable[[], WeightedBlocks]) -> Clustering:
        """For a streamed table: the sample's clustering, with its assigner improved on all rows if that can be done."""
        return clustering
