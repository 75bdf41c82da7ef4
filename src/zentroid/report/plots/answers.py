"""Ratings and categories: each group's answers as one bar, with the levels in their order."""

import math
from collections import Counter

from zentroid.analysis.profile.records import Measure, Profile
from zentroid.model.variables import Flag, Rating
from zentroid.report.colours import GREY, LEVEL_COLOURS, MUTED, RULE, diverging, legible_on
from zentroid.report.plots.canvas import Canvas
from zentroid.report.plots.sheet import Sheet
from zentroid.report.plots.text import LEADING, SMALL, fitted, text_width, wrapped
from zentroid.report.subject import Subject

MOST_ANSWERED = 9
MOST_BARS = 12
_MOST_LEVELS = 7  # of a category
_STEP = 15

_Segment = tuple[str, str, list[float]]  # a level's name and colour, and its share in each bar


def answered(subject: Subject) -> list[Profile]:
    """The columns with levels, most telling first. A flag's one share is better read in a table."""
    profiles = subject.result.profiles
    ranked = dict.fromkeys(
        [*(m.column for m in subject.result.telling), *sorted(profiles, key=lambda c: -profiles[c].strength)]
    )
    return [p for p in map(profiles.__getitem__, ranked) if p.variable.level_names and not isinstance(p.variable, Flag)]


def answers(canvas: Canvas) -> Sheet:
    subject, numbers = canvas.subject, [group.number for group in canvas.subject.leading_groups(MOST_BARS)]
    shown = {profile.column for profile in answered(subject)[:MOST_ANSWERED]}
    profiles = [profile for profile in canvas.result.profiles.values() if profile.column in shown]
    across = 1 if canvas.narrow else min(len(profiles), 2 if len(profiles) == 4 else 3)
    width, sheet = (canvas.width - 20) / across, canvas.sheet(canvas.width, 0)
    legends = {tuple(segment[:2] for segment in _segments(subject, profile, numbers)) for profile in profiles}
    for start in range(0, len(profiles), across):
        line = profiles[start : start + across]
        titles = [wrapped(subject.labels[profile.column].short, width - 14, 3) for profile in line]
        top = sheet.height + LEADING * max(map(len, titles)) + 5
        for level, number in enumerate(numbers):
            sheet.badge(8, top + (level + 0.5) * _STEP, number)
        sheet.text(8, top + (len(numbers) + 0.5) * _STEP, canvas.language.gettext("all"), ink=MUTED, size=SMALL)
        for place, (profile, title) in enumerate(zip(line, titles, strict=True)):
            left, segments = 20 + place * width, _segments(subject, profile, numbers)
            sheet.lines(left, top - 3 - LEADING * len(title) / 2, title, "left", bold=True)
            for level in range(len(numbers) + 1):
                _bar(
                    sheet, left, top + level * _STEP, width - 14, [(ink, shares[level]) for _, ink, shares in segments]
                )
            bottom = top + (len(numbers) + 1) * _STEP
            bottom = _legend(sheet, left, bottom + 8, width - 14, segments) + 6 if len(legends) > 1 else bottom
            sheet.height = max(sheet.height, bottom + 12)
    if len(legends) == 1:  # one serves all
        sheet.height = _legend(sheet, 20, sheet.height, canvas.width - 34, segments) + 8
    return sheet


def _segments(subject: Subject, profile: Profile, numbers: list[int]) -> list[_Segment]:
    def shares(measure: Measure) -> list[float]:
        return [*(measure.values[number] for number in numbers), measure.overall]

    levels = [measure for measure in profile.measures if measure.level is not None]
    if isinstance(profile.variable, Rating):
        inks = [diverging(2 * position / max(len(levels) - 1, 1) - 1) for position in range(len(levels))]
        return [(subject.level(measure), ink, shares(measure)) for measure, ink in zip(levels, inks, strict=True)]
    shown = subject.leading_levels(profile, _MOST_LEVELS)
    segments = [(subject.level(m), ink, shares(m)) for m, ink in zip(shown, _inks(subject, shown), strict=True)]
    if len(shown) < len(levels):
        rest = [1.0 - sum(column) for column in zip(*map(shares, shown), strict=True)]
        segments.append((subject.language.gettext("{count} more", count=len(levels) - len(shown)), GREY, rest))
    return segments


def _inks(subject: Subject, levels: list[Measure]) -> list[str]:
    """A level that several columns have gets the same colour in all of them, as far as the colours go."""
    counts = Counter(
        m.level
        for profile in subject.result.profiles.values()
        if profile.variable.type == "category"
        for m in profile.measures
    )
    shared = dict(zip([level for level, count in counts.most_common() if count > 1], LEVEL_COLOURS, strict=False))
    free = iter([ink for ink in LEVEL_COLOURS if ink not in {shared.get(measure.level) for measure in levels}])
    return [shared.get(measure.level) or next(free) for measure in levels]


def _bar(sheet: Sheet, left: float, top: float, width: float, parts: list[tuple[str, float]]) -> None:
    sheet.box(left, top + 1.5, width, _STEP - 3, RULE, layer=1)
    for ink, share in parts:
        if math.isfinite(share) and share > 0:
            sheet.box(left, top + 1.5, share * width, _STEP - 3, ink)
            if text_width(text := sheet.language.number(100 * share), 7) + 4 < share * width:
                sheet.text(left + share * width / 2, top + _STEP / 2, text, ink=legible_on(ink), size=7)
            left += share * width


def _legend(sheet: Sheet, left: float, y: float, width: float, segments: list[_Segment]) -> float:
    """Returns where it ends."""
    x = left
    for name, ink, _ in segments:
        room = 17 + text_width(name := fitted(name, width - 12, SMALL), SMALL)
        x, y = (left, y + LEADING) if x > left and x + room > left + width + 8 else (x, y)
        sheet.box(x, y - 3.5, 7, 7, ink)
        sheet.text(x + 10, y, name, "left", MUTED, size=SMALL)
        x += room
    return y
