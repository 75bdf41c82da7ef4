"""Output that appears whole or not at all, and never replaces anything but zentroid's own unchanged files."""

import errno
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from zentroid.errors import InputError
from zentroid.files import scratch_folder

LEDGER = ".zentroid.json"
# Nobody who gives a name with one of these endings means a folder.
FILE_SUFFIXES = (
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".csv",
    ".tsv",
    ".txt",
    ".parquet",
    ".sav",
    ".dta",
    ".json",
    ".html",
    ".htm",
    ".pdf",
    ".docx",
    ".pptx",
    ".zip",
)


@dataclass
class _Ledger:
    """What zentroid wrote into a folder: for each file, the digests that it may have."""

    command: str
    files: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    command: str  # whose results it holds
    inputs: Sequence[Path]

    def require_room(self, names: Sequence[str]) -> None:
        """Fails now, rather than after the work, where these files could not be written."""
        with self.staging():
            self._require_replaceable(names, self._ledger())

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder on the same disk. What it holds at the end moves into place."""
        with worded_failures(self.path), _created(self.path), scratch_folder(self.path) as scratch:
            (stage := scratch / "stage").mkdir()
            yield stage
            staged = [path.relative_to(stage).as_posix() for path in sorted(stage.rglob("*")) if path.is_file()]
            if staged:
                self._publish(stage, staged)

    def _publish(self, stage: Path, names: list[str]) -> None:
        old = self._ledger()
        self._require_replaceable(names, old)
        new = _Ledger(self.command, {name: [_digest(stage / name)] for name in names})
        # Should the process die halfway, the next run must know the old files and the new ones as its own.
        both = {name: old.files.get(name, []) + new.files.get(name, []) for name in old.files | new.files}
        self._record(_Ledger(self.command, both), stage)
        for name in names:
            (self.path / name).parent.mkdir(exist_ok=True)
            (stage / name).replace(self.path / name)
        for name in old.files.keys() - new.files.keys():
            if self._is_own(name, old) and not self._is_input(name):
                (self.path / name).unlink()
        self._record(new, stage)

    def _require_replaceable(self, names: Sequence[str], ledger: _Ledger) -> None:
        if ledger.command != self.command:
            raise InputError(
                "{path} holds the results of zentroid {command}. Choose another folder with --out.",
                path=self.path,
                command=ledger.command,
            )
        for name in names:
            path = self.path / name
            if self._is_input(name):
                raise InputError("{path} is an input of this run. Choose another folder with --out.", path=path)
            if _is_there(path) and not self._is_own(name, ledger):
                raise InputError(
                    "{path} was not written by zentroid, or was changed since, so it is not overwritten. "
                    "Move it, or choose another folder with --out.",
                    path=path,
                )

    def _is_own(self, name: str, ledger: _Ledger) -> bool:
        path = self.path / name
        inside = path.resolve().is_relative_to(self.path.resolve())
        return inside and name in ledger.files and path.is_file() and _digest(path) in ledger.files[name]

    def _is_input(self, name: str) -> bool:
        path = self.path / name
        return path.exists() and any(given.exists() and path.samefile(given) for given in self.inputs)

    def _ledger(self) -> _Ledger:
        with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode((self.path / LEDGER).read_bytes(), type=_Ledger)
        return _Ledger(self.command)

    def _record(self, ledger: _Ledger, stage: Path) -> None:
        (stage / LEDGER).write_bytes(msgspec.json.encode(ledger))
        (stage / LEDGER).replace(self.path / LEDGER)


@dataclass(frozen=True)
class OutputFile:
    """A single file in place of the folder."""

    path: Path

    def require_room(self, names: Sequence[str]) -> None:
        """Fails now, rather than after the work, where it could not be written. It stands for all of `names`."""
        _require_free(self.path)
        with worded_failures(self.path), _created(self.path.parent), scratch_folder(self.path.parent):
            pass


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Where to write a file that then moves to this path, which must be free."""
    _require_free(path)
    with worded_failures(path), _created(path.parent), scratch_folder(path.parent) as scratch:
        yield scratch / path.name
        _require_free(path)
        (scratch / path.name).replace(path)


@contextmanager
def worded_failures(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Polars passes the system's message on without its number.
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or f"os error {errno.ENOSPC})" in str(error):
            raise InputError(
                "The disk of {path} is full. Free some space, or choose another place; earlier results are intact.",
                path=place,
            ) from error
        raise InputError(
            "{path} cannot be written ({reason}). Close its files in other programs, or choose another place.",
            path=place,
            reason=error.strerror or str(error),
        ) from error


@contextmanager
def _created(folder: Path) -> Iterator[None]:
    """The folder exists meanwhile, and afterwards if it did before or holds something."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        with suppress(OSError):
            for path in missing:
                path.rmdir()


def _require_free(path: Path) -> None:
    if _is_there(path):
        raise InputError("{path} exists, and is not overwritten. Move it, or choose another --out.", path=path)


def _is_there(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
