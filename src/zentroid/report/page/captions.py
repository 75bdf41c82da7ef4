"""Each figure's title, and how to read it."""

from collections.abc import Iterator

from zentroid.report.language import later
from zentroid.report.plots import answers, columns, curves
from zentroid.report.plots.canvas import MOST_GROUPS
from zentroid.report.plots.rows import is_heaped, is_shaken
from zentroid.report.subject import Subject

_CAPTIONS = {
    "data": (later("The data as it is"), ""),
    "scatter": (later("The groups"), later("Each dot is a row. Numbers mark the groups’ means.")),
    "members": (
        later("Who is where"),
        later("Similar rows lie close together. A row is named where there is room; the portraits list all members."),
    ),
    "curves": (later("The groups’ curves"), later("Each line is a group’s mean, and the dashed one that of all rows.")),
    "answers": (later("Answers by group"), later("Each level’s share of the group, in per cent.")),
    "profile": (later("Profiles"), later("How far each group’s mean lies above or below that of all rows.")),
    "distributions": (
        later("Distributions"),
        later(
            "Boxes hold the middle half of a group and whiskers the middle 90%; "
            "the white line is the median and the dot the mean."
        ),
    ),
    "pairs": (
        later("Column against column"),
        later("A split that shows in no pair of columns rests on several at once."),
    ),
    "scaling": (
        later("Before and after scaling"),
        later("Distances add up over the columns, so a column’s spread is its say in the result."),
    ),
    "elbow": (
        later("Elbow"),
        later("Past the bend, a further group gains little. A smooth curve speaks for no particular k."),
    ),
    "silhouette": (
        later("Silhouette for each k"),
        later("How much closer rows are to their own group than to the next, from −1 to 1. Higher is better."),
    ),
    "silhouettes": (
        later("Silhouette of each row"),
        later("Rows near 0 lie on a border, and those below it nearer to another group. The line is the mean."),
    ),
    "starts": (
        later("Agreement of the starts"),
        later("Where few independent starts reach the best solution, many divisions are about equally good."),
    ),
    "neighbours": (
        later("With fewer or more groups"),
        later("Groups that are really there keep their shape while others split or merge."),
    ),
    "dendrogram": (
        later("Dendrogram"),
        later("Long stems mark groups that lie far apart. Low branches are drawn as one leaf."),
    ),
    "k_distance": (
        later("k-distance curve"),
        later("Rows below the line are dense enough to be core rows. A good eps lies where the curve bends upwards."),
    ),
    "roles": (
        later("Core, border and noise"),
        later("Core rows hold a group together, and border rows lie within their reach."),
    ),
    "kmeans": (
        later("What k-means would have done"),
        later("It can only draw straight borders, and here they cut through the groups."),
    ),
    "known": (later("The known labels"), later("They played no part in the clustering.")),
}


def titled(subject: Subject, name: str) -> tuple[str, str]:
    title, caption = map(subject.language.gettext, _CAPTIONS[name])
    return title, " ".join([*filter(None, [caption]), *_remarks(subject, name)])


def _remarks(subject: Subject, name: str) -> Iterator[str]:
    """What a figure leaves out or changes."""
    result, _ = subject.result, subject.language.gettext
    numbers = len(subject.leading_numbers(len(result.columns)))
    count, most = {
        "answers": (len(answers.answered(subject)), answers.MOST_ANSWERED),
        "profile": (sum(len(p.headlines) for p in result.profiles.values()), columns.most_profiled(result)),
        "distributions": (numbers, columns.most_distributed(result)),
        "pairs": (numbers, columns.MOST_PAIRED),
        "scaling": (numbers, columns.MOST_SCALED),
    }.get(name, (0, 0))
    groups = {
        "curves": curves.MOST_CURVES,
        "answers": answers.MOST_BARS,
        "profile": MOST_GROUPS,
        "distributions": MOST_GROUPS,
    }
    if name == "data":
        yield from _plane(subject)
    if name == "profile" and any(column.logged for column in result.columns):
        yield _("Columns marked (log) are compared on the log scale that was clustered.")
    if name == "pairs":
        paired = [result.columns.index(column) for column in subject.leading_numbers(columns.MOST_PAIRED)]
        yield from [_("Equal values are spread a little, so that they all show.")] * is_shaken(
            result.picture.values[:, paired]
        )
    if count > most:
        yield _("Only the columns that part the groups most are shown.")
    if result.k > groups.get(name, result.k):
        yield _("Only the {shown} largest groups are shown.", shown=groups[name])


def _plane(subject: Subject) -> Iterator[str]:
    result, _ = subject.result, subject.language.gettext
    if (components := result.picture.components) is not None:
        yield _(
            "The {count} columns flattened to two components, which keep {share:.0%} of the variance.",
            count=len(result.columns),
            share=sum(components.explained[:2]),
        )
    else:
        yield _("Without colours, so that you can judge for yourself whether there are groups.")
    if len(result.picture.groups) < result.rows_used:
        yield _("A sample of {rows} rows is drawn.", rows=len(result.picture.groups))
    if len(result.columns) > 1 and (
        is_shaken(result.picture.plane) or (components and is_heaped(result.picture.plane))
    ):
        yield _("Equal values are spread a little, so that they all show.")
