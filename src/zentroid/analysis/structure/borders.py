"""The borders between neighbouring bells, and which of them run through a valley."""

from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms.bells import Bells
from zentroid.algorithms.views import FEW_DIRECTIONS
from zentroid.analysis.structure.valley import MARKED, SHALLOW, valley
from zentroid.metrics.partition import linked_sets

CLEAR = 1.9  # the score that a valley needs if no other border was tried in vain
_CLEAR_IF_ALIKE = 1.0  # the same between bells of one shape, which are seldom mere tiles of something larger
_ALIKE = (4, 64)  # the likeness from which bells begin to count as of one shape, and do in full
_PER_DOUBLING = 0.68  # of the borders tried in vain
_OVERLAPPING = -0.2  # below this score one bell is the other's tail, and no valley could have come up by chance
_THIN = 1.2  # log density
_ALONG = (1 / (1 + np.exp(np.linspace(-5, 5, 15))))[:, None, None, None]


@dataclass(frozen=True)
class Borders:
    """The fewest borders that connect the bells of each island, shallowest first."""

    bells: int
    ends: np.ndarray
    scores: np.ndarray
    cut: np.ndarray  # those that part groups

    @classmethod
    def between(cls, Z: np.ndarray, labels: np.ndarray, bells: Bells, islands: np.ndarray) -> "Borders":
        """A ring is tiled with many bells, and some border among them looks deep by chance. So the hurdle rises with
        the shallower borders per deeper one, as in Benjamini and Hochberg's procedure.
        """
        found = sorted(_scored(Z, labels, bells, islands))
        scores, ends = np.array([row[0] for row in found]), np.array([row[1:] for row in found], int).reshape(-1, 2)
        tried = scores > _OVERLAPPING
        shallower: np.ndarray = np.cumsum(tried) - tried
        hurdles = CLEAR + _PER_DOUBLING * np.log2(1 + shallower / np.arange(len(scores), 0, -1))
        hurdles[shallower == 0] = np.interp(np.log(bells.likeness), np.log(_ALIKE), [CLEAR, _CLEAR_IF_ALIKE])
        return cls(len(islands), ends, scores, np.maximum.accumulate(scores > hurdles))

    @property
    def deepest(self) -> float:
        return float(self.scores[self.cut].max(initial=0))

    def without(self, border: int) -> "Borders":
        return replace(self, cut=self.cut & (np.arange(len(self.cut)) != border))

    def capped(self, borders: np.ndarray, limits: np.ndarray) -> "Borders":
        scores = self.scores.copy()
        scores[borders] = np.minimum(scores[borders], limits)
        return replace(self, scores=scores)

    def sets(self, cut: np.ndarray) -> np.ndarray:
        """Per bell, its set once the borders are cut."""
        return linked_sets(self.bells, *self.ends[~cut].T)


def _scored(Z: np.ndarray, labels: np.ndarray, bells: Bells, islands: np.ndarray) -> list[tuple[float, int, int]]:
    """Kruskal's tree over the highest passes."""
    pairs = np.argwhere(np.triu(islands[:, None] == islands, 1))
    depth = SHALLOW if Z.shape[1] <= FEW_DIRECTIONS else MARKED
    summits, heights, found = np.arange(len(islands)), bells.heights, []
    for ends in pairs[np.argsort(-_passes(bells, *pairs.T), kind="stable")]:
        tops = summits[ends]
        if tops[0] != tops[1]:
            # A thin bell, such as background noise, touches everything and must not join two dense ones.
            a, b = tops if heights[tops].min() - heights[ends].min() > _THIN + Z.shape[1] / 4 else ends
            freedom = min(bells.counts[a] + bells.counts[b] + 2 * bells.likeness, len(Z))
            score = valley(Z[labels == a], Z[labels == b], bells.covariances[[a, b]].mean(axis=0), freedom, depth)
            found.append((score, int(ends[0]), int(ends[1])))
            summits[np.isin(summits, tops)] = tops[heights[tops].argmax()]
    return found


def _passes(bells: Bells, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The log density where two bells meet, sought along their ridgeline (Ray and Lindsay 2005)."""
    first, second, step = bells.precisions[a], bells.precisions[b], (bells.means[b] - bells.means[a])[:, :, None]
    places = np.linalg.solve((1 - _ALONG) * first + _ALONG * second, _ALONG * (second @ step))
    from_first = bells.heights[a] - (places * (first @ places)).sum(axis=(2, 3)) / 2
    from_second = bells.heights[b] - ((places - step) * (second @ (places - step))).sum(axis=(2, 3)) / 2
    return np.minimum(from_first, from_second).max(axis=0)
