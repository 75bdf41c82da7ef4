"""Files appear whole or not at all, and only zentroid's own are ever replaced."""

import errno
import json
from pathlib import Path

import pytest

from zentroid import InputError
from zentroid.api.folder import LEDGER, OutputFolder, new_file


def write(folder, files, command="analyse", inputs=(), failure=None):
    with OutputFolder(folder, command, inputs).staging() as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)
        if failure:
            raise failure


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_a_second_run_replaces_the_first_and_leaves_other_files(tmp_path):
    write(tmp_path, {"rows.csv": "1", "figures/old.svg": "1", "figures/retouched.svg": "1"})
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "figures/retouched.svg").write_text("mine")
    write(tmp_path, {"rows.csv": "2"})
    assert contents(tmp_path) == {"rows.csv": "2", "notes.txt": "mine", "figures/retouched.svg": "mine"}


@pytest.mark.parametrize("first_run", [{"a": "1"}, {"a": "1", "model.json": "1"}])
def test_a_foreign_or_edited_file_stops_the_whole_write(first_run, tmp_path):
    write(tmp_path, first_run)
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(InputError, match="not overwritten"):
        write(tmp_path, {"a": "2", "model.json": "2"})
    assert contents(tmp_path) == {"a": "1", "model.json": "mine"}


def test_an_input_is_neither_replaced_nor_removed_though_zentroid_wrote_it(tmp_path):
    write(tmp_path, {"rows.csv": "1"})
    with pytest.raises(InputError, match="is an input"):
        write(tmp_path, {"rows.csv": "2"}, inputs=[tmp_path / "rows.csv"])
    write(tmp_path, {"rows.parquet": "2"}, inputs=[tmp_path / "rows.csv"])
    assert contents(tmp_path) == {"rows.csv": "1", "rows.parquet": "2"}


def test_assigned_rows_do_not_replace_an_analysis(tmp_path):
    write(tmp_path, {"rows.csv": "1", "model.json": "1"})
    with pytest.raises(InputError, match="results of zentroid analyse"):
        write(tmp_path, {"rows.csv": "2"}, command="assign")


def test_a_full_disk_leaves_earlier_results_intact(tmp_path):
    write(tmp_path, {"rows.csv": "1"})
    with pytest.raises(InputError, match="is full"):
        write(tmp_path, {"rows.csv": "half"}, failure=OSError(errno.ENOSPC, "No space left on device"))
    assert contents(tmp_path) == {"rows.csv": "1"}


def test_an_interrupted_first_run_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "new" / "out", {"rows.csv": "half"}, failure=KeyboardInterrupt())
    assert list(tmp_path.iterdir()) == []


def test_a_run_that_died_between_two_files_does_not_block_the_next(tmp_path, monkeypatch):
    write(tmp_path, {"a": "1", "b": "1"})
    replace = Path.replace

    def dying(path, target):
        if path.name == "b":
            raise KeyboardInterrupt
        replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        write(tmp_path, {"a": "2", "b": "2"})
    write(tmp_path, {"a": "3", "b": "3"})
    assert contents(tmp_path) == {"a": "3", "b": "3"}


def test_a_ledger_cannot_reach_outside_its_folder(tmp_path):
    write(tmp_path / "first", {"a": "1"})
    write(tmp_path / "second", {"a": "1"})
    ledger = json.loads((tmp_path / "second" / LEDGER).read_text())
    ledger["files"]["../first/a"] = ledger["files"]["a"]
    (tmp_path / "second" / LEDGER).write_text(json.dumps(ledger))
    write(tmp_path / "second", {"a": "2"})
    assert contents(tmp_path / "first") == {"a": "1"}


def test_a_place_that_is_no_folder_is_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="cannot be written"):
        write(tmp_path / "file" / "out", {"a": "1"})
    with pytest.raises(InputError, match="exists"), new_file(tmp_path / "file"):
        pass
