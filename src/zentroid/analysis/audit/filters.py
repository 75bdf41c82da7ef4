"""Yes/no questions that apply only after another answer, such as extras of a service that not everybody has."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.model.variables import AnyVariable, Category, Flag
from zentroid.model.variables.flag import YES_NO_KEYS
from zentroid.model.variables.levels import Nominal, level_key

_SAME_ROWS = 0.99  # Jaccard index
_ROWS = 20_000


def filtered_questions(
    frame: pl.DataFrame, variables: Mapping[str, AnyVariable], typed: Collection[str]
) -> dict[str, Flag]:
    """The flags to put in place of categories of yes, no and a third answer that only repeats another column.

    "No internet service" under six extras would count one fact seven times, and then decide the groups alone.
    `typed` are the columns whose type the user gave.
    """
    thirds = {name: third for name, v in variables.items() if name not in typed and (third := _third_answer(v))}
    if not thirds:
        return {}
    rows = frame.gather_every(-(-frame.height // _ROWS))
    filters = [v.read(rows[name]) for name, v in variables.items() if isinstance(v, Nominal) and name not in thirds]
    flags = {}
    for name, third in thirds.items():
        question = variables[name]
        assert isinstance(question, Category)
        has_third = question.read(rows[name]) == question.levels.index(third)
        if any(_repeats(has_third, levels) for levels in filters):
            flags[name] = Flag(name=name, also_no=(third,), no_answers=question.no_answers, weight=question.weight)
    return flags


def about_filtered(variables: Collection[AnyVariable]) -> Iterator[Finding]:
    if flags := [variable for variable in variables if isinstance(variable, Flag) and variable.also_no]:
        answers = list(dict.fromkeys(answer for flag in flags for answer in flag.also_no))
        yield Finding("read_as_no", answers=answers, columns=[flag.name for flag in flags])


def _third_answer(variable: AnyVariable) -> str | None:
    if not isinstance(variable, Category) or variable.width != 3 or variable.has_other or variable.labels:
        return None
    by_meaning = {YES_NO_KEYS.get(level_key(level)): level for level in variable.levels if not level.isdigit()}
    return by_meaning[None] if len(by_meaning) == 3 else None


def _repeats(rows: np.ndarray, levels: np.ndarray) -> bool:
    """Whether just these rows have one of the levels."""
    commonest = np.bincount(np.nan_to_num(levels[rows], nan=-1).astype(np.intp) + 1, minlength=2)[1:].argmax()
    others = levels == commonest
    return bool((rows & others).sum() >= _SAME_ROWS * (rows | others).sum())
