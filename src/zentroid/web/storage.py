"""The only files that the workbench touches: the table that it was given, and those in its scratch folder."""

import hashlib
import os
import re
import secrets
import shutil
import threading
from collections import OrderedDict
from collections.abc import AsyncIterable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from zentroid.api.demo import PENGUINS
from zentroid.api.folder import worded_failures
from zentroid.errors import InputError

UPLOAD_LIMIT = 1_000_000_000  # bytes

_ROOM_FOR_UPLOADS = 5 * UPLOAD_LIMIT
_DOWNLOADS_KEPT = 4  # the browser fetches each at once
_UNFIT_FOR_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]' if os.name == "nt" else r"[\x00-\x1f/]")
_LONGEST_NAME = 200  # bytes


@dataclass(frozen=True)
class TableFile:
    path: Path
    typed: str | None  # the path for a command; None for an upload, whose home the browser does not tell

    def stamp(self) -> tuple[int, int] | None:
        """It changes when the file is saved anew, which an upload never is."""
        status = self.path.stat() if self.typed is not None and self.path.is_file() else None
        return status and (status.st_size, status.st_mtime_ns)

    def require_kept(self) -> None:
        if self.typed is None and not self.path.exists():
            raise InputError("{path} has made room for newer files. Drop it onto the page again.", path=self.path)


class Storage:
    """The page knows files by random keys only, and never sends a path."""

    def __init__(self, scratch: Path, given: str | None) -> None:
        self.scratch = scratch
        self.tables = {"penguins": TableFile(PENGUINS, str(PENGUINS))}
        if given is not None:
            self.tables["given"] = TableFile(Path(given).absolute(), given)
        self.downloads: OrderedDict[str, Path] = OrderedDict()  # latest last
        self._uploads: OrderedDict[TableFile, int] = OrderedDict()  # their sizes; the one last used comes last
        self._lock = threading.Lock()

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """A new one, which is removed afterwards."""
        with worded_failures(self.scratch):
            (folder := self.scratch / secrets.token_hex(8)).mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    async def receive(self, name: str, chunks: AsyncIterable[bytes]) -> str:
        """Keeps an upload under its own name, which the report and the command show, and gives its key.

        The same file always has the same key and path, so it is kept once, and comes back if it had to make room.
        """
        name = _UNFIT_FOR_NAMES.sub("_", name).encode()[-_LONGEST_NAME:].decode(errors="ignore")
        name = name if name.strip(". ") else "table"
        digest = hashlib.sha256(f"{name}/".encode())
        with self.folder() as folder, worded_failures(self.scratch):
            with (folder / name).open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
                    digest.update(chunk)
            key = digest.hexdigest()[:20]
            table = self.tables[key] = TableFile(self._keep(folder / name, key), None)
        self._uploads[table] = table.path.stat().st_size
        self.touch(table)
        while sum(self._uploads.values()) > _ROOM_FOR_UPLOADS:
            shutil.rmtree(self._uploads.popitem(last=False)[0].path.parent, ignore_errors=True)
        return key

    def touch(self, table: TableFile) -> None:
        """A table that is in use is the last to make room."""
        if table in self._uploads:
            self._uploads.move_to_end(table)

    def offer(self, write: Callable[[Path], Path]) -> str:
        """Has a file written into a folder, and gives the key under which it can be downloaded for a while."""
        key = secrets.token_hex(8)
        with self.folder() as folder:
            path = self._keep(write(folder), key)
        with self._lock:
            self.downloads[key] = path
            if len(self.downloads) > _DOWNLOADS_KEPT:
                shutil.rmtree(self.downloads.popitem(last=False)[1].parent, ignore_errors=True)
        return key

    def _keep(self, file: Path, key: str) -> Path:
        path = self.scratch / key / file.name
        with worded_failures(self.scratch):
            path.parent.mkdir(exist_ok=True)
            return path if path.exists() else file.rename(path)

    def without_folders(self, sentence: str) -> str:
        """With uploads called by their names alone."""
        return re.sub(re.escape(f"{self.scratch}{os.sep}") + r"\w+[/\\]", "", sentence)
