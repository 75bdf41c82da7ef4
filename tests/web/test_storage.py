"""The scratch folder stays within its bounds."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from zentroid.errors import InputError
from zentroid.web import storage as module
from zentroid.web.storage import Storage


def upload(storage, name, content):
    async def chunks():
        yield content

    with ThreadPoolExecutor() as pool:  # Playwright may hold this thread's event loop
        return storage.tables[pool.submit(asyncio.run, storage.receive(name, chunks())).result()]


def test_an_upload_is_kept_once_and_those_longest_unused_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_ROOM_FOR_UPLOADS", 25)
    storage = Storage(tmp_path, None)
    used, unused = upload(storage, "a.csv", b"1" * 10), upload(storage, "a.csv", b"2" * 10)
    assert upload(storage, "a.csv", b"2" * 10) == unused != used
    storage.touch(used)
    latest = upload(storage, "b.csv", b"2" * 10)
    assert set(tmp_path.iterdir()) == {used.path.parent, latest.path.parent}
    with pytest.raises(InputError, match="Drop it onto the page again"):
        unused.require_kept()
    upload(storage, "a.csv", b"2" * 10)
    assert unused.path.read_bytes() == b"2" * 10


def test_only_the_latest_downloads_are_kept_and_no_failed_ones(tmp_path):
    def write(folder):
        (path := folder / "rows.csv").write_text("rows")
        return path

    storage = Storage(tmp_path, None)
    keys = [storage.offer(write) for _ in range(10)]
    with pytest.raises(ZeroDivisionError):
        storage.offer(lambda folder: write(folder) and 1 / 0)
    assert {path.name for path in tmp_path.iterdir()} == set(keys[-4:]) == set(storage.downloads)
    assert storage.downloads[keys[-1]].read_text() == "rows"
