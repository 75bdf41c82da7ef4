"""A text file cut between records, so that each chunk can be read by itself."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from zentroid.errors import InputError
from zentroid.table.limits import MOST_ROW_BYTES

_TAIL_BYTES = 1 << 15
_STEP = 1 << 16
_LONGEST_QUOTATION = 1 << 20  # across a cut; a quote that stays open for longer is a stray one


@dataclass(frozen=True)
class Chunk:
    source: bytes | Path  # the bytes themselves, or their file
    start: int
    size: int
    line: int
    is_last: bool

    def read(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        with self.source.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)


def cut(path: Path, start: int, line: int, size: int, sep: str, newline: str) -> Iterator[Chunk]:
    """At least one chunk, in memory. The last is short, so that footnotes slow down little."""
    end = path.stat().st_size
    with path.open("rb") as file:
        while end - start > 2 * _TAIL_BYTES:
            stop = start + min(size, end - start - _TAIL_BYTES)
            while True:
                stop, length = _line_end(file, stop, newline.encode()), stop - start
                file.seek(start)
                data = file.read(stop - start)
                if len(data) - data.rfind(newline.encode(), 0, length) > MOST_ROW_BYTES:
                    raise overlong(line + data.count(newline.encode(), 0, length))
                if stop >= end or not (opened := _open_quote(data, sep)):
                    break
                stop = max(stop, _next_quote(file, stop, opened))
            if stop >= end:
                break
            yield Chunk(data, start, len(data), line, is_last=False)
            start, line = stop, line + count(data, newline)
        file.seek(start)
        data = file.read()
    yield Chunk(data, start, len(data), line, is_last=True)


def count(data: bytes, mark: str) -> int:
    """Several times as fast as bytes.count, and without holding up other threads."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[i : i + 4 * _STEP] == ord(mark))) for i in range(0, len(codes), 4 * _STEP))


def overlong(line: int) -> InputError:
    return InputError(
        "Line {line} is longer than the limit of {limit} MB. Check that the file is a table with one row per line.",
        line=line,
        limit=MOST_ROW_BYTES >> 20,
    )


def _line_end(file: BinaryIO, position: int, newline: bytes) -> int:
    file.seek(position)
    while file.tell() - position <= MOST_ROW_BYTES and (data := file.read(_STEP)):
        if (found := data.find(newline)) >= 0:
            return file.tell() - len(data) + found + 1
    return file.tell()


def _open_quote(data: bytes, sep: str) -> int:
    """For how many bytes a quoted cell has been open at the end. The quote in 24" opens nothing."""
    if b'"' not in data or count(data, '"') % 2 == 0:
        return 0
    quoted = rb'"(?<![^\r\n' + re.escape(sep.encode()) + rb']")[^"]*(?:""[^"]*)*("?)'
    last = deque(re.finditer(quoted, data), maxlen=1)
    return len(last[0][0]) if last and not last[0][1] and len(last[0][0]) < _LONGEST_QUOTATION else 0


def _next_quote(file: BinaryIO, position: int, opened: int) -> int:
    file.seek(position)
    ahead = file.read(_LONGEST_QUOTATION - opened)
    return position + (ahead.find(b'"') if b'"' in ahead else len(ahead))
