"""Work on a thread of its own, which tells how far it is and ends when nobody waits for it any more."""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextvars import ContextVar
from typing import Any, Self

from zentroid.api.progress import Progress
from zentroid.errors import InputError
from zentroid.kernels.jit import on_compile
from zentroid.report.language import Language
from zentroid.report.progress import COMPILING, STAGES
from zentroid.report.workbench.words import about_failure, about_rows_done

_LAST_WAIT = 2  # seconds, for cancelled work to reach the end of its stage

_current: ContextVar["Job"] = ContextVar("job")


class Job:
    def __init__(self, work: Callable[[], Any], language: Language) -> None:
        self.outcome: Future[dict[str, Any]] = Future()  # {"result": ...} or {"error": a sentence}
        self.is_cancelled = False
        self.thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._language, self._stage, self._rows, self._compiles = language, "", (0, 0), False

    @property
    def doing(self) -> str:
        _ = self._language.gettext
        doing = _(STAGES[self._stage]) if self._stage else ""
        if doing and self._rows[0]:
            doing = about_rows_done(doing, *self._rows, self._language)
        return ". ".join(filter(None, [doing, _(COMPILING) * self._compiles]))

    def reached(self, stage: str | None, rows: tuple[int, int]) -> None:
        if self.is_cancelled:
            raise CancelledError
        self._stage, self._rows = stage or self._stage, rows

    def _run(self, work: Callable[[], Any]) -> None:
        _current.set(self)
        outcome: dict[str, Any] = {}
        try:
            with on_compile(lambda: setattr(self, "_compiles", True)):
                outcome["result"] = work()
        except CancelledError:
            pass
        except InputError as error:
            outcome["error"] = self._language.error(error)
        except BaseException as error:  # a panic in Polars is no Exception
            traceback.print_exc()
            outcome["error"] = about_failure(error, self._language)
        self.outcome.set_result(outcome)


class JobProgress(Progress):
    """Reports to the job on this thread, since an analysis keeps its progress longer than the job that made it."""

    def stage(self, code: str) -> None:
        _current.get().reached(code, (0, 0))

    def rows(self, done: int, total: int) -> None:
        _current.get().reached(None, (done, total))


class Jobs:
    """Those that are running. Leaving the `with` block ends them."""

    def __init__(self) -> None:
        self._running: set[Job] = set()

    def start(self, work: Callable[[], Any], language: Language) -> Job:
        job = Job(work, language)
        self._running.add(job)
        job.outcome.add_done_callback(lambda _: self._running.discard(job))
        job.thread.start()
        return job

    def cancel_all(self) -> None:
        for job in self._running.copy():
            job.is_cancelled = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel_all()
        deadline = time.monotonic() + _LAST_WAIT
        for job in self._running.copy():
            job.thread.join(max(deadline - time.monotonic(), 0))
