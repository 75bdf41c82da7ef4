"""Every solution that any tab has seen, and the analyses of the latest ones."""

import hashlib
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import Any

from zentroid.analysis.options import STAGES, Options
from zentroid.api.analysis import Analysis, run
from zentroid.errors import InputError
from zentroid.methods import takes
from zentroid.report.workbench.controls import sheets_of, steps
from zentroid.web.edits import Draft, Edit
from zentroid.web.jobs import JobProgress
from zentroid.web.storage import TableFile

_FEWEST_KEPT, _MOST_KEPT = 4, 100  # analyses
_MOST_CELLS = 30_000_000  # that the tables of those beyond the fewest may have together
_MOST_REVISITED = 3  # solutions whose lost names are looked for at each step


@dataclass(frozen=True, eq=False)
class Opened:
    """An opened table. Its analyses share the fits that follow an audit, on which one thread works at a time."""

    file: TableFile
    stamp: tuple[int, int] | None  # of the file when it was opened
    key: str = field(default_factory=secrets.token_hex)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def require_unchanged(self) -> None:
        """Before the file is read again, so that one history never mixes two versions of it."""
        self.file.require_kept()
        if self.file.stamp() != self.stamp:
            raise InputError("{path} has changed or gone since it was opened. Open it again.", path=self.file.path.name)


@dataclass(frozen=True)
class Solution:
    """All that it takes to compute an analysis again, and what earlier steps have shown of its table."""

    table: Opened
    options: dict[str, Any] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)  # those that the user gave, by group
    sheets: Sequence[str] = ()
    lines: Sequence[str] = ()  # the columns before any roll-up
    guessed: dict[str, str] = field(default_factory=dict)  # why columns were set aside before the user chose any

    @property
    def key(self) -> str:
        """The same by whichever steps it was reached, so that the page knows a solution that it has pinned."""
        content = self.table.key, sorted(self.options.items()), sorted(self.names.items())
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:20]


class Solutions:
    def __init__(self) -> None:
        self.by_key: dict[str, Solution] = {}
        self._kept: OrderedDict[tuple[Opened, str], tuple[dict[str, Any], Analysis]] = OrderedDict()  # latest last
        self._lock = threading.Lock()

    def derive(
        self, start: Solution | TableFile, edits: Sequence[Edit], lang: str, earlier: Sequence[Solution] = ()
    ) -> str:
        """Applies the edits to a solution or to a table's defaults, and gives the new solution's key.

        A name that the user gave stays with its group for as long as that keeps most of its rows. It comes back
        with its group if one of the `earlier` solutions, which led to `start`, had it.
        """
        before = self.analysis(start, lang) if isinstance(start, Solution) else None
        solution = start if isinstance(start, Solution) else Solution(Opened(start, start.stamp()))
        draft = Draft(solution.options, solution.names, before.result if before else None)
        draft.apply(edits)
        analysis, names = self._computed(solution.table, draft.options | {"lang": lang}), {}
        if before and draft.names:
            successors = analysis.inspection.successors_of(before.inspection)
            names = {successors[group]: name for group, name in draft.names.items() if group in successors}
        for former, lost in islice(_lost_names([*earlier, solution], draft.names), _MOST_REVISITED):
            successors = analysis.inspection.successors_of(self.analysis(former, lang).inspection)
            names = {successors[group]: name for group, name in lost.items() if group in successors} | names
        solution = replace(
            solution,
            options=draft.options,
            names=names,
            sheets=solution.sheets or sheets_of(analysis.result),
            lines=solution.lines if "by" in draft.options else analysis.inspection.columns,
            guessed=solution.guessed if "columns" in draft.options else analysis.result.set_aside,
        )
        self.analysis(solution, lang)  # it refuses names that repeat
        self.by_key.setdefault(solution.key, solution)
        return solution.key

    def analysis(self, solution: Solution, lang: str) -> Analysis:
        options = solution.options | {"lang": lang}
        analysis = self._computed(solution.table, options)
        if not solution.names:
            return analysis
        return self._computed(solution.table, options | {"names": list((analysis.names | solution.names).values())})

    def _computed(self, table: Opened, options: dict[str, Any]) -> Analysis:
        """From the table's latest analysis, of which it takes over all stages that it can."""
        if kept := self._recalled(table, options):
            return kept
        with self._lock:
            latest = next((kept for (other, _), kept in reversed(self._kept.items()) if other is table), None)
        if latest is None:
            table.require_unchanged()
            return self._keep(table, options, run(table.file.path, options, JobProgress()))
        given, analysis = latest
        first_stage = Options.given(options).first_stage_unlike(analysis.result.options)
        if first_stage == "read":
            table.require_unchanged()
        with table.lock if STAGES.index(first_stage) > STAGES.index("audit") else nullcontext():
            return self._recalled(table, options) or self._keep(
                table, options, analysis.changed(dict.fromkeys(given) | options, JobProgress())
            )

    def _recalled(self, table: Opened, options: dict[str, Any]) -> Analysis | None:
        with self._lock:
            if (key := _key(table, options)) not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][1]

    def _keep(self, table: Opened, options: dict[str, Any], analysis: Analysis) -> Analysis:
        with self._lock:
            self._kept[_key(table, options)] = options, analysis
            while len(self._kept) > _MOST_KEPT or (
                len(self._kept) > _FEWEST_KEPT and sum(_cells(kept) for _, kept in self._kept.values()) > _MOST_CELLS
            ):
                self._kept.popitem(last=False)
        return analysis


def worth_preparing(analysis: Analysis) -> list[int]:
    """The numbers of groups to compute while the user reads: the nearest on offer, as far as there is room."""
    result = analysis.result
    offered = [step.k for step in steps(analysis.subject) if step.k != result.k and takes(result.options.method, "k")]
    room = _MOST_CELLS // (4 * _cells(analysis))  # most of the memory is for what the user has seen
    return sorted(offered, key=lambda k: (abs(k - result.k), -k))[:room]


def _lost_names(history: Sequence[Solution], in_use: dict[int, str]) -> Iterator[tuple[Solution, dict[int, str]]]:
    """Solutions of the present table, latest first, with the names that went when their groups were formed anew."""
    seen = {*in_use.values(), *history[-1].names.values()}
    for later, former in pairwise(reversed(history)):
        if former.table is not later.table:
            return
        lost = {group: name for group, name in former.names.items() if name not in seen}
        seen.update(lost.values())
        if lost and former.options != later.options:  # otherwise the user changed them
            yield former, lost


def _key(table: Opened, options: dict[str, Any]) -> tuple[Opened, str]:
    return table, repr(sorted(options.items()))


def _cells(analysis: Analysis) -> int:
    return analysis.result.rows * (len(analysis.result.columns) + len(analysis.result.set_aside))
