"""The groups that the data itself holds, if it holds any."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zentroid.algorithms.bells import Bells
from zentroid.algorithms.graph import crossing_share
from zentroid.algorithms.neighbours import Neighbours
from zentroid.algorithms.views import View


@dataclass(frozen=True)
class Natural:
    labels: np.ndarray  # per point
    blocs: np.ndarray  # per point: the sets of groups that gaps part
    score: float  # of the clearest gap
    threshold: float
    method: str = "kmeans"  # that draws these groups; k-means where nothing is known of their shape
    assign: Callable[[np.ndarray], np.ndarray] | None = None
    mixture: tuple[View, Bells, np.ndarray] | None = None  # with each component's group
    near: Neighbours | None = None
    bell_counts: tuple[int, ...] = (1,)  # of the most probable mixtures, best first

    @classmethod
    def none(cls, rows: int, score: float, threshold: float, bell_counts: tuple[int, ...] = (1,)) -> "Natural":
        return cls(np.zeros(rows, np.intp), np.zeros(rows, np.intp), score, threshold, bell_counts=bell_counts)

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def parts(self) -> int:
        """The number of sets of groups that density valleys part."""
        return int(self.blocs.max()) + 1

    @property
    def is_separated(self) -> bool:
        return bool(self.blocs.any())

    @cached_property
    def crossing(self) -> float:
        return self.crossing_of(self.labels)

    def crossing_of(self, labels: np.ndarray) -> float:
        """The share of the links between neighbours that lead into another group."""
        return 0.0 if self.near is None else crossing_share(self.near, labels)
