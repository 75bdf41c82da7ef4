"""Temporary folders that do not outlive their process."""

import os
import platform
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

_PREFIX = ".zentroid-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A folder that is gone afterwards, also after an error or Ctrl-C. A killed process's is removed by the next."""
    parent = parent or Path(tempfile.gettempdir())
    prefix = f"{_PREFIX}{_machine()}-"
    for abandoned in parent.glob(f"{prefix}*-*"):
        process = abandoned.name.removeprefix(prefix).partition("-")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            shutil.rmtree(abandoned, ignore_errors=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{prefix}{os.getpid()}-", dir=parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _machine() -> str:
    """On a shared disk, another machine's process numbers say nothing here."""
    return f"{zlib.crc32(platform.node().encode()):08x}"
