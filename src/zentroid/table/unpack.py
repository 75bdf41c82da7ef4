"""From streams and archives to a plain file, and what kind of file that is."""

import bz2
import gzip
import lzma
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zentroid.errors import InputError
from zentroid.table.limits import require_modest_unpacking

Scratch = Callable[[], Path]  # makes the temporary folder when it is first needed

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK\x03\x04",
    "parquet": rb"PAR1[\x00-\x08\x0e-\x1f]",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "sav": rb"\$FL[23]@",
    "por": rb"(?s).{40}ASCII SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xpt": rb"HEADER RECORD\*{7}LIB",
    "PDF": rb"%PDF-",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "SQLite": rb"SQLite format",
    "Arrow": rb"ARROW1\x00",
    "NumPy": rb"\x93NUMPY",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "HTML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table)\b",
    "XML": rb"(\xef\xbb\xbf)?\s*<\?xml",
    "json": rb'(\xef\xbb\xbf|\xff\xfe)?([\s\0]|(//|#|```).*\n)*+(\[[\s\0]*[\[{]|\{[\s\0]*")',
    "arff": rb"(?i)(\xef\xbb\xbf)?(\s|%.*\n)*+@relation\s",
}
_OPENERS: dict[str, Callable[[Path], Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def kind_of(path: Path) -> str:
    """By content, since exports often carry the wrong extension."""
    with path.open("rb") as file:
        start = file.read(1 << 16)  # ARFF files open with long comments
    kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start)), "text")
    if kind == "zip":
        with _unpacking(), zipfile.ZipFile(path) as archive:
            return "workbook" if _WORKBOOK_MEMBERS & set(archive.namelist()) else kind
    return kind


def spool_standard_input(scratch: Scratch) -> Path:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return _spool(sys.stdin.buffer, scratch)


def unpack(path: Path, scratch: Scratch) -> Path:
    if not path.is_file():  # a pipe can be read only once
        with path.open("rb") as pipe:
            path = _spool(pipe, scratch)
    kind = kind_of(path)
    if kind != "zip" and kind not in _OPENERS:
        return path
    target, packed = scratch() / "unpacked", path.stat().st_size
    with target.open("wb") as file:
        for data in _contents(path, kind):
            file.write(data)
            require_modest_unpacking(packed, file.tell())
    return target


def _spool(stream: Any, scratch: Scratch) -> Path:
    target = scratch() / "piped"
    with target.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return target


def _contents(path: Path, kind: str) -> Iterator[bytes]:
    with _unpacking(), _OPENERS.get(kind, _only_member)(path) as stream:
        while data := stream.read(4 << 20):
            yield data


@contextmanager
def _only_member(path: Path) -> Iterator[Any]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]
        if len(names) != 1:
            raise InputError("The archive holds {count} files. Unpack it, and name the table.", count=len(names))
        with archive.open(names[0]) as stream:
            yield stream


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(
            "The file is damaged or locked, and cannot be unpacked ({reason}). Save or fetch it again.",
            reason=str(error),
        ) from None
