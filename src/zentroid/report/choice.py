"""Why there are this many groups."""

from collections.abc import Iterator

from zentroid.report.language import later
from zentroid.report.subject import Subject

_REASONS = {
    "given": later("The number of groups, k = {k}, was set beforehand."),
    "height": later("Cutting the tree at the given height leaves k = {k}."),
    "gaps": later("k = {k} was chosen because gaps part the data into that many groups."),
    "components": later("k = {k} was chosen because that many bell-shaped groups describe the data best."),
    "segments": later(
        "The data has no natural number of groups; "
        "k = {k} has the best mix of elbow and silhouette among the divisions into a handful of sizeable segments."
    ),
    "jump": later("k = {k} was chosen at the widest jump in the heights at which branches join."),
    "density": later("k = {k} is the number of dense regions that the method found."),
    "k_max": later("k = {k} is the limit that was set; the data suggests more groups."),
}
# A criterion's name in a table and in a sentence, and what it looks for.
_CRITERIA = {
    "gaps": (later("Gaps"), later("the gaps"), later("groups between which the data thins out")),
    "mixture": (
        later("Mixture model"),
        later("the mixture model"),
        later("the most probable number of bell-shaped groups"),
    ),
    "silhouette": (later("Silhouette"), later("the silhouette"), later("rows are closest to their own group")),
    "elbow": (later("Elbow"), later("the elbow"), later("the sharpest bend in the sum of squares")),
    "starts": (
        later("Agreement of the starts"),
        later("the agreement of the starts"),
        later("the largest k at which half of the starts find the same solution"),
    ),
    "jump": (later("Jump"), later("the jump in the tree"), later("the widest step between the tree's joins")),
}


def why_k(subject: Subject) -> str:
    return " ".join(
        [subject.language.gettext(_REASONS[subject.result.choice.reason], k=subject.result.k), *_dissent(subject)]
    )


def runners_up(subject: Subject) -> Iterator[str]:
    if alternatives := subject.result.choice.alternatives:
        yield subject.language.gettext("Next best: k = {values}.", values=alternatives)


def next_split(subject: Subject) -> Iterator[str]:
    if (number := subject.result.choice.splits_next) is not None:
        yield subject.language.gettext(
            "With one group more, group {number} ({name}) would be split.", number=number, name=subject.names[number]
        )


def criteria(subject: Subject) -> list[tuple[str, str, int]]:
    """Each one's name, meaning and favourite k."""
    _ = subject.language.gettext
    return [(_(_CRITERIA[code][0]), _(_CRITERIA[code][2]), k) for code, k in subject.result.choice.criteria.items()]


def _dissent(subject: Subject) -> Iterator[str]:
    result, _ = subject.result, subject.language.gettext
    by_k: dict[int, list[str]] = {}
    for code, k in result.choice.criteria.items():
        if k != result.k:
            by_k.setdefault(k, []).append(_(_CRITERIA[code][1]))
    if by_k:
        others = [_("{k} by {criteria}", k=k, criteria=names) for k, names in sorted(by_k.items())]
        yield _("The criteria disagree: it would be {others}.", others="; ".join(others))
    elif len(result.choice.criteria) > 1:
        yield _("All criteria agree.")
