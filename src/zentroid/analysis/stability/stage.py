"""The stability stage: refits on resamples and in other coordinates, and the verdict that follows."""

from dataclasses import dataclass

import numpy as np

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.options import Options
from zentroid.analysis.selection.stage import Selection
from zentroid.analysis.stability.confidence import Confidence
from zentroid.analysis.stability.refitting import refitting
from zentroid.analysis.stability.sensitivity import Refits
from zentroid.analysis.stability.verdict import Evidence, Verdict, evidence, qualifications, verdict
from zentroid.analysis.structure.stage import Structure
from zentroid.findings import Finding
from zentroid.methods.bootstrap import bootstrap
from zentroid.model.metric import SELF_SCALING

_REFITTED_ROWS = 3000


@dataclass(frozen=True)
class Stability:
    jaccard: np.ndarray  # per label: the mean overlap with its best match over the refits
    confidence: Confidence
    evidence: Evidence
    verdict: Verdict
    without_pca: tuple[np.ndarray, np.ndarray] | None  # some rows' labels from all columns, and their reported ones
    findings: tuple[Finding, ...]


def assess(audit: Audit, structure: Structure, selection: Selection, grouping: Grouping, options: Options) -> Stability:
    data, clustering = audit.data, grouping.clustering
    few = data.of_every_group(clustering.labels, _REFITTED_ROWS)
    labels, refit = clustering.labels[few.rows], refitting(selection, grouping)
    jaccard, kept = bootstrap(few, labels, refit, selection.method.resamples, data.rng("bootstrap"))
    found, separated = evidence(clustering.labels[data.sample.rows], clustering.k, structure.natural)
    outcome = verdict(separated, jaccard)
    refits = Refits(few, labels, refit, options.seed)
    findings = [*qualifications(found, separated, jaccard, structure.natural, selection.separated > 1)]
    without_pca, preparation = None, audit.space.preparation
    is_scaled = (
        len(preparation.numeric) == len(preparation.variables) and selection.path.metric.name not in SELF_SCALING
    )
    if options.pca is not None:
        rows = audit.table.rows
        values = rows.values[np.flatnonzero(rows.fitted)[data.firsts[few.rows]]]
        without_pca = refits.on(audit.space.scaled(values)), labels
    # An arbitrary division changes under anything, and categories and some metrics have no scaling to change.
    elif outcome != "arbitrary" and clustering.k > 1 and is_scaled:
        findings += refits.without_deciding_column(preparation)
        findings += refits.under_other_scaling(preparation, audit.space.scale)
    confidence = Confidence.of(few, labels, clustering.assigner, kept)
    return Stability(jaccard, confidence, found, outcome, without_pca, tuple(findings))
