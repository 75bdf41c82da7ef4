"""From a text file in any usual encoding to one in UTF-8."""

import codecs
from pathlib import Path

from zentroid.errors import InputError
from zentroid.table.unpack import Scratch

_USUAL = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp850", "mac-roman"]
_PIECE = 1 << 20
_EVIDENCE = 1 << 16


def detect_encoding(path: Path) -> str:
    """From the first lines that are more than ASCII, wherever they stand."""
    with path.open("rb") as file:
        piece = file.read(_PIECE)
        if piece[:1000].count(0) * 8 <= len(piece[:1000]):
            while piece and piece.isascii():
                piece = file.read(_PIECE)
            if not piece:
                return "ascii"
            piece = b"".join(line for line in (piece + file.readline(_PIECE)).splitlines(True) if not line.isascii())
    import chardet

    found = chardet.detect(piece, include_encodings=_USUAL, max_bytes=_EVIDENCE, compat_names=False)["encoding"]
    if found is None:
        raise InputError("The file holds neither text nor a known table format. Save it as CSV, xlsx or Parquet.")
    return codecs.lookup(found).name


def in_utf8(path: Path, encoding: str, scratch: Scratch) -> Path:
    if encoding in ("ascii", "utf-8", "utf-8-sig"):
        return path
    target, decoder, line = scratch() / "utf-8", codecs.getincrementaldecoder(encoding)(), 1
    with path.open("rb") as file, target.open("wb") as copy:
        try:
            while piece := file.read(_PIECE):
                text = decoder.decode(piece)
                copy.write(text.encode())
                line += text.count("\n")
            copy.write(decoder.decode(b"", final=True).encode())
        except UnicodeError as error:
            raise undecodable(error, line, encoding) from None
    return target


def undecodable(error: UnicodeError, first_line: int, encoding: str) -> InputError:
    before = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
    return InputError(
        "Line {line} is not valid {encoding}. Give the file's encoding with --encoding, or save it as UTF-8.",
        line=first_line + before,
        encoding=encoding,
    )
