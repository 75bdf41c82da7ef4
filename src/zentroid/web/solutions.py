"""Every solution that any tab has seen, and the analyses of the latest ones."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from zentroid.api.analysis import Analysis, run
from zentroid.report.workbench.controls import sheets_of
from zentroid.web.edits import Draft, Edit
from zentroid.web.jobs import JobProgress
from zentroid.web.storage import TableFile

_FEWEST_KEPT, _MOST_KEPT = 4, 40  # analyses
_MOST_CELLS = 30_000_000  # that the tables of those beyond the fewest may have together


@dataclass(frozen=True, eq=False)
class Opened:
    """A table as one tab opened it. Its analyses share stages, which only one thread may work on at a time."""

    file: TableFile
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass(frozen=True)
class Solution:
    """All that it takes to compute an analysis again, and what earlier steps have shown of its table."""

    table: Opened
    options: dict[str, Any] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)  # those that the user gave, by group
    sheets: Sequence[str] = ()
    lines: Sequence[str] = ()  # the columns before any roll-up
    guessed: dict[str, str] = field(default_factory=dict)  # why columns were set aside before the user chose any


class Solutions:
    def __init__(self) -> None:
        self.by_key: dict[str, Solution] = {}
        self._kept: OrderedDict[tuple[Opened, str], tuple[dict[str, Any], Analysis]] = OrderedDict()  # latest last
        self._lock = threading.Lock()

    def derive(self, start: Solution | TableFile, edits: Sequence[Edit], lang: str) -> str:
        """Applies the edits to a solution or to a table's defaults, and gives the new solution's key.

        A name that the user gave stays with its group for as long as that keeps most of its rows.
        """
        before = self.analysis(start, lang) if isinstance(start, Solution) else None
        solution = start if isinstance(start, Solution) else Solution(Opened(start))
        draft = Draft(solution.options, solution.names, before.result if before else None)
        draft.apply(edits)
        analysis, names = self._computed(solution.table, draft.options | {"lang": lang}), {}
        if before and draft.names:
            successors = analysis.inspection.successors_of(before.inspection)
            names = {successors[group]: name for group, name in draft.names.items() if group in successors}
        solution = replace(
            solution,
            options=draft.options,
            names=names,
            sheets=solution.sheets or sheets_of(analysis.result),
            lines=solution.lines if "by" in draft.options else analysis.inspection.columns,
            guessed=solution.guessed if "columns" in draft.options else analysis.result.set_aside,
        )
        self.analysis(solution, lang)  # it refuses names that repeat
        self.by_key[key := secrets.token_hex(8)] = solution
        return key

    def analysis(self, solution: Solution, lang: str) -> Analysis:
        options = solution.options | {"lang": lang}
        analysis = self._computed(solution.table, options)
        if not solution.names:
            return analysis
        return self._computed(solution.table, options | {"names": list((analysis.names | solution.names).values())})

    def _computed(self, table: Opened, options: dict[str, Any]) -> Analysis:
        key = table, repr(sorted(options.items()))
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][1]
            latest = next((kept for (other, _), kept in reversed(self._kept.items()) if other is table), None)
        with table.lock:
            if latest is None:
                analysis = run(table.file.path, options, JobProgress())
            else:
                analysis = latest[1].changed(dict.fromkeys(latest[0]) | options, JobProgress())
        with self._lock:
            self._kept[key] = options, analysis
            while len(self._kept) > _MOST_KEPT or (len(self._kept) > _FEWEST_KEPT and self._cells() > _MOST_CELLS):
                self._kept.popitem(last=False)
        return analysis

    def _cells(self) -> int:
        results = [analysis.result for _, analysis in self._kept.values()]
        return sum(result.rows * (len(result.columns) + len(result.set_aside)) for result in results)
