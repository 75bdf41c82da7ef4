"""Temporary folders that do not outlive their process."""

import os
import platform
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_PREFIX = ".zentroid-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A folder that is gone afterwards, also after an error or Ctrl-C. A killed process's is removed by the next.

    Among the system's temporary files it is private. Inside `parent` it is like any new folder there, because on
    Windows a file that moves out of a private folder stays private.
    """
    home, prefix = parent or Path(tempfile.gettempdir()), f"{_PREFIX}{_machine()}-"
    for abandoned in home.glob(f"{prefix}*-*"):
        process = abandoned.name.removeprefix(prefix).partition("-")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            shutil.rmtree(abandoned, ignore_errors=True)
    folder = home / f"{prefix}{os.getpid()}-{secrets.token_hex(4)}"
    folder.mkdir(0o777 if parent else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def drop_folder(parent: Path) -> Iterator[Path]:
    """A scratch folder that workers under other accounts can write to. Only who is told its name can find it."""
    with scratch_folder(parent) as outer:
        folder = outer / secrets.token_hex(16)
        with suppress(OSError):  # some file systems have no modes
            outer.chmod(0o711)
        folder.mkdir()
        with suppress(OSError):
            folder.chmod(0o777)
        yield folder


def _machine() -> str:
    """On a shared disk, another machine's process numbers say nothing here."""
    return f"{zlib.crc32(platform.node().encode()):08x}"
