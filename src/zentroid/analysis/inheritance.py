"""What a refit takes over from the previous model, so that only the data makes a difference."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from zentroid.analysis.judgement.records import Judgement
from zentroid.analysis.options import Options
from zentroid.model.model import Model

_PREPARATION = ("scale", "transform", "pca", "outliers", "missing", "weights")
_METHOD = ("method", "metric", "height", "eps", "min_samples", "min_cluster_size")
_CHOSEN = ("given", "previous", "segments", "k_max")  # reasons for a k that the data did not show


def with_heritage(model: Model, options: Options, judgement: Judgement) -> Model:
    changed = options.changed()
    return replace(
        model,
        na=None if options.na is None else tuple(options.na),
        settings={name: _plain(changed[name]) for name in (*_PREPARATION, *_METHOD) if name in changed},
        k_found=judgement.choice.reason not in _CHOSEN,
        separated=judgement.choice.criteria.get("gaps", 1),
    )


def inherited_options(given: Collection[str], previous: Model) -> dict[str, Any]:
    """The previous model's, for options that are not given now."""
    names = ["na", *_PREPARATION, *(() if "method" in given else _METHOD)]
    before = {**previous.settings, "na": None if previous.na is None else list(previous.na)}
    if "k" in given:
        before.pop("height", None)
    return {name: before[name] for name in names if before.get(name) is not None and name not in given}


def inherited_k(judgement: Judgement, options: Options, previous: Model) -> int:
    """The number of groups changes only where the data shows it, and not with a close call between divisions."""
    open_to_choice = options.k is None and options.height is None and options.method not in ("dbscan", "hdbscan")
    if not open_to_choice or options.k_max is not None or (previous.k_found and judgement.choice.reason not in _CHOSEN):
        return judgement.k
    return len(previous.groups) + max(judgement.choice.criteria.get("gaps", 1) - previous.separated, 0)


def _plain(value: Any) -> str | int | float:
    return value if isinstance(value, str) else int(value) if value == int(value) else float(value)
