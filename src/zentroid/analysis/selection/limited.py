"""A selection that can meet size limits: a k that allows them, and for k-means the centres that suit them."""

from collections.abc import Callable
from dataclasses import replace

from zentroid.analysis.options import Options
from zentroid.analysis.selection.stage import Selection
from zentroid.analysis.size_limits import SizeLimits
from zentroid.errors import InputError
from zentroid.methods.kmeans import KMeans


def within_limits(
    select: Callable[[Options], Selection], limits: SizeLimits | None, options: Options, k_before: int | None
) -> Selection:
    """Groups that meet the limits by themselves stay as they are, and so does a runner-up for k that meets them.

    A refit prefers `k_before`, the previous model's number of groups, to any runner-up.
    """
    selection = select(options)
    data = selection.path.data
    if limits is None or limits.hold(selection.clustering.labels, data.counts):
        return selection
    if options.k is not None and options.k not in limits.ks:
        raise InputError(
            "{k} groups cannot each have from {least} to {most} of the {rows} rows. Choose a -k from {fewest} to "
            "{largest}, or change --min-size or --max-size.",
            k=options.k,
            least=limits.least,
            most=limits.most,
            rows=limits.rows,
            fewest=limits.ks[0],
            largest=limits.ks[-1],
        )
    if options.k_max is not None and options.k_max < limits.ks[0]:
        raise InputError(
            "--max-size needs at least {fewest} groups, which is above --k-max. Raise one of them.", fewest=limits.ks[0]
        )
    reason = selection.choice.reason
    if (k := _number_of_groups(selection, limits, options, k_before)) != selection.clustering.k:
        selection, reason = select(replace(options, k=k)), "size_limits"
    if not limits.hold(selection.clustering.labels, data.counts):
        if options.method == "auto" and selection.clustering.assigner is None:  # it has no borders to move
            selection = select(replace(options, k=k, method=KMeans.name))
        fitted = limits.among(len(data.inverse), selection.clustering.k)
        clustering = selection.path.limited(selection.clustering, fitted.least, fitted.most)
        selection = replace(selection, clustering=clustering, choice=replace(selection.choice, splits_next=None))
    return replace(selection, choice=replace(selection.choice, reason=reason))


def _number_of_groups(selection: Selection, limits: SizeLimits, options: Options, k_before: int | None) -> int:
    k, steps, weights = selection.clustering.k, selection.sweep.steps, selection.path.data.scored.weights
    if options.k is not None or not selection.method.takes_k:
        return k
    if k in limits.ks and (k == k_before or selection.choice.reason == "previous"):
        return k
    runners_up = selection.choice.alternatives if selection.sweep.path is selection.path else ()
    meeting = (other for other in runners_up if other in steps and limits.hold(steps[other].labels, weights))
    return next(meeting, min(max(k, limits.ks[0]), limits.ks[-1]))
