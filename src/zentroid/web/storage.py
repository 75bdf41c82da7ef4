"""The only files that the workbench touches: the table that it was given, and those in its scratch folder."""

import os
import re
import secrets
import shutil
from collections.abc import AsyncIterable
from dataclasses import dataclass
from pathlib import Path

from zentroid.api.demo import PENGUINS
from zentroid.api.folder import worded_failures

UPLOAD_LIMIT = 1_000_000_000  # bytes

_UNFIT_FOR_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]' if os.name == "nt" else r"[\x00-\x1f/]")
_LONGEST_NAME = 200  # bytes


@dataclass(frozen=True)
class TableFile:
    path: Path
    typed: str | None  # the path for a command; None for an upload, whose home the browser does not tell


class Storage:
    """The page knows files by random keys only, and never sends a path."""

    def __init__(self, scratch: Path, given: str | None) -> None:
        self.scratch = scratch
        self.tables = {"penguins": TableFile(PENGUINS, str(PENGUINS))}
        if given is not None:
            self.tables["given"] = TableFile(Path(given).absolute(), given)
        self.downloads: dict[str, Path] = {}

    def new_folder(self) -> Path:
        with worded_failures(self.scratch):
            (folder := self.scratch / secrets.token_hex(8)).mkdir()
        return folder

    async def receive(self, name: str, chunks: AsyncIterable[bytes]) -> str:
        """Keeps an upload under its own name, which the report and the command show, and gives its key."""
        folder = self.new_folder()
        name = _UNFIT_FOR_NAMES.sub("_", name).encode()[-_LONGEST_NAME:].decode(errors="ignore")
        path = folder / (name if name.strip(". ") else "table")
        try:
            with worded_failures(self.scratch), path.open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self.tables[folder.name] = TableFile(path, None)
        return folder.name

    def offer(self, path: Path) -> str:
        """The key under which this file can be downloaded."""
        self.downloads[key := secrets.token_hex(8)] = path
        return key

    def without_folders(self, sentence: str) -> str:
        """With uploads called by their names alone."""
        return re.sub(re.escape(f"{self.scratch}{os.sep}") + r"\w+[/\\]", "", sentence)
