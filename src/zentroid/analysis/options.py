"""Every option of an analysis, defined once for Python and the command line."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

from zentroid.errors import InputError
from zentroid.table.options import ReadOptions

Method = Literal["auto", "kmeans", "ward", "single", "complete", "average", "dbscan", "hdbscan"]
Scale = Literal["z", "z-sample", "robust", "none"]


@dataclass(frozen=True, kw_only=True)
class Reading(ReadOptions):
    """How a table is read, and where it is worked on."""

    memory: str | None = None
    """A memory budget, such as 2GB. Default: half of what is free."""
    scheduler: str | None = None
    """A Dask scheduler's address, or "local" for workers on this machine."""
    lang: Literal["de", "en"] | None = None
    """The language of names, messages and report. Default: from the locale."""

    @classmethod
    def given(cls, values: Mapping[str, Any]) -> Self:
        """From Python's keywords, where one name may stand for a list of them, and a number for its spelling."""
        types = {option.name: option.type for option in fields(cls)}
        for name in values.keys() - types.keys():
            meant = [_ELSEWHERE[name]] if name in _ELSEWHERE else get_close_matches(name, types, n=3) or list(types)
            raise InputError(
                "There is no option {option}. Choose one of: {meant}.", option=name, meant=", ".join(meant)
            )
        return cls(**{name: _as_type(value, types[name]) for name, value in values.items() if value is not None})

    def __post_init__(self) -> None:
        super().__post_init__()
        for option in fields(self):
            value = getattr(self, option.name)
            allowed = choices(option.type)
            if allowed and value is not None and value not in allowed:
                raise not_a_choice(flag(option.name), str(value), allowed)


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    """How a table is analysed."""

    k: int | None = None
    """The number of groups. Default: chosen."""
    k_max: int | None = None
    """The largest number of groups to consider."""
    columns: list[str] | None = None
    """The columns to cluster; the others describe the groups. Default: chosen."""
    exclude: list[str] | None = None
    """Columns not to cluster."""
    method: Method = "auto"
    """auto is k-means unless the groups' shape rules it out."""
    metric: str = "euclidean"
    """The distance, for single, complete and average linkage, dbscan and hdbscan."""
    height: float | None = None
    """Where to cut the tree of a hierarchical method, instead of k."""
    eps: float | None = None
    """The radius of dbscan, in scaled units. Default: from the k-distance curve."""
    min_samples: int | None = None
    """The neighbours that make a row dense, for dbscan and hdbscan."""
    min_cluster_size: int | None = None
    """The smallest group of hdbscan."""
    scale: Scale = "z"
    """z divides by n (as scikit-learn), z-sample by n-1 (as R); robust uses median and quartiles."""
    transform: Literal["auto", "none", "log"] = "auto"
    """auto takes logs of strongly skewed non-negative columns."""
    pca: float | None = None
    """Cluster on this many principal components, or on this share of the variance."""
    starts: int = 25
    """Independent starts of k-means."""
    max_iter: int = 1000
    """The cap on iterations of k-means."""
    outliers: Literal["aside", "keep"] = "aside"
    """keep fits on wild rows too."""
    missing: Literal["auto", "drop", "fill"] = "auto"
    """Leave rows with gaps out of the fit, or fill the gaps."""
    weights: str | None = None
    """A column of row weights."""
    column_weights: dict[str, float] | None = None
    """A deliberate weight per column, as in revenue=2."""
    compare: str | None = None
    """A column of known labels: never clustered, but set against the groups."""
    previous: Path | None = None
    """A saved model whose group numbers and names carry over."""
    names: list[str] | None = None
    """Your own names for the groups, in the order of their numbers."""
    seed: int = 0
    """The same table, options and seed always give the same answer."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least in _WHOLE_NUMBERS.items():
            value = getattr(self, name)
            if value is not None and not (hasattr(value, "__index__") and least <= value < 2**32):
                raise InputError(
                    "{option} must be a whole number of at least {least}, not {value}.",
                    option=flag(name),
                    least=least,
                    value=str(value),
                )
        if not isinstance(self.column_weights, dict | None):
            raise InputError("--column-weights takes pairs of column and weight, such as revenue=2.")
        positive = [(name, getattr(self, name)) for name in ("height", "eps", "pca")]
        for name, value in positive + [("column_weights", weight) for weight in (self.column_weights or {}).values()]:
            if value is not None and not (hasattr(value, "__float__") and 0 < value < math.inf):
                raise InputError("{option} must be a number above 0, not {value}.", option=flag(name), value=str(value))
        for name, methods in _ONLY_FOR.items():
            if getattr(self, name) != getattr(Options, name) and self.method not in methods:
                raise InputError(
                    "{option} does not apply to --method {method}. Leave it out, or choose one of: {methods}.",
                    option=flag(name),
                    method=self.method,
                    methods=", ".join(methods),
                )
        if self.k is not None and self.height is not None:
            raise InputError("-k and --height both say where to cut the tree. Give one of them.")
        if self.k is not None and self.k_max is not None and self.k > self.k_max:
            raise InputError("-k is above --k-max. Give one of them.")
        if self.names is not None and len({name.strip() for name in self.names} - {""}) < len(self.names):
            raise InputError("--names must give each group a name of its own. Change the empty or repeated one.")

    def changed(self) -> dict[str, Any]:
        """Those that differ from their defaults. A path is cut to its name, because people pass results on."""
        return {
            option.name: value.name if isinstance(value, Path) else value
            for option in fields(self)
            if (value := getattr(self, option.name)) != option.default
        }

    def for_table(self, present: Collection[str]) -> Self:
        """With "a,b" read as two columns, unless the table has one of that name."""

        def split(names: list[str] | None) -> list[str] | None:
            return names and [n for name in names for n in ([name] if name in present else re.split(", *", name))]

        return replace(self, columns=split(self.columns), exclude=split(self.exclude))


_WHOLE_NUMBERS = {"k": 1, "k_max": 2, "min_samples": 1, "min_cluster_size": 2, "starts": 1, "max_iter": 1, "seed": 0}
_ELSEWHERE = {"n_clusters": "k", "centers": "k", "n_init": "starts", "nstart": "starts", "random_state": "seed"}
_TREES = ("ward", "single", "complete", "average")
_ONLY_FOR = {
    "k": ("auto", "kmeans", *_TREES, "hdbscan"),
    "metric": (*_TREES[1:], "dbscan", "hdbscan"),
    "height": _TREES,
    "eps": ("dbscan",),
    "min_samples": ("dbscan", "hdbscan"),
    "min_cluster_size": ("hdbscan",),
}


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "-k" if name == "k" else "--" + name.replace("_", "-")


def not_a_choice(option: str, value: str, allowed: list[str]) -> InputError:
    return InputError(
        "{option} cannot be {value}. Choose one of: {allowed}.", option=option, value=value, allowed=", ".join(allowed)
    )


def _as_type(value: Any, annotation: Any) -> Any:
    if annotation == list[str] | None and not isinstance(value, Mapping):
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return [str(item) for item in value] if several else [str(value)]
    if annotation == Path | None:
        return Path(value)
    return str(value) if annotation == str | None else value


def choices(annotation: Any) -> list[str]:
    """The values of a Literal, also of an optional one."""
    parts = (annotation, *get_args(annotation))
    return [value for part in parts if get_origin(part) is Literal for value in get_args(part)]
