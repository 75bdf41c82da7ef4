"""How a file was spelt, kept so that next month's file can be read alike."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Spelling:
    """What was given or settled in reading a table. These fields are part of model.json, and hold no cell's text.

    Handed to `open_table` as `remembered`, they settle only what the new file leaves open.
    """

    source: str | None = None  # "text", "workbook" or "frame"
    encoding: str | None = None
    sep: str | None = None  # None in text of a single column
    sheet: str | None = None
    header_row: int | None = None  # if it was given; 0 for any table without a header
    header_checksum: int | None = None  # by which the same row of names is recognised on any line
    decimal: str | None = None
    decimals: dict[str, str] = field(default_factory=dict)  # of the columns with another mark, by casefolded name

    def decimal_of(self, column: str) -> str | None:
        return self.decimals.get(column.casefold(), self.decimal)

    def within(self, source: str, sep: str | None = None) -> "Spelling":
        """Decimal marks carry over only to a file of the same kind and separator."""
        return self if (source, sep) == (self.source, self.sep) else NOTHING_REMEMBERED


NOTHING_REMEMBERED = Spelling()
