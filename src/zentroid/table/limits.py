"""How large a table may be, and how large a part of it."""

from dataclasses import dataclass

from zentroid.errors import InputError

MOST_COLUMNS = 50_000
MOST_ROW_BYTES = 16 << 20  # and so of a cell
MOST_WORKBOOK_BYTES = 2 << 30  # unpacked
MOST_JSON_BYTES = 1 << 30

_LIBRARY_BYTES = 450 << 20
_COPIES = 8  # of its rows, that the analysis holds at the worst moment
_WHOLE_ROWS = 2_000_000
_PART_ROWS = 500_000
_PART_BYTES = 64 << 20


@dataclass(frozen=True)
class Budget:
    memory: int | None = None  # None: the table is wanted in one piece
    lazy: bool = False  # parts are read elsewhere

    def holds(self, size: float) -> bool:
        """Whether a table of so many bytes is kept in memory."""
        return not self.lazy and size * _COPIES <= self._spare

    def is_one_part(self, rows: int, size: float) -> bool:
        return self.holds(size) and (self.memory is None or rows <= _WHOLE_ROWS)

    @property
    def part_bytes(self) -> int:
        return int(min(_PART_BYTES, self._spare / (2 * _COPIES)))

    def part_rows(self, row_bytes: float) -> int:
        return int(max(100, min(_PART_ROWS, self.part_bytes // max(row_bytes, 8))))

    @property
    def _spare(self) -> float:
        return float("inf") if self.memory is None else max(self.memory - _LIBRARY_BYTES, self.memory / 4)


def require_few_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(
            "The table has {count} columns, more than the limit of {limit}. Keep fewer, with one row per case.",
            count=count,
            limit=MOST_COLUMNS,
        )


def require_modest_unpacking(packed: int, unpacked: int) -> None:
    """Real tables pack to a tenth or so; only endless repetition comes near a thousandth."""
    if unpacked > max(256 << 20, 200 * packed):
        raise InputError(
            "The file unpacks to more than 200 times its size. If it really is a table, unpack it yourself first."
        )
