"""What a file itself declares about a column."""

import re
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

Level = Literal["nominal", "ordinal", "scale"]
Code = int | float | str


@dataclass(frozen=True)
class Declared:
    label: str | None = None  # the variable label, such as a survey's question
    level: Level | None = None  # the measurement level
    value_labels: dict[Code, str] = field(default_factory=dict)  # of the valid codes, in their order
    missing: tuple[Code, ...] = ()  # user-missing codes; of a declared range, those that occur
    number_format: str | None = None  # of a workbook's cells, such as 00000

    @property
    def is_key(self) -> bool:
        """Whether the numbers are shown with leading zeros, as postcodes and account numbers are."""
        return re.fullmatch(r"0(?:[ /-]?0)+", self._placeholders) is not None

    @property
    def is_percentage(self) -> bool:
        """Whether 0.12 is shown as 12 %."""
        return "%" in re.sub(r"\\.", "", self._first_section)

    @property
    def _first_section(self) -> str:
        return re.sub(r'"[^"]*"|\[[^\]]*\]', "", self.number_format or "").partition(";")[0]

    @property
    def _placeholders(self) -> str:
        return self._first_section.replace("\\", "").strip(" -")

    def labelled(self, codes: pl.Series) -> pl.Series:
        """A nominal variable's labels in place of its codes, if every valid code has one."""
        if self.level != "nominal" or not self.value_labels:
            return codes
        names = {code: str(code) for code in self.missing} | self.value_labels
        present = codes.drop_nulls().unique().to_list()
        if not names.keys() >= set(present):
            return codes
        return codes.replace_strict(present, [names[code] for code in present], default=None, return_dtype=pl.String)


def declared_by_types(schema: pl.Schema) -> dict[str, Declared]:
    """An Enum, which is also what an ordered pandas categorical becomes, declares an order."""
    return {
        name: Declared(level="ordinal", value_labels={category: category for category in dtype.categories})
        for name, dtype in schema.items()
        if isinstance(dtype, pl.Enum)
    }
