"""What a refit takes over from the previous model, so that only the data makes a difference."""

from collections.abc import Collection
from typing import Any

import msgspec
import numpy as np

from zentroid.analysis.options import Options
from zentroid.model.model import Model

_CHOSEN = ("given", "previous", "segments", "k_max")  # reasons for a k that the data did not show


def with_heritage(model: Model, options: Options, reason: str, separated: int) -> Model:
    """`reason` is why k was taken, and `separated` the number of groups that density valleys part."""
    changed = options.changed()
    settings = {name: changed[name] for name in Options.named("inherited") if name in changed}
    return msgspec.structs.replace(
        model,
        na=None if options.na is None else tuple(options.na),
        settings=msgspec.to_builtins(settings, enc_hook=np.generic.item),
        k_found=reason not in _CHOSEN,
        separated=separated,
    )


def inherited_options(given: Collection[str], previous: Model) -> dict[str, Any]:
    """The previous model's, for options that are not given now."""
    overridden = {*given, *(Options.named("of_method") if "method" in given else ()), *["height"] * ("k" in given)}
    before = {"na": None if previous.na is None else list(previous.na)}
    before |= {name: previous.settings.get(name) for name in Options.named("inherited")}
    return {name: value for name, value in before.items() if value is not None and name not in overridden}


def inherited_k(k: int, reason: str, separated: int, options: Options, previous: Model) -> int:
    """The number of groups changes only where the data shows it, and not with a close call between divisions."""
    if options.k or options.k_max or reason in ("height", "density") or (previous.k_found and reason not in _CHOSEN):
        return k
    return len(previous.groups) + max(separated - previous.separated, 0)
