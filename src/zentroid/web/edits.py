"""From what the user does on the page to the options of an analysis."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct

from zentroid.analysis.options import Options
from zentroid.analysis.result import Result
from zentroid.errors import InputError
from zentroid.methods import takes


class SetOption(Struct, tag="option"):
    """An empty value takes the option away. Options that name files or machines cannot be set."""

    name: Literal[
        "k", "method", "scale", "min_size", "max_size", "eps", "min_samples", "min_cluster_size",
        "transform", "row_scale", "outliers", "missing", "weights", "compare", "pca", "seed",
        "by", "date", "invoice", "amount", "factor",
        "sheet", "header_row", "sep", "decimal", "encoding", "na",
    ]  # fmt: skip
    value: str


class SetRole(Struct, tag="role"):
    name: str
    value: Literal["cluster", "describe", "outcome"]


class ChooseColumns(Struct, tag="choose"):
    """Several at once, to form the groups alone, with the others, or not at all."""

    names: list[str]
    value: Literal["only", "add", "remove"]


class SetType(Struct, tag="type"):
    name: str
    value: str


class ResetColumns(Struct, tag="reset"):
    pass


class Rename(Struct, tag="rename"):
    """An empty name brings the generated one back."""

    group: int
    value: str


class Merge(Struct, tag="merge"):
    """No groups stand for undoing all merges."""

    groups: list[int]


Edit = SetOption | SetRole | ChooseColumns | SetType | ResetColumns | Rename | Merge

_ABOUT_COLUMNS = ("columns", "outcomes", "types", "weights", "compare")
_ABOUT_LOG = ("date", "invoice", "amount")


class Draft:
    """Options and the user's own group names, while edits are applied to them.

    `shown` is the result that the user saw in making the edits; there is none when a table is opened.
    """

    def __init__(self, options: dict[str, Any], names: dict[int, str], shown: Result | None) -> None:
        self.options, self.names, self._shown = dict(options), dict(names), shown

    def apply(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            match edit:
                case SetOption(name, value):
                    self._set_option(name, value)
                case SetRole(column, role):
                    self._set_role(column, role)
                case ChooseColumns(columns, how):
                    self._choose(columns, how)
                case SetType(column, kind):
                    self._set_type(column, kind)
                case ResetColumns():
                    self._drop("merge", "columns", "outcomes", "types")
                case Rename(group, name):
                    self.names[group] = " ".join(name.split())
                case Merge(groups):
                    merges = [*self.options.get("merge", ()), "+".join(map(str, groups))]
                    self.options["merge"] = merges if groups else None
            self.options = {name: value for name, value in self.options.items() if value not in (None, "", [], {})}
        self.names = {group: name for group, name in self.names.items() if name}

    def _set_option(self, name: str, text: str) -> None:
        """Whatever the new value would contradict or deprive of its meaning is dropped."""
        self._drop("merge")
        may_respell = name == "encoding" and not repr(self.options).isascii()  # the columns that options name
        if name in ("sheet", "header_row", "sep") or may_respell:
            self._drop("k", "by", *_ABOUT_LOG, *_ABOUT_COLUMNS, *["na", "header_row"] * (name == "sheet"))
        elif name in ("by", "factor", *_ABOUT_LOG):
            self._drop("k", *_ABOUT_COLUMNS, *_ABOUT_LOG * (name == "by"))
        elif name == "method":
            Options.given({"method": text})
            self._drop(*(option for option in ("k", *Options.named("of_method")) if not takes(text, option)))
        elif name in ("weights", "compare") and "columns" in self.options:
            self.options["columns"] = [column for column in self.options["columns"] if column != text]
        if name in ("amount", "factor"):
            amount, factor = [*self.options.get("amount", ()), "", ""][:2]
            columns = [amount, text] if name == "factor" else [text, factor] * bool(text)
            self.options["amount"] = list(filter(None, columns))
        else:
            self.options[name] = _READERS[name](text) if name in _READERS and text.strip() else text

    def _set_role(self, column: str, role: str) -> None:
        clustered = self._clustered()
        if (column in clustered) != (role == "cluster"):
            self._drop("merge")
            self._cluster([*clustered, column] if role == "cluster" else [name for name in clustered if name != column])
        elif "merge" in self.options:  # the automatic choice of columns might change, and the groups with it
            self._cluster(clustered)
        outcomes = [name for name in self.options.get("outcomes", ()) if name != column]
        self.options["outcomes"] = [*outcomes, column] if role == "outcome" else outcomes
        self._drop(*(option for option in ("weights", "compare") if self.options.get(option) == column))

    def _choose(self, columns: list[str], how: str) -> None:
        """Outcomes, weights and known labels keep their roles."""
        taken = {*self.options.get("outcomes", ()), self.options.get("weights"), self.options.get("compare")}
        others = [] if how == "only" else [name for name in self._clustered() if name not in columns]
        self._drop("merge")
        self._cluster(others + [name for name in columns if name not in taken and how != "remove"])

    def _set_type(self, column: str, kind: str) -> None:
        """The column keeps its role, unless it becomes a key."""
        clustered = self._clustered()
        self._cluster(clustered)
        if column in clustered:
            self._drop("merge")
        if kind == "key":
            self._set_role(column, "describe")
        self.options["types"] = self.options.get("types", {}) | {column: kind}

    def _clustered(self) -> list[str]:
        return self.options.get("columns") or ([column.name for column in self._shown.columns] if self._shown else [])

    def _cluster(self, columns: list[str]) -> None:
        if not columns:
            raise InputError("At least one column has to form the groups. Add another before you take this one out.")
        self.options["columns"] = columns

    def _drop(self, *names: str) -> None:
        for name in names:
            self.options.pop(name, None)


def _number(text: str) -> float | str:
    """With either decimal mark, or in per cent. Any other text is left for the option's own check to refuse."""
    digits = text.strip().replace(",", ".")
    with suppress(ValueError):
        return int(digits)
    try:
        number = float(digits.removesuffix("%"))
    except ValueError:
        return text
    if digits.endswith("%") and number >= 100:
        raise InputError("A share must lie below 100%.")
    return round(number / 100, 12) if digits.endswith("%") else number


def _size(text: str) -> float | str:
    """Rows come whole, so 1,500 and 1.500 are both fifteen hundred."""
    return _number(re.sub("[.,]", "", text) if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text.strip()) else text)


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["k", "eps", "min_samples", "min_cluster_size", "pca", "seed", "header_row"], _number),
    **dict.fromkeys(["min_size", "max_size"], _size),
    "na": lambda text: [code.strip() for code in text.split(";") if code.strip()],
}
