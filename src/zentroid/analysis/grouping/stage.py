"""The grouping stage: every row of the table gets its group, and the groups are counted, numbered and merged."""

import operator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from msgspec import structs

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.merging import merged_as_before, merged_labels, merged_numbering
from zentroid.analysis.grouping.numbering import Numbering, by_size, carried_over, old_labels
from zentroid.analysis.grouping.tally import Counter, Tally, Totals
from zentroid.analysis.options import Options
from zentroid.analysis.selection.stage import Selection
from zentroid.analysis.size_limits import SizeLimits
from zentroid.blocks.chunks import map_chunks
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.methods.base import Clustering
from zentroid.methods.data import Data
from zentroid.methods.prototypes import reaches, saved_assigner
from zentroid.metrics.partition import group_means
from zentroid.model.model import Model, Placement, SavedGroup

_ANCHOR_ROWS = 3000


@dataclass(frozen=True)
class Grouping:
    clustering: Clustering  # of the distinct rows
    unmerged: Clustering  # the same before the user's merges
    merged: np.ndarray  # per label of the selection, its label here
    limits: SizeLimits | None  # if rows were moved to meet them
    model: Model  # its groups are numbered label + 1, and have no names
    placement: Placement  # of every sample row, under those numbers
    keeps_labels: bool  # some rows have a group that the model alone would not give back
    tally: Tally
    totals: Totals
    numbering: Numbering
    findings: tuple[Finding, ...]

    @property
    def k(self) -> int:
        return self.clustering.k

    @property
    def labels(self) -> np.ndarray:
        """Of every sample row; -1 for none."""
        return self.placement.group - 1

    @property
    def distances(self) -> np.ndarray:
        return self.placement.distance


def size_limits(audit: Audit, options: Options) -> SizeLimits | None:
    """They hold among all rows that get a group, whether fitted or assigned."""
    rows = audit.table.rows
    limits = SizeLimits.of(options, int((rows.missing < rows.values.shape[1]).sum()))
    if limits is not None and not audit.table.is_whole:
        raise InputError("Size limits need all rows in memory at once. Raise --memory, or analyse a sample.")
    return limits


def group(audit: Audit, selection: Selection, options: Options, previous: Model | None) -> Grouping:
    table, clustering, findings = audit.table, selection.clustering, selection.findings
    if not table.is_whole:
        finished = selection.method.finish(clustering, lambda: table.derive(audit.space.fitted_rows))
        clustering, findings = finished, (*findings, *(() if finished is clustering else finished.findings))
    model = _model(audit, selection, clustering, options.seed)
    placement, limits = model.place(table.rows.values), size_limits(audit, options)
    groups, fitted = placement.group, table.rows.fitted
    if not model.assigner.is_exact:
        groups, own = groups.copy(), clustering.labels[audit.data.inverse] + 1
        model = structs.replace(model, agreement=float(np.mean((groups[fitted] == own)[own > 0])))
        if table.is_whole:
            groups[fitted] = own
    if limits is not None and (model.assigner.offsets or not limits.hold(groups - 1)):
        model, groups = _within(limits, model, audit)
        placement = model.place(table.rows.values)
        model = structs.replace(model, agreement=float(np.mean(placement.group == groups)))
        clustering = replace(clustering, labels=_of_most_copies(groups[fitted] - 1, audit.data, clustering.k))
        findings = (*findings, Finding("size_limits", least=limits.least, most=limits.most, rows=limits.rows))
    else:
        limits = None
    keeps_labels, placement = not np.array_equal(groups, placement.group), placement._replace(group=groups)
    tally, totals = _counted(audit, clustering, model, placement)
    numbering = by_size(totals)
    same = np.arange(clustering.k)
    grouping = Grouping(
        clustering, clustering, same, limits, model, placement, keeps_labels, tally, totals, numbering, findings
    )
    if previous is not None:
        grouping = _following(previous, grouping, audit, options)
    if options.merge:
        merged = merged_labels(options.merges, grouping.numbering)
        numbering = merged_numbering(grouping.numbering, merged)
        grouping = replace(_merged(grouping, merged, audit, options), numbering=numbering)
    return grouping


def _following(previous: Model, grouping: Grouping, audit: Audit, options: Options) -> Grouping:
    """With the previous model's numbers, and with its merges unless another number of groups is asked for."""
    labels = grouping.labels[np.argsort(audit.table.rows.positions)]
    old = old_labels(previous, audit.table.sample.frame, labels)
    merged = merged_as_before(previous, old, labels, grouping.k)
    if merged.max() + 1 < grouping.k and not (options.k or options.k_max):
        grouping, labels = _merged(grouping, merged, audit, options), np.append(merged, -1)[labels]
        finding = Finding("merged_again", groups=np.flatnonzero(np.bincount(merged) > 1).tolist(), k=len(merged))
        grouping = replace(grouping, findings=(*grouping.findings, finding))
    return replace(grouping, numbering=carried_over(grouping.numbering, previous, old, labels))


def _model(audit: Audit, selection: Selection, clustering: Clustering, seed: int) -> Model:
    data = audit.data
    X = data.X if len(data.X) == len(data.inverse) else data.X[data.inverse]
    labels = clustering.labels[data.inverse]
    assigner = saved_assigner(clustering, X, labels, selection.path.metric, seed)
    assigned = assigner.nearest(X if labels.min() >= 0 else X[labels >= 0])
    limits = reaches(assigned.distances, assigned.groups, clustering.k)
    groups = tuple(SavedGroup(label + 1, "", None, float(reach)) for label, reach in enumerate(limits))
    numbered = assigner.regrouped(np.arange(clustering.k) + 1)
    return Model(selection.method.name, groups, audit.space.preparation, numbered)  # type: ignore[arg-type]


def _within(limits: SizeLimits, model: Model, audit: Audit) -> tuple[Model, np.ndarray]:
    """The model with the offsets that meet the limits, and each row's group. Equal rows may be parted to meet them."""
    rows, assigner, preparation = audit.table.rows, model.assigner, model.preparation
    if not assigner.is_exact:
        raise InputError(
            "The groups of --method {method} have no borders that could be moved to meet size limits. "
            "Use --method kmeans, mixture or medoids.",
            method=model.method,
        )
    grouped = np.flatnonzero(rows.missing < rows.values.shape[1])

    @np.errstate(over="ignore", invalid="ignore")
    def costs(chunk: slice) -> np.ndarray:
        by_point = np.nan_to_num(assigner.costs(preparation.scaled(rows.values[grouped[chunk]]), preparation))
        by_point = np.minimum(by_point - by_point.min(axis=1, keepdims=True), 1e9)  # an outlier's would swamp the rest
        return np.column_stack([by_point[:, assigner.group_array == number].min(axis=1) for number in model.names])

    labels, offsets = limits.met(np.concatenate(map_chunks(costs, len(grouped), len(preparation.owners))))
    groups = np.zeros(len(rows.values), np.int32)
    groups[grouped] = labels + 1
    moved = structs.replace(assigner, offsets=tuple(offsets[assigner.group_array - 1].tolist()))
    return structs.replace(model, assigner=moved), groups


def _of_most_copies(labels: np.ndarray, data: Data, k: int) -> np.ndarray:
    """Per distinct row, the label that most of its copies have."""
    pairs, copies = np.unique(data.inverse.astype(np.int64) * k + labels, return_counts=True)
    rows, labels = np.divmod(pairs[np.argsort(copies, kind="stable")], k)
    commonest = np.empty(len(data.X), np.intp)
    commonest[rows] = labels  # the last one stays
    if len(np.unique(commonest)) < k:
        raise InputError(
            "So many rows are equal that the size limits would leave a group with nothing of its own. "
            "Lower --min-size, raise --max-size, or cluster more columns."
        )
    return commonest


def _counted(audit: Audit, clustering: Clustering, model: Model, placement: Placement) -> tuple[Tally, Totals]:
    table, few = audit.table, audit.data.of_every_group(clustering.labels, _ANCHOR_ROWS)
    anchors = model.preparation.unprojected(group_means(few.values, few.weights, clustering.labels[few.rows])[0])
    counter = Counter(table.screen, audit.space, model, anchors)
    tally = counter.count(table.rows, placement) if table.is_whole else reduce(operator.add, table.visit(counter))
    if table.screen.fills_missing and not tally.fitted[1:].all():
        raise InputError(
            "One of the {k} groups would rest on filled-in values alone. Choose a smaller -k, or --missing drop.",
            k=clustering.k,
        )
    return tally, Totals(tally.sums, anchors, model.preparation)


def _merged(grouping: Grouping, merged: np.ndarray, audit: Audit, options: Options) -> Grouping:
    """With each label g replaced by merged[g], and numbered by size."""
    model = structs.replace(grouping.model, unmerged=tuple(grouping.model.fitted_groups.tolist()))
    numbers, reach = np.r_[0, merged + 1].astype(np.int32), np.array([group.reach for group in model.groups])
    groups = tuple(SavedGroup(g + 1, "", None, float(reach[merged == g].max())) for g in range(merged.max() + 1))
    model = structs.replace(model, groups=groups, assigner=model.assigner.regrouped(numbers))
    clustering = grouping.clustering.relabelled(merged)
    placement = model.place(audit.table.rows.values)._replace(group=numbers[grouping.placement.group])
    if (limits := size_limits(audit, options)) is not None and not limits.hold(placement.group - 1):
        raise InputError("The merged group has more rows than --max-size allows. Raise it, or merge other groups.")
    tally, totals = _counted(audit, clustering, model, placement)
    return replace(
        grouping,
        clustering=clustering,
        merged=merged[grouping.merged],
        model=model,
        placement=placement,
        tally=tally,
        totals=totals,
        numbering=by_size(totals),
        findings=tuple(finding.regrouped(merged) for finding in grouping.findings),
    )
