"""How the options, which are defined elsewhere, are spelt and grouped on the command line."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Any

from cyclopts import Group, Parameter, Token

from zentroid.analysis.options import Options, Reading
from zentroid.errors import InputError

OUTPUT = Group("Output", sort_key=0)
_SECTIONS = {
    OUTPUT: "lang names compare previous",
    Group(
        "What is clustered", sort_key=1
    ): "columns exclude scale transform pca outliers missing weights column_weights",
    Group("Reading the table", sort_key=3): "sep decimal encoding sheet header_row na keep_rows",
    Group("Large tables", sort_key=4): "memory scheduler",
}
_METHOD = Group("Method", sort_key=2)


def _pairs(_: Any, tokens: Sequence[Token]) -> dict[str, float]:
    try:
        return {
            name: float(weight.replace(",", ".")) for token in tokens for name, weight in [token.value.rsplit("=", 1)]
        }
    except ValueError as error:
        raise InputError("--column-weights takes pairs of column and weight, such as revenue=2.") from error


_SPELLINGS = {
    "k": Parameter(name=["-k", "--k"]),
    "column_weights": Parameter(converter=_pairs, accepts_keys=False, n_tokens=-1, metavar="COLUMN=WEIGHT"),
}


def _spelt(options: type) -> dict[str, Any]:
    def section(name: str) -> Group:
        return next((group for group, names in _SECTIONS.items() if name in names.split()), _METHOD)

    return {
        field.name: Annotated[field.type, Parameter(group=section(field.name)), _SPELLINGS.get(field.name, Parameter())]
        for field in fields(options)
    }


class Flags:
    """Keeps just the options that were typed: a refit tells `--scale z` from no --scale at all."""

    typed: dict[str, Any]

    def __init__(self, **typed: Any) -> None:
        object.__setattr__(self, "typed", typed)


@Parameter(name="*")
class AnalysisFlags(Flags, Options):
    __annotations__ = _spelt(Options)


@Parameter(name="*")
class ReadingFlags(Flags, Reading):
    __annotations__ = _spelt(Reading)
