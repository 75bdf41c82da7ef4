"""Why there are this many groups."""

from collections.abc import Iterator

from zentroid.report.language import later
from zentroid.report.subject import Subject

_REASONS = {
    "given": later("The number of groups, k = {k}, was set beforehand."),
    "height": later("Cutting the tree at the given height leaves k = {k}."),
    "gaps": later("We chose k = {k} because the data has that many dense regions with sparser ones between them."),
    "components": later("We chose k = {k} because that many bell-shaped groups describe the data best."),
    "segments": later(
        "We chose k = {k} as a workable compromise rather than a natural number of groups: "
        "few segments, of usable sizes where possible, and a good balance of elbow and silhouette."
    ),
    "jump": later("We chose k = {k} at the widest jump in the heights at which branches join."),
    "density": later("The number of groups, k = {k}, is that of the dense regions found."),
    "previous": later("k = {k} carries over from the previous model, with any groups that have newly separated."),
    "classes": later("We chose k = {k} because that many latent classes describe the data best."),
    "likelihood": later(
        "We chose k = {k} as a workable compromise rather than a natural number of groups: "
        "beyond it, further segments add little to the likelihood."
    ),
    "size_limits": later("We chose k = {k} because it suits the limits on the groups’ sizes."),
    "k_max": later("The search was limited to k = {k}; the data suggests more groups."),
}
# A criterion's name in a sentence, and what it looks for.
_CRITERIA = {
    "gaps": (later("gaps"), later("groups between which the data thins out")),
    "mixture": (later("mixture model"), later("the most probable number of bell-shaped groups")),
    "silhouette": (later("silhouette"), later("rows are closest to their own group")),
    "elbow": (later("elbow"), later("the sharpest bend in the sum of squares")),
    "starts": (
        later("agreement of the starts"),
        later("the largest k at which half of the starts find the same solution"),
    ),
    "jump": (later("jump in the tree"), later("the widest step between the tree’s joins")),
}


def why_k(subject: Subject) -> str:
    result, choice, _ = subject.result, subject.result.choice, subject.language.gettext
    merged = [_("Merging left k = {k}.", k=result.k)] * (result.k < choice.k)
    return " ".join([_(_REASONS[choice.reason], k=choice.k), *(merged or _dissent(subject))])


def runners_up(subject: Subject) -> Iterator[str]:
    if (alternatives := subject.result.choice.alternatives) and subject.is_round:
        yield subject.language.gettext("Next best: k = {values}.", values=alternatives)


def next_split(subject: Subject) -> Iterator[str]:
    if (number := subject.result.choice.splits_next) is not None and subject.is_round:
        yield subject.language.gettext(
            "With one group more, group {number} ({name}) would be split.", number=number, name=subject.names[number]
        )


def criteria(subject: Subject) -> Iterator[tuple[str, str, int]]:
    """Each one's name, meaning and favourite k."""
    for code, k in subject.result.choice.criteria.items():
        name, meaning = map(subject.language.gettext, _CRITERIA[code])
        yield name[0].upper() + name[1:], meaning, k


def _dissent(subject: Subject) -> Iterator[str]:
    result, _ = subject.result, subject.language.gettext
    by_k: dict[int, list[str]] = {}
    for code, k in result.choice.criteria.items():
        # Starts that agree even on more groups do not speak against fewer.
        if k != result.k and not (code == "starts" and k > result.k):
            by_k.setdefault(k, []).append(_(_CRITERIA[code][0]))
    if not subject.is_round:
        yield _("Silhouette and elbow look for round groups, and are no guide here.")
    elif by_k:
        others = [f"k = {k} ({', '.join(names)})" for k, names in sorted(by_k.items())]
        yield _("Not all criteria agree: some favour {others}.", others=others)
    elif len(result.choice.criteria) > 1 and result.verdict == "separated":
        yield _("No criterion speaks against it.")
