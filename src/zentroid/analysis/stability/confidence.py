"""How sure each row's group is."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.kmeans import nearest, search
from zentroid.methods.data import Sample
from zentroid.model.assigners import Assigner, Centers

_ANCHORS = 120
_SHARPEST = 0.04  # however well the refits agree, a row this close to a border is in doubt


@dataclass(frozen=True)
class Confidence:
    """The share of refits that would keep a row in its group, estimated from how far it lies from the border."""

    anchors: np.ndarray
    owners: np.ndarray
    widths: np.ndarray  # per group: how far from the border the doubt reaches

    @classmethod
    def of(cls, sample: Sample, labels: np.ndarray, assigner: Assigner | None, kept: np.ndarray) -> "Confidence":
        """Each group's mean confidence comes out as `kept`."""
        if isinstance(assigner, Centers):
            anchors, owners = assigner.point_array, assigner.group_array
        else:
            anchors, owners = _anchors(sample.values, labels)
        member = labels >= 0
        margins, labels = cls(anchors, owners, kept).margins(sample.values[member], labels[member]), labels[member]
        widths = np.geomspace(_SHARPEST, 4, 32)
        means = np.array([np.bincount(labels, _share(margins, width)) for width in widths]) / np.bincount(labels)
        return cls(anchors, owners, widths[np.abs(means - kept).round(3).argmin(axis=0)])

    def __call__(self, X: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return _share(self.margins(X, labels), self.widths[labels])

    def margins(self, X: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """0 halfway between the row's own group and the next, 1 at an anchor of its own."""
        margins = np.ones(len(X), np.float32)
        if self.owners.max() == 0:
            return margins
        order = np.argsort(labels.astype(np.uint16), kind="stable")
        for group, rows in enumerate(np.split(order, np.cumsum(np.bincount(labels))[:-1])):
            if len(rows):
                members, own = X.take(rows, axis=0), self.owners == group
                near, far = (np.sqrt(nearest(members, self.anchors[side])[1]) for side in (own, ~own))
                margins[rows] = (far - near) / np.maximum(far + near, 1e-300)
        return margins


def _share(margins: np.ndarray, widths: np.ndarray | float) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(margins / np.float32(widths))


def _anchors(X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points that trace each group's shape."""
    parts = []
    for group in range(labels.max() + 1):
        members = X[labels == group]
        cells = max(1, min(len(members) // 4, round(_ANCHORS * len(members) / len(X))))
        parts.append(search(members, cells, starts=1, seed=0, effort=0, max_iter=10).best.centers)
    return np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
