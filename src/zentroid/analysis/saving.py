"""The model that is saved: the fit's, with final numbers, centres to read and a baseline for drift."""

from dataclasses import replace

import numpy as np

from zentroid.analysis.fit import Fit
from zentroid.analysis.result import Result
from zentroid.analysis.succession import Numbering
from zentroid.model.drift import Baseline, histogram
from zentroid.model.model import Model
from zentroid.model.prototypes import SEVERAL

_BASELINE_ROWS = 50_000


def saved_model(fit: Fit, numbering: Numbering, result: Result) -> Model:
    tame = np.flatnonzero(fit.extent.rows.wildness <= 1)  # a wild row would show through the mean and deviation
    values = fit.extent.rows.values[tame[:: -(-len(tame) // _BASELINE_ROWS)]]
    groups = tuple(
        replace(
            fit.model.groups[label],
            group=group.number,
            center=None if group.size < SEVERAL else {c: None if np.isnan(v) else v for c, v in group.center.items()},
        )
        for label, group in zip(numbering.order, result.groups, strict=True)
    )
    sizes = {group.number: group.size + group.assigned for group in result.groups}
    baseline = Baseline(sizes, min(fit.tally.strangers, sum(sizes.values())), tuple(map(histogram, values.T)))
    return replace(fit.model, groups=groups, highest_number=numbering.highest, baseline=baseline)
