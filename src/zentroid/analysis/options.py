"""Every option of an analysis, declared once for Python, the command line and the cached stages."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args, get_origin

from zentroid.errors import InputError
from zentroid.methods import METHODS
from zentroid.table.options import ReadOptions, name_key

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal["auto", *METHODS]

MOST_GROUPS = 1000
STAGES = ("read", "sample", "audit", "structure", "selection", "grouping", "stability", "profile")

# The sections of --help
OUTPUT, COLUMNS, METHOD, READING, LARGE = "Output", "What is clustered", "Method", "Reading the table", "Large tables"
LOGS = "Several rows per unit"


def option(default: Any, section: str, stage: str, **rules: Any) -> Any:
    """An option's field. `stage` is the first that depends on it, and the rules are:

    least, most: it is a whole number within these bounds.
    positive: it is a number above 0, or a dict of such.
    inherited: a refit takes it from the previous model unless it is given.
    of_method: it applies only to the methods that have a field of its name.
    """
    return field(default=default, metadata={"section": section, "stage": stage, **rules})


@dataclass(frozen=True, kw_only=True)
class Reading(ReadOptions):
    """How a table is read, and where it is worked on."""

    memory: str | None = option(None, LARGE, "read")
    """A memory budget, such as 2GB. Default: half of what is free."""
    scheduler: str | None = option(None, LARGE, "read")
    """A Dask scheduler's address, or "local" for workers on this machine."""
    lang: Literal["de", "en"] | None = option(None, OUTPUT, "profile")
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

    @classmethod
    def named(cls, rule: str) -> list[str]:
        """The options that have this rule."""
        return [option.name for option in fields(cls) if option.metadata.get(rule)]

    def __post_init__(self) -> None:
        super().__post_init__()
        for option in fields(self):
            if (value := getattr(self, option.name)) is not None:
                _require_valid(flag(option.name), value, choices(option.type), option.metadata)


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    """How a table is analysed."""

    k: int | None = option(None, METHOD, "selection", least=1, most=MOST_GROUPS)
    """The number of groups. Default: chosen."""
    k_max: int | None = option(None, METHOD, "selection", least=2, most=MOST_GROUPS)
    """The largest number of groups to consider."""
    columns: list[str] | None = option(None, COLUMNS, "audit")
    """The columns to cluster, also as q5_* or revenue:age; the others describe the groups. Default: chosen."""
    exclude: list[str] | None = option(None, COLUMNS, "audit")
    """Columns not to cluster, also as patterns or ranges."""
    outcomes: list[str] | None = option(None, COLUMNS, "audit")
    """The columns that you care about, such as churn: reported by group, and not clustered unless --columns says so."""
    types: dict[str, str] | None = option(None, COLUMNS, "audit")
    """A column's type, as in region=category: number, rating, category, key, or cycle:24. Default: guessed."""
    by: str | None = option(None, LOGS, "read")
    """Roll a transaction log or a panel up to a row for each value of this column, such as customer_id."""
    amount: list[str] | None = option(None, LOGS, "read")
    """The columns whose product is a line's amount, such as quantity price; "" for none. Default: guessed."""
    date: str | None = option(None, LOGS, "read")
    """The log's column of dates; "" for none. Default: guessed."""
    invoice: str | None = option(None, LOGS, "read")
    """The log's column of invoice or order numbers; "" for none. Default: guessed."""
    method: MethodName = option("auto", METHOD, "selection", inherited=True)
    """auto is k-means unless the groups' shape rules it out."""
    metric: str | None = option(None, METHOD, "audit", inherited=True, of_method=True)
    """The distance, for medoids, the linkages but Ward's, dbscan and hdbscan. Default: euclidean, or gower."""
    min_size: float | None = option(None, METHOD, "selection", positive=True, inherited=True)
    """The smallest that a group may be: a share such as 0.1, or a number of rows."""
    max_size: float | None = option(None, METHOD, "selection", positive=True, inherited=True)
    """The largest that a group may be: a share such as 0.4, or a number of rows."""
    merge: list[str] | None = option(None, METHOD, "grouping")
    """Groups to join, as in 2+4, numbered as in the same run without this option."""
    height: float | None = option(None, METHOD, "selection", positive=True, inherited=True, of_method=True)
    """Where to cut the tree of a hierarchical method, instead of k."""
    eps: float | None = option(None, METHOD, "selection", positive=True, inherited=True, of_method=True)
    """The radius of dbscan, in scaled units, or in km with haversine. Default: from the k-distance curve."""
    min_samples: int | None = option(None, METHOD, "selection", least=1, inherited=True, of_method=True)
    """The neighbours that make a row dense, for dbscan and hdbscan."""
    min_cluster_size: int | None = option(None, METHOD, "selection", least=2, inherited=True, of_method=True)
    """The smallest group of hdbscan."""
    scale: Literal["auto", "z", "z-sample", "robust", "common", "none"] = option(
        "auto", COLUMNS, "audit", inherited=True
    )
    """auto is z, or one common scale for many columns of one kind. z-sample divides by n-1; robust uses quartiles."""
    transform: Literal["auto", "none", "log"] = option("auto", COLUMNS, "audit", inherited=True)
    """auto takes logs of strongly skewed non-negative columns."""
    row_scale: Literal["center", "z", "share"] | None = option(None, COLUMNS, "audit", inherited=True)
    """Scale each row first, so that rows group by their pattern and not by their level."""
    pca: float | None = option(None, COLUMNS, "audit", positive=True, inherited=True)
    """Cluster on this many principal components, or on this share of the variance."""
    starts: int = option(25, METHOD, "selection", least=1)
    """Independent starts of k-means."""
    max_iter: int = option(1000, METHOD, "selection", least=1)
    """The cap on iterations of k-means."""
    outliers: Literal["aside", "keep"] = option("aside", COLUMNS, "audit", inherited=True)
    """keep fits on outliers too."""
    missing: Literal["auto", "drop", "fill"] = option("auto", COLUMNS, "audit", inherited=True)
    """Leave rows with missing values out of the fit, or fill the values in."""
    weights: str | None = option(None, COLUMNS, "audit", inherited=True)
    """A column of row weights; "" for none, where a previous model had one."""
    column_weights: dict[str, float] | None = option(None, COLUMNS, "audit", positive=True)
    """A deliberate weight per column, as in revenue=2."""
    compare: str | None = option(None, OUTPUT, "audit")
    """A column of known labels: never clustered, but set against the groups."""
    previous: Path | None = option(None, OUTPUT, "audit")
    """A saved model whose group numbers and names carry over."""
    names: list[str] | None = option(None, OUTPUT, "profile")
    """Your own names for the groups, in the order of their numbers."""
    seed: int = option(0, METHOD, "sample", least=0)
    """The same table, options and seed always give the same answer."""

    def __post_init__(self) -> None:
        if not isinstance(self.column_weights, dict | None):
            raise InputError("--column-weights takes pairs of column and weight, such as revenue=2.")
        super().__post_init__()
        object.__setattr__(self, "weights", self.weights or None)
        if self.by is None and (self.amount, self.date, self.invoice) != (None, None, None):
            raise InputError("--amount, --date and --invoice say how to roll a log up. Give --by as well.")
        if self.k is not None and self.height is not None:
            raise InputError("-k and --height both say where to cut the tree. Give one of them.")
        if self.k is not None and self.k_max is not None and self.k > self.k_max:
            raise InputError("-k is above --k-max. Give one of them.")
        if self.weights is not None and (self.min_size or self.max_size):
            raise InputError("Size limits count rows, so they cannot follow --weights. Leave one of them out.")
        if self.row_scale and self.transform == "log":
            raise InputError("--row-scale takes the values as they are, without --transform log. Give one of them.")
        if self.metric == "precomputed":
            raise InputError(
                "zentroid analyse needs rows with their values, not the distances between them. For a table of "
                'distances, use KMedoids, AgglomerativeClustering or DBSCAN with metric="precomputed" in Python.'
            )
        if self.merge is not None:
            if self.merge and min(len(set(numbers)) for numbers in self.merges) < 2:
                raise InputError("--merge takes the numbers of two or more groups, joined by +, such as 2+4.")
            object.__setattr__(self, "merge", ["+".join(map(str, numbers)) for numbers in self.merges] or None)
        if self.names is not None and len({name.strip() for name in self.names} - {""}) < len(self.names):
            raise InputError("--names must give each group a name of its own. Change the empty or repeated one.")

    @property
    def sets_distances(self) -> bool:
        """Whether the user has chosen the columns' weights, which a mixture would undo."""
        return self.scale == "none" or bool(self.column_weights)

    @property
    def merges(self) -> list[tuple[int, ...]]:
        """The numbers in each entry of `merge`, which Python may also give as a tuple."""
        return [tuple(map(int, re.findall(r"\b\d+\b", entry))) for entry in self.merge or ()]

    def changed(self) -> dict[str, Any]:
        """Those that differ from their defaults. A path is cut to its name, because people pass results on."""
        return {
            option.name: value.name if isinstance(value, Path) else value
            for option in fields(self)
            if (value := getattr(self, option.name)) != option.default
        }

    def first_stage_unlike(self, other: "Options") -> str:
        """The first stage that these options and the other ones may run differently."""
        if self.by is not None and self.types != other.types:  # they decide which columns are averaged
            return STAGES[0]
        unlike = [option for option in fields(self) if getattr(self, option.name) != getattr(other, option.name)]
        return min((option.metadata.get("stage", "read") for option in unlike), key=STAGES.index, default=STAGES[-1])

    def for_table(self, present: Collection[str]) -> Self:
        """With names in the table's letter case, and "a,b" read as two columns unless the table has one so named."""
        by_key = {name_key(name): name for name in present}

        def spelt(name: str | None) -> Any:
            return name if name is None or name in present else by_key.get(name_key(name), name)

        def split(names: list[str] | None) -> list[str] | None:
            return names and [n for name in names for n in ([name] if name in present else re.split(", *", name))]

        changes = {option: spelt(getattr(self, option)) for option in ("weights", "compare", "by", "date", "invoice")}
        changes |= {option: split(getattr(self, option)) for option in ("columns", "exclude", "outcomes")}
        return replace(self, **changes, amount=self.amount and list(map(spelt, self.amount)))


_ELSEWHERE = {"n_clusters": "k", "centers": "k", "n_init": "starts", "nstart": "starts", "random_state": "seed"}


def _require_valid(option: str, value: Any, allowed: list[str], rules: Mapping[str, Any]) -> None:
    if allowed and value not in allowed:
        raise not_a_choice(option, str(value), allowed)
    if "least" in rules and not (hasattr(value, "__index__") and rules["least"] <= value < 2**32):
        raise InputError(
            "{option} must be a whole number of at least {least}, not {value}.",
            option=option,
            least=rules["least"],
            value=str(value),
        )
    if "most" in rules and value > rules["most"]:
        raise InputError("{option} can be at most {most}, not {value}.", option=option, most=rules["most"], value=value)
    for number in (value.values() if isinstance(value, dict) else [value]) if "positive" in rules else ():
        if not (hasattr(number, "__float__") and 0 < number < math.inf):
            raise InputError("{option} must be a number above 0, not {value}.", option=option, value=str(number))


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
