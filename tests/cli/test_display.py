from zentroid.api.progress import WatchedBlocks
from zentroid.blocks.source import MemoryBlocks
from zentroid.cli import display
from zentroid.report.language import Language


def test_a_long_pass_shows_rows_and_time_left_on_standard_error(capsys, monkeypatch):
    now = [0]
    monkeypatch.setattr(display.time, "monotonic", lambda: now[0])
    with display.shown_progress(Language("en")) as progress:
        progress.stage("write")
        for _ in WatchedBlocks(MemoryBlocks(range(4)), 4_000_000, progress).stream(str):
            now[0] += 20
    printed = capsys.readouterr()
    assert printed.out == "" and "Writing the rows: 2,000,000 of 4,000,000 rows, 0:00:20 left" in printed.err
