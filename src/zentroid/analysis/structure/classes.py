"""The natural groups of a table with categories: latent classes, or the segments that their likelihood suggests."""

import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.mixture.latent import Fitter, find_classes
from zentroid.analysis.structure.discovery import find_natural
from zentroid.analysis.structure.natural import Natural
from zentroid.methods.data import Data
from zentroid.methods.latent import LatentClassModel, classes, group_labels
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import closed_up, linked_sets

_MOST_CLASSES = 20


def find_latent(data: Data) -> Natural:
    """The test between classes is weak with few columns, so groups that the numbers alone show are a floor for k."""
    sample, coded = data.sample, data.coded.take(data.sample.rows)
    numbers = [number.position for number in data.coding.numbers]
    in_numbers = find_natural(sample.values[:, numbers], data.rng("natural")) if len(numbers) > 1 else None
    fewest = min(max(in_numbers.parts if in_numbers else 1, 2), _MOST_CLASSES)
    found = find_classes(_of_independent_rows(data), fewest=fewest, most=_MOST_CLASSES)
    assigner = classes(found.mixture, found.groups, data)
    labels = group_labels(assigner, coded)
    # Classes with no evidence of a valley between them are one region.
    touching = np.array([border.components for border in found.borders if not (found.separated and border.evidence)])
    sets = linked_sets(found.mixture.k, *touching.reshape(-1, 2).astype(np.intp).T)
    components = mixture.most_probable(found.mixture, coded)
    regions = closed_up(cross_table(labels, sets[components]).argmax(axis=1)[labels])
    score, threshold = found.score, found.threshold
    if not regions.any() and in_numbers is not None and in_numbers.is_separated:
        regions, score, threshold = in_numbers.regions, in_numbers.score, in_numbers.threshold
    shares = mixture.responsibilities(found.mixture, coded)
    # Where classes were merged, the path counts other things than groups.
    path = found.path[1:] if found.k == found.mixture.k else []
    ranked = [point.k for point in sorted(path, key=lambda point: point.criterion)]
    return Natural(
        labels,
        regions,
        score,
        threshold,
        LatentClassModel.variant,
        assigner,
        crossing=float(1 - shares.max(axis=1).mean()),
        component_counts=tuple(ranked[:3]) or (1,),
    )


def _of_independent_rows(data: Data) -> Fitter:
    if data.units is None:
        return data.fitter
    return Fitter.as_evidence(data.coded.take(np.unique(data.units, return_index=True)[1]), data.seed)
