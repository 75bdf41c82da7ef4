"""An analysis as a chain of stages. Each depends on those before it and on the options that name it as theirs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from zentroid.analysis.audit.stage import Audit, audit
from zentroid.analysis.audit.table import Parts, TableSample
from zentroid.analysis.grouping.stage import Grouping, group, size_limits
from zentroid.analysis.inheritance import Precedent
from zentroid.analysis.labelling import Labeller
from zentroid.analysis.options import STAGES, Options
from zentroid.analysis.places import for_places
from zentroid.analysis.profile.stage import profile
from zentroid.analysis.result import Result
from zentroid.analysis.saving import saved_model
from zentroid.analysis.selection.limited import within_limits
from zentroid.analysis.selection.stage import Selection, select
from zentroid.analysis.stability.stage import Stability, assess
from zentroid.analysis.structure.stage import Structure, find_structure
from zentroid.model.model import Model
from zentroid.table import Table

Output = TypeVar("Output")


@dataclass(frozen=True)
class Study:
    """The output of each stage, and what is made of them."""

    options: Options
    sample: TableSample
    audit: Audit
    structure: Structure
    selection: Selection
    grouping: Grouping
    stability: Stability
    result: Result
    model: Model  # without names, which are words
    labeller: Labeller


def study(
    table: Table,
    parts: Parts,
    memory: int,
    options: Options,
    previous: Model | None,
    progress: Callable[[str], None],
    earlier: Study | None = None,
) -> Study:
    """Analyses a table. From an `earlier` study of it, the stages that no changed option touches are taken over.

    `progress` is told the name of each step as it begins, and may raise to end the work.
    """
    options = for_places(options.for_table(table.columns), table.columns)
    previous = previous and previous.for_table(table.columns)
    reusable = STAGES[: STAGES.index(options.first_stage_unlike(earlier.options))] if earlier else ()

    def stage(name: str, run: Callable[[], Output]) -> Output:
        if name in reusable:
            return getattr(earlier, name)
        progress(name)
        return run()

    sample = stage("sample", lambda: TableSample.draw(table, parts, memory, options.seed))
    audited = stage("audit", lambda: audit(table, parts, sample, options, previous))
    structure = stage("structure", lambda: find_structure(audited.data))

    def selected() -> Selection:
        precedent = None if previous is None else Precedent.of(previous, audited)
        limits, k_before = size_limits(audited, options), precedent.k if precedent else None
        return within_limits(partial(select, structure, precedent=precedent), limits, options, k_before)

    selection = stage("selection", selected)
    grouping = stage("grouping", lambda: group(audited, selection, options, previous))
    stability = stage("stability", lambda: assess(audited, structure, selection, grouping, options))
    progress("profile")
    labeller = Labeller.of(audited, grouping, stability.confidence)
    result = profile(table, audited, structure, selection, grouping, stability, labeller.renamed, options)
    model = saved_model(table.spelling, audited, selection.separated, grouping, result)
    return Study(options, sample, audited, structure, selection, grouping, stability, result, model, labeller)
