"""Progress on standard error: a live line on a terminal, and occasional plain lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from zentroid.api.progress import Progress
from zentroid.report.language import Language, later
from zentroid.report.progress import COMPILING, STAGES

_LOG_EVERY = 5  # seconds


@contextmanager
def shown_progress(language: Language) -> Iterator[Progress]:
    console = Console(stderr=True, markup=False, highlight=False)
    display = _Display(console, language)
    notice = language.gettext(COMPILING)
    with Live(display.spinner if console.is_terminal else None, console=console, transient=True, redirect_stdout=False):
        from zentroid.kernels.jit import on_compile

        with on_compile(lambda: console.print(notice, soft_wrap=True)):
            yield display


class _Display(Progress):
    def __init__(self, console: Console, language: Language) -> None:
        self._console, self._language = console, language
        self.spinner = Spinner("dots" if console.encoding.startswith("utf") else "line")
        self._logged = self._pass_began = time.monotonic()
        self.stage("start")

    def stage(self, code: str) -> None:
        self._doing = self._language.gettext(STAGES[code])
        self._say(self._doing)

    def rows(self, done: int, total: int) -> None:
        if not done:
            self._pass_began = time.monotonic()
            return
        left = timedelta(seconds=round((time.monotonic() - self._pass_began) * (total - done) / done))
        sentence = later("{doing}: {done} of {total} rows, {left} left")
        self._say(self._language.gettext(sentence, doing=self._doing, done=done, total=total, left=left))

    def _say(self, line: str) -> None:
        if self._console.is_terminal:
            self.spinner.update(text=Text(line))
        elif time.monotonic() - self._logged >= _LOG_EVERY:
            self._logged = time.monotonic()
            self._console.print(line, soft_wrap=True)
