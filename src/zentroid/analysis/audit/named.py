"""The columns that the options name, by their names, by patterns such as q5_* or by ranges such as revenue:age."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Generic, NamedTuple, TypeVar

from zentroid.analysis.options import Options
from zentroid.errors import InputError
from zentroid.model.values import require_columns

Value = TypeVar("Value")


class Wish(NamedTuple, Generic[Value]):
    value: Value
    is_exact: bool  # the column was named itself; one that a pattern caught may be passed over if it does not suit


class Type(NamedTuple):
    """An entry of --types."""

    kind: str
    period: float | None = None
    order: tuple[str, ...] = ()  # of a rating's words

    @classmethod
    def parse(cls, text: str) -> "Type":
        kind, _, detail = str(text).partition(":")
        kind = kind.strip().lower()
        if kind in ("number", "rating", "category", "key") and not detail:
            return cls(kind)
        if kind == "rating" and len(order := tuple(dict.fromkeys(map(str.strip, detail.split("|"))))) > 1:
            return cls(kind, order=order)
        period = float(detail) if re.fullmatch(r"\s*\d+(\.\d+)?\s*", detail) else 0
        if kind == "cycle" and 1e-6 < period < math.inf:
            return cls(kind, period)
        raise InputError(
            "--types does not know the type {value}. Choose number, rating, category, key, or cycle:24 for a period.",
            value=str(text),
        )


@dataclass(frozen=True)
class Named:
    """The options about columns, by column."""

    chosen: dict[str, bool]  # in the order given, each with whether it was named itself; empty without --columns
    set_aside: dict[str, str]  # with the reason
    excluded: frozenset[str]
    outcomes: dict[str, bool]
    types: dict[str, Wish[Type]]
    weights: dict[str, Wish[float]]

    @classmethod
    def of(cls, options: Options, columns: Sequence[str]) -> "Named":
        index = _Index(columns)
        chosen, excluded, outcomes = map(index.listed, (options.columns, options.exclude, options.outcomes))
        reserved = {name: role for role in ("compare", "weights") if (name := getattr(options, role)) is not None}
        require_columns(columns, list(reserved))
        types = types_among(options, columns)
        if options.by is None:  # else they may be for the columns that were rolled up
            require_typed_columns(options, columns)
        if clash := [name for name, exact in chosen.items() if exact and (excluded.get(name) or name in reserved)]:
            raise InputError(
                "The column {column} is to be clustered, but --exclude, --compare or --weights names it too. "
                "Choose one.",
                column=clash[0],
            )
        aside = dict.fromkeys(excluded, "excluded") | dict.fromkeys(outcomes, "outcome") | reserved
        aside = {name: reason for name, reason in aside.items() if not chosen.get(name)}
        if chosen and chosen.keys() <= aside.keys():
            raise InputError("All columns that --columns names are also set aside by another option. Name others.")
        return cls(
            {name: exact for name, exact in chosen.items() if name not in aside},
            aside,
            frozenset(excluded),
            outcomes,
            types,
            index.paired(options.column_weights or {}),
        )


def require_typed_columns(options: Options, columns: Sequence[str]) -> None:
    """Each entry of --types must name one of the columns."""
    _Index(columns).listed(options.types)


def types_among(options: Options, columns: Sequence[str]) -> dict[str, Wish[Type]]:
    """The entries of --types that are for these columns."""
    if not isinstance(options.types, Mapping | None):
        raise InputError("--types takes pairs of column and type, such as region=category.")
    return _Index(columns, lenient=True).paired(
        {name: Type.parse(text) for name, text in (options.types or {}).items()}
    )


class _Index:
    def __init__(self, columns: Sequence[str], lenient: bool = False) -> None:
        self._columns, self._lenient = columns, lenient
        self._places = {name.casefold(): j for j, name in enumerate(columns)} | {n: j for j, n in enumerate(columns)}

    def listed(self, entries: Iterable[str] | None) -> dict[str, bool]:
        return {name: wish.is_exact for name, wish in self.paired(dict.fromkeys(entries or ())).items()}

    def paired(self, entries: Mapping[str, Value]) -> dict[str, Wish[Value]]:
        """An exact name wins over a pattern, and a later pattern over an earlier one."""
        found: dict[str, Wish[Value]] = {}
        for entry, value in entries.items():
            if (place := self._place(str(entry))) is not None:
                found[self._columns[place]] = Wish(value, True)
                continue
            for name in self._caught(str(entry)):
                if name not in found or not found[name].is_exact:
                    found[name] = Wish(value, False)
        return found

    def _place(self, name: str) -> int | None:
        return self._places.get(name, self._places.get(name.casefold()))

    def _caught(self, entry: str) -> Sequence[str]:
        for colon in re.finditer(":", entry):  # the names may hold colons too, as in 06:00:18:00
            first, last = self._place(entry[: colon.start()].strip()), self._place(entry[colon.end() :].strip())
            if first is not None and last is not None:
                return self._columns[min(first, last) : max(first, last) + 1]
        pattern = entry.casefold().replace("[", "[[]")  # brackets are common in names, as in Q5[SQ001]
        caught = [name for name in self._columns if fnmatchcase(name.casefold(), pattern)]
        if not caught and not self._lenient:
            require_columns(self._columns, [entry])
        return caught
