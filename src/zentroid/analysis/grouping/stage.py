"""The grouping stage: every row of the table gets its group, and the groups are counted and numbered."""

import operator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from msgspec import structs

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.numbering import Numbering, by_size, carried_over
from zentroid.analysis.grouping.tally import Counter, Tally, Totals
from zentroid.analysis.options import Options
from zentroid.analysis.selection.stage import Selection
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.methods.base import Clustering
from zentroid.methods.prototypes import reaches, saved_assigner
from zentroid.metrics.partition import group_means
from zentroid.model.model import Model, SavedGroup

_ANCHOR_ROWS = 3000


@dataclass(frozen=True)
class Grouping:
    clustering: Clustering  # of the distinct rows
    model: Model  # its groups are numbered label + 1, and have no names
    labels: np.ndarray  # of every sample row; -1 for none
    distances: np.ndarray  # of every sample row, as the model measures them
    keeps_labels: bool  # the fitted rows have the clustering's labels, which the model alone would not give back
    tally: Tally
    totals: Totals
    numbering: Numbering
    findings: tuple[Finding, ...]

    @property
    def k(self) -> int:
        return self.clustering.k


def group(audit: Audit, selection: Selection, options: Options, previous: Model | None) -> Grouping:
    table, clustering, findings = audit.table, selection.clustering, selection.findings
    if not table.is_whole:
        finished = selection.method.finish(clustering, lambda: table.derive(audit.space.fitted_rows))
        clustering, findings = finished, (*findings, *(() if finished is clustering else finished.findings))
    grouping = _counted(audit, clustering, _model(audit, selection, clustering, options.seed), findings)
    if previous is not None:
        in_table_order = grouping.labels[np.argsort(table.rows.positions)]
        numbering = carried_over(grouping.numbering, previous, table.sample.frame, in_table_order)
        grouping = replace(grouping, numbering=numbering)
    return grouping


def _model(audit: Audit, selection: Selection, clustering: Clustering, seed: int) -> Model:
    data = audit.data
    X = data.X if len(data.X) == len(data.inverse) else data.X[data.inverse]
    labels = clustering.labels[data.inverse]
    assigner = saved_assigner(clustering, X, labels, selection.method.distance, seed)
    assigned = assigner.nearest(X if labels.min() >= 0 else X[labels >= 0])
    limits = reaches(assigned.distances, assigned.groups, clustering.k)
    groups = tuple(SavedGroup(label + 1, "", None, float(reach)) for label, reach in enumerate(limits))
    numbered = assigner.regrouped(np.arange(clustering.k) + 1)
    return Model(selection.method.name, groups, audit.space.preparation, numbered)  # type: ignore[arg-type]


def _counted(audit: Audit, clustering: Clustering, model: Model, findings: tuple[Finding, ...]) -> Grouping:
    table, data, rows = audit.table, audit.data, audit.table.rows
    own = clustering.labels[data.inverse]
    keeps_labels = table.is_whole and not model.assigner.is_exact
    few = data.of_every_group(clustering.labels, _ANCHOR_ROWS)
    anchors = model.preparation.unprojected(group_means(few.values, few.weights, clustering.labels[few.rows])[0])
    counter = Counter(table.screen, audit.space, model, anchors, own if keeps_labels else None)
    placement = model.place(rows.values)
    tally = counter.count(rows, placement) if table.is_whole else reduce(operator.add, table.visit(counter))
    if table.screen.fills_missing and not tally.fitted[1:].all():
        raise InputError(
            "One of the {k} groups would rest on filled-in values alone. Choose a smaller -k, or --missing drop.",
            k=clustering.k,
        )
    labels = placement.group - 1
    if not model.assigner.is_exact:
        model = structs.replace(model, agreement=float(np.mean((labels[rows.fitted] == own)[own >= 0])))
    if keeps_labels:
        labels[rows.fitted] = own
    totals = Totals(tally.sums, anchors, model.preparation)
    numbering = by_size(totals.sums.weight, totals.centers_sd)
    return Grouping(clustering, model, labels, placement.distance, keeps_labels, tally, totals, numbering, findings)
