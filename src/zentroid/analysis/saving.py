"""The model that is saved: the grouping's, with final numbers, centres to read and a baseline for drift."""

import numpy as np
import polars as pl
from msgspec.structs import replace

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.inheritance import with_heritage
from zentroid.analysis.result import Result
from zentroid.methods.prototypes import SEVERAL
from zentroid.model.drift import Baseline
from zentroid.model.model import Model
from zentroid.model.variables import Number
from zentroid.table import Spelling


def saved_model(spelling: Spelling, audit: Audit, separated: int, grouping: Grouping, result: Result) -> Model:
    model, numbering = grouping.model, grouping.numbering
    groups = tuple(
        replace(
            model.groups[label],
            group=group.number,
            named_after=(result.key or "",) if group.name.names_rows else group.name.columns,
            center=None if group.size < SEVERAL else {c: None if v != v else v for c, v in group.center.items()},
        )
        for label, group in zip(numbering.order, result.groups, strict=True)
    )
    sizes = {group.number: group.size + group.assigned for group in result.groups}
    schema = audit.table.sample.frame.schema
    variables = tuple(
        v.but(is_duration=schema[v.name] == pl.Duration) if isinstance(v, Number) else v
        for v in model.preparation.variables
    )
    model = replace(
        model,
        groups=groups,
        key=audit.columns.key,
        assigner=model.assigner.regrouped(np.r_[0, numbering.numbers]),
        preparation=replace(model.preparation, variables=variables),
        spelling=spelling,
        has_group_column=any(name.casefold() in ("group", "group_name") for name in schema),
        highest_number=numbering.highest,
        baseline=Baseline(sizes, min(grouping.tally.beyond_reach, sum(sizes.values())), audit.histograms),
    )
    return with_heritage(model, result.options, result.choice.reason, separated)
