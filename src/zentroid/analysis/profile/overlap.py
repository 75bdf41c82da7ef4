"""Which measures say the same, so that the reader meets each fact once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from zentroid.analysis.audit.redundancy import unit_columns
from zentroid.analysis.profile.records import Measure, Profile
from zentroid.model.values import YES_NO
from zentroid.model.variables import OTHER, Category

SAME = 0.95  # correlation
MOST_TELLING = 16  # measures

_MOST_COMPARED = 400  # measures
_FAINT = 0.02  # a measure's separation, below which it tells nothing


def folded(profiles: Sequence[Profile], values: Mapping[str, np.ndarray]) -> list[Profile]:
    """Each descriptor that repeats an earlier column points to it. `values` are those of some rows, by column."""
    strongest = sorted(profiles, key=lambda profile: -profile.strength)
    within = np.cumsum([len(profile.headlines) for profile in strongest]) <= _MOST_COMPARED
    chosen = {profile.column for profile, fits in zip(strongest, within, strict=True) if fits}
    compared = [profile for profile in profiles if profile.column in chosen]
    if not any(profile.role == "descriptor" for profile in compared):
        return list(profiles)
    measures = [(profile, measure) for profile in compared for measure in profile.headlines]
    same = np.abs(_correlations(measures, values)) >= SAME
    starts = np.cumsum([0, *(len(profile.headlines) for profile in compared)])[:-1]
    # Column a repeats column b if each measure of a has its double in b.
    repeats = np.logical_and.reduceat(np.logical_or.reduceat(same, starts, axis=1), starts, axis=0)
    like: dict[str, str] = {}
    for a, profile in enumerate(compared):
        earlier = [compared[b].column for b in np.flatnonzero(repeats[a, :a]) if compared[b].column not in like]
        if earlier and profile.role == "descriptor":
            like[profile.column] = earlier[0]
    return [replace(profile, like=like.get(profile.column)) for profile in profiles]


def telling(
    profiles: Sequence[Profile], values: Mapping[str, np.ndarray], named: Collection[tuple[str, str | None]]
) -> tuple[Measure, ...]:
    """The measures that part the groups most while repeating each other least, best first.

    Those that the groups' names mention, given by column and level, lead.
    """
    measures = [(p, m) for p in profiles for m in p.headlines if (m.column, m.level) in named or _speaks(p, m)]
    merits = np.array([measure.separation + 2 * ((measure.column, measure.level) in named) for _, measure in measures])
    best = np.sort(np.argsort(-merits, kind="stable")[:_MOST_COMPARED])
    measures, merits = [measures[j] for j in best], merits[best].round(9) + 1e-12
    if not measures:
        return ()
    overlaps, picks = np.abs(_correlations(measures, values)), list[int]()
    while len(picks) < MOST_TELLING and merits.max() > 0:
        picks.append(pick := int(merits.argmax()))
        merits *= np.where(overlaps[pick] >= SAME, 0, 1 - overlaps[pick] ** 2 / 2)
        merits[pick] = 0
    return tuple(measures[j][1] for rank, j in enumerate(picks) if rank < 3 or measures[j][1].separation >= _FAINT)


def _speaks(profile: Profile, measure: Measure) -> bool:
    """The pooled rare levels say nothing, and a "no" says less than the "yes" beside it."""
    answers = [YES_NO.get(level.lower()) for level in profile.variable.level_names]
    is_no = YES_NO.get((measure.level or "").lower()) == 0 and 1 in answers
    return not isinstance(profile.variable, Category) or not (measure.level == OTHER or is_no)


def _correlations(measures: Sequence[tuple[Profile, Measure]], values: Mapping[str, np.ndarray]) -> np.ndarray:
    """A missing value counts as the mean."""
    columns = []
    for profile, measure in measures:
        column = values[profile.column]
        if measure.level is not None:
            column = (column == profile.variable.level_names.index(measure.level)) + 0 * column
        known = ~np.isnan(column)
        column = column / (np.abs(column[known]).max(initial=0) or 1)
        columns.append(np.where(known, column, column[known].mean() if known.any() else 0))
    unit = unit_columns(np.transpose(columns))
    return unit.T @ unit
