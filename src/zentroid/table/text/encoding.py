"""From a text file in any usual encoding to one in UTF-8."""

import codecs
import re
from pathlib import Path

from zentroid.errors import InputError
from zentroid.table.unpack import Scratch

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = [*(f"cp{page}" for page in range(1250, 1258)), "cp850", "mac-roman"]
_EAST_ASIAN = ["gb18030", "big5hkscs", "cp932", "cp949"]
_BETWEEN_CELLS = re.compile(rb'[\t\n\r,;"]')  # none of these is ever part of a longer character
_PIECE = 1 << 20
_EVIDENCE = 1 << 16


def detect_encoding(path: Path, remembered: str | None) -> str:
    """From the first non-ASCII cells, wherever they stand. Cells that differ only in digits count once."""
    with path.open("rb") as file:
        piece = file.read(_PIECE)
        if piece[:1000].count(0) * 8 <= len(piece[:1000]):
            while piece and piece.isascii():
                piece = file.read(_PIECE)
            if not piece:
                return "ascii"
            cells = _BETWEEN_CELLS.split(piece + file.readline(_PIECE))
            distinct = {cell.translate(None, b"0123456789"): cell for cell in cells if not cell.isascii()}
            piece = b" ".join(distinct.values())
    import chardet
    from chardet.registry import lookup_encoding

    expected = "cp1252" if remembered in (None, "ascii", *_UNICODE) else str(remembered)
    known = [*_UNICODE, *_CODE_PAGES, *_EAST_ASIAN, *filter(lookup_encoding, [expected])]
    guesses = chardet.detect_all(
        piece, ignore_threshold=True, include_encodings=known, max_bytes=_EVIDENCE, compat_names=False
    )
    # Genève or µg/m³ fits several code pages about equally, so the expected one has a head start.
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses}
    if "\ufffd" not in piece.decode(expected, "replace"):
        scores[expected] = min(2 * scores.get(expected, 0) + 0.01, 0.75)
    found = max(scores, key=scores.__getitem__)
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
