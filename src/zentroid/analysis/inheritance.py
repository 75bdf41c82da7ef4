"""What a refit takes over from the previous model, so that only the data makes a difference."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.options import Options
from zentroid.model.drift import drift
from zentroid.model.model import Model

_CHOSEN = (
    "given",
    "previous",
    "segments",
    "likelihood",
    "size_limits",
    "k_max",
)  # reasons for a k that the data did not show


def with_heritage(model: Model, options: Options, reason: str, separated: int) -> Model:
    """`reason` is why k was taken, and `separated` the number of groups that density valleys part."""
    return msgspec.structs.replace(
        model,
        na=None if options.na is None else tuple(options.na),
        settings=_settings(options),
        k_found=reason not in _CHOSEN,
        separated=separated,
    )


def inherited_options(given: Collection[str], previous: Model) -> dict[str, Any]:
    """The previous model's, for options that are not given now."""
    overridden = {*given, *(Options.named("of_method") if "method" in given else ()), *["height"] * ("k" in given)}
    before = {"na": None if previous.na is None else list(previous.na)}
    before |= {name: previous.settings.get(name) for name in Options.named("inherited")}
    return {name: value for name, value in before.items() if value is not None and name not in overridden}


@dataclass(frozen=True)
class Precedent:
    """The previous model, and what it makes of today's rows."""

    model: Model
    cells: np.ndarray  # per distinct row: the point of the model's assigner that takes it, size limits aside
    groups: np.ndarray  # per point: a number for its group before any merge
    has_moved: bool  # `assign` would report drift, or other columns are clustered

    @classmethod
    def of(cls, model: Model, audit: Audit) -> "Precedent":
        rows, groups = audit.table.rows, model.fitted_groups
        if model.baseline is None or set(model.preparation.names) != set(audit.space.preparation.names):
            return cls(model, np.empty(0, np.intp), groups, True)
        values = model.preparation.read(audit.table.sample.frame)[rows.positions]
        placement = model.place(values)
        sizes = dict(enumerate(np.bincount(placement.group).tolist()))
        moved = drift(model.baseline, model.preparation.variables, values, sizes, int(placement.outlier.sum()))
        by_point = msgspec.structs.replace(model.assigner, groups=tuple(range(len(groups))), offsets=None)
        distinct = values[np.flatnonzero(rows.fitted)[audit.data.firsts]]
        return cls(
            model, by_point.assign(model.preparation.scaled(distinct), model.preparation).groups, groups, bool(moved)
        )

    @property
    def k(self) -> int:
        return len(set(self.groups))

    def still_holds(self, options: Options) -> bool:
        """Whether the same question is asked of data that looks the same."""
        asks_the_same = _settings(options) == self.model.settings and not (options.k or options.k_max)
        return asks_the_same and not self.has_moved

    def inherited_k(self, k: int, reason: str, separated: int, options: Options) -> int:
        """The number of groups changes only where the data shows it, and not with a close call between divisions."""
        model = self.model
        if options.k or options.k_max or reason in ("height", "density") or (model.k_found and reason not in _CHOSEN):
            return k
        return self.k + max(separated - model.separated, 0)


def _settings(options: Options) -> dict[str, Any]:
    changed = options.changed()
    settings = {name: changed[name] for name in Options.named("inherited") if name in changed}
    return msgspec.to_builtins(settings, enc_hook=np.generic.item)
