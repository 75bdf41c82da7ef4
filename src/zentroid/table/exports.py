"""What other packages import from `zentroid.table`."""

from zentroid.table.dates import DateFormat, date_format, holds_dates
from zentroid.table.declared import Declared
from zentroid.table.frames import from_pandas, table_of_frame, table_of_parts, whole_as_integers
from zentroid.table.limits import Budget
from zentroid.table.missing import na_for, numbers_among
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import missing_pattern
from zentroid.table.rules.formats import Stray
from zentroid.table.sources import open_table, read_table
from zentroid.table.spelling import Spelling
from zentroid.table.table import FramePart, Part, Table, Writer

__all__ = [
    "Budget",
    "DateFormat",
    "Declared",
    "FramePart",
    "Part",
    "ReadOptions",
    "Spelling",
    "Stray",
    "Table",
    "Writer",
    "date_format",
    "from_pandas",
    "holds_dates",
    "missing_pattern",
    "na_for",
    "numbers_among",
    "open_table",
    "read_table",
    "table_of_frame",
    "table_of_parts",
    "whole_as_integers",
]
