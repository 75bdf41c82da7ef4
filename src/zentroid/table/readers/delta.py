"""Delta tables. Their folders keep the files of deleted rows, so only their log tells what the table holds."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from zentroid.errors import InputError
from zentroid.table.unpack import Scratch

_LOG = "_delta_log"


def is_delta_table(path: Path) -> bool:
    return (path / _LOG).is_dir()


def current_rows(path: Path, scratch: Scratch) -> Path:
    """As one Parquet file, so that every pass meets the same rows in the same order."""
    try:
        import deltalake  # noqa: F401
    except ImportError:
        raise InputError('Delta tables need an extra. Install it with: pip install "zentroid[delta]"') from None
    target = scratch() / "delta.parquet"
    try:
        pl.scan_delta(str(path.absolute())).sink_parquet(target, compression="lz4")
    except Exception as error:  # a damaged log fails in many ways
        raise InputError(
            "{path} cannot be read as a Delta table ({reason}). Export it as Parquet.",
            path=str(path),
            reason=str(error).partition("\n")[0][:200],
        ) from None
    return target


def require_plain_folders(files: Sequence[Path]) -> None:
    """Refuses files that are picked from a table whose log says which of them still count."""
    for folder in sorted({parent for file in files for parent in file.absolute().parents}):
        if is_delta_table(folder):
            raise InputError(
                "{path} is a Delta table, whose files also hold deleted rows. Name just that folder.", path=str(folder)
            )
        if (folder / ".hoodie").is_dir() or any(folder.glob("metadata/*.metadata.json")):
            raise InputError(
                "{path} is an Iceberg or Hudi table, whose files also hold deleted rows. Export it as Parquet.",
                path=str(folder),
            )
