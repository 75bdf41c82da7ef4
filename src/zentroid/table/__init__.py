"""Tables in and out: files as people save them, frames and arrays, whole or in parts."""

from zentroid.table.frames import from_pandas, table_of_parts
from zentroid.table.options import ReadOptions
from zentroid.table.rules.formats import Stray
from zentroid.table.rules.spelling import missing_pattern, numbers_among
from zentroid.table.sources import open_table, read_table
from zentroid.table.table import FramePart, Part, Table, Writer, as_given

__all__ = [
    "FramePart",
    "Part",
    "ReadOptions",
    "Stray",
    "Table",
    "Writer",
    "as_given",
    "from_pandas",
    "missing_pattern",
    "numbers_among",
    "open_table",
    "read_table",
    "table_of_parts",
]
