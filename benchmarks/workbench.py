"""From a click in the workbench to the painted groups, in Chromium."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.frame import blobs, duration, installed, print_table

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PAUSE = 1000  # milliseconds between clicks

# Clicks a button or sets a control, and waits for the frame after the one in which the page is no longer busy.
TIMED = """async ([selector, value]) => {
    const control = document.querySelector(selector), busy = document.getElementById("busy");
    const began = performance.now();
    if (value === null) control.click();
    else Object.assign(control, { value }).dispatchEvent(new Event("change", { bubbles: true }));
    do await new Promise(requestAnimationFrame); while (!busy.hidden);
    await new Promise((painted) => setTimeout(painted));
    if (document.querySelector("#problem, #trouble:not([hidden])")) throw new Error("the click failed");
    return (performance.now() - began) / 1000;
}"""


def clicks(page, path: Path) -> dict[str, str]:
    def timed(selector: str, value: str | None = None, pause: int = PAUSE) -> float:
        page.wait_for_timeout(pause)
        return page.evaluate(TIMED, [selector, value])

    page.set_input_files("#file", path)
    page.locator("#source", has_text=path.name).wait_for(timeout=300_000)
    seconds = {"next k": [timed("#more") for _ in range(3)], "other columns": [], "far k, at once": []}
    for column, k in enumerate([2, 10, 4]):
        seconds["other columns"].append(timed(f"#role-{column}", '"describe"'))
        seconds["far k, at once"].append(timed("#option-k", str(k), pause=0))  # before the server can have prepared it
    seconds["undo"] = [timed("#undo") for _ in range(3)]
    return {name: f"{duration(statistics.median(times))} ({duration(max(times))})" for name, times in seconds.items()}


def run() -> None:
    if CHROMIUM is None or not installed("playwright"):
        return
    from playwright.sync_api import sync_playwright

    command, rows = [sys.executable, "-m", "zentroid", "explore", "--no-browser"], []
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            page.goto(server.stdout.readline())
            for n, d in (1000, 8), (10_000, 8), (10_000, 20), (100_000, 20):
                pl.DataFrame(blobs(n, d, 5, 8)[0].round(3)).write_csv(path := Path(folder, f"{n}-{d}.csv"))
                rows.append({"rows x columns": f"{n:,} x {d}", **clicks(page, path)})
        finally:
            server.terminate()
    print_table("From click to groups: the median of three clicks, and the slowest", rows)
