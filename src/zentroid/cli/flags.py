"""How the options, which are defined elsewhere, are spelt and grouped on the command line."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Any

from cyclopts import Group, Parameter, Token

from zentroid.analysis import options
from zentroid.analysis.options import Options, Reading
from zentroid.errors import InputError

_SECTIONS = {
    title: Group(title, sort_key=place)
    for place, title in enumerate(
        [options.OUTPUT, options.COLUMNS, options.LOGS, options.METHOD, options.READING, options.LARGE]
    )
}
OUTPUT = _SECTIONS[options.OUTPUT]


def _pairs(_: Any, tokens: Sequence[Token]) -> dict[str, float]:
    try:
        return {
            name: float(weight.replace(",", ".")) for token in tokens for name, weight in [token.value.rsplit("=", 1)]
        }
    except ValueError as error:
        raise InputError("--column-weights takes pairs of column and weight, such as revenue=2.") from error


def _types(_: Any, tokens: Sequence[Token]) -> dict[str, str]:
    if not all("=" in token.value for token in tokens):
        raise InputError("--types takes pairs of column and type, such as region=category.")
    return dict(token.value.rsplit("=", 1) for token in tokens)


_SPELLINGS = {
    "types": Parameter(converter=_types, accepts_keys=False, n_tokens=-1, metavar="COLUMN=TYPE"),
    "k": Parameter(name=["-k", "--k"]),
    "column_weights": Parameter(converter=_pairs, accepts_keys=False, n_tokens=-1, metavar="COLUMN=WEIGHT"),
}


def _spelt(declared: type) -> dict[str, Any]:
    return {
        field.name: Annotated[
            field.type,
            Parameter(group=_SECTIONS[field.metadata.get("section", options.READING)]),
            _SPELLINGS.get(field.name, Parameter()),
        ]
        for field in fields(declared)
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
