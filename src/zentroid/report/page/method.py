"""The method's own figures, the figures to check it by, and comparisons with other labels."""

from collections.abc import Iterator, Sequence

from zentroid.analysis.grouping.cross_table import CrossTable
from zentroid.methods.bootstrap import DOUBTFUL, STABLE
from zentroid.report.labels import clipped
from zentroid.report.methods import method_explained
from zentroid.report.page.blocks import Block, Cell, Figures, Fold, Heading, Row, Table, Words
from zentroid.report.page.pictures import figures, loadings
from zentroid.report.paragraph import comparison, paragraph
from zentroid.report.subject import Subject

_MOST_GROUPS = 60
_MOST_ACROSS = 12
_MOST_LABELS = 40


def account(subject: Subject) -> Iterator[Block]:
    result, _ = subject.result, subject.language.gettext
    yield Heading(_("Results in one paragraph"))
    yield Words(paragraph(result, subject.language), "quote")
    yield Words(" ".join(_method(subject)))
    yield Figures(figures(subject, "dendrogram", "k_distance", "roles"))
    if result.picture.kmeans is not None:
        yield Figures(figures(subject, "scatter", "kmeans"))
    yield Fold(_("Sums of squares, silhouettes and stability of each group"), [_sums(subject)])
    if result.compare is not None:
        yield Heading(_("Against the known labels"))
        meaning = _("The index is 1 for identical divisions and about 0 for unrelated ones.")
        yield Words(" ".join([*comparison(subject), meaning]))
        yield crossed(subject, result.compare, clipped(str(result.options.compare), 60), result.compare.labels)
        yield Figures(figures(subject, "known", "scatter"))
    if result.pca is not None:
        yield from _components(subject)
    if result.previous is not None:
        yield Heading(_("Against the previous model"))
        yield Words(
            _("Each line shows the rows that the previous model puts into one of its groups, and where they are now.")
        )
        names = [name or _("fits no previous group") for name in result.previous.labels]
        yield crossed(subject, result.previous, _("Previous group"), names)


def _method(subject: Subject) -> Iterator[str]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    yield method_explained(result, language)
    score, threshold = (language.number(figure, 1) for figure in (result.evidence.score, result.evidence.threshold))
    if result.k > 1 and result.preparation.has_categories:
        yield _(
            "Whether groups are separated is tested by asking if one continuous trait explains the answers of "
            "neighbouring classes just as well: the evidence against that scores {score}, and more than {threshold} "
            "counts as separated.",
            score=score,
            threshold=threshold,
        )
    elif result.k > 1:
        yield _(
            "Whether groups are separated is tested by looking for valleys in the density between them: "
            "the clearest one scores {score}, and more than {threshold} counts as a gap.",
            score=score,
            threshold=threshold,
        )


def _sums(subject: Subject) -> Table:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    rows = [
        Row(
            [
                Cell(subject.names[group.number], group=group.number),
                language.number(group.size),
                subject.sums(group.withinss),
                language.number(group.silhouette, 3),
                language.number(group.stability, 2),
            ]
        )
        for group in subject.leading_groups(_MOST_GROUPS)
    ]
    size = language.number(result.rows_used - result.noise)
    rows += [
        Row(
            [
                Cell(_("Within all groups"), "tot.withinss"),
                size,
                subject.sums(result.withinss),
                language.number(result.silhouette, 3),
                "",
            ],
            "chosen",
        ),
        Row([Cell(_("Between the groups"), "betweenss"), "", subject.sums(result.betweenss), "", ""]),
        Row([Cell(_("Total"), "totss"), "", subject.sums(result.totss), "", ""]),
    ]
    notes = [
        _(
            "Sums of squares are in the space that was clustered; between over total is {share:%}.",
            share=result.explained,
        ),
        _(
            "Stability is the mean Jaccard overlap with the best match in bootstrap refits: "
            "stable from {stable}, doubtful below {doubtful} (Hennig 2007).",
            stable=STABLE,
            doubtful=DOUBTFUL,
        ),
    ]
    if result.k > _MOST_GROUPS:
        notes.append(_("Only the {shown} largest groups are shown.", shown=_MOST_GROUPS))
    if result.noise:
        notes.append(_("Noise ({share:%} of the rows) is left out.", share=subject.shares[0]))
    if result.iterations is not None:
        notes.append(_("Iterations: {count}.", count=result.iterations))
    return Table(
        [_("Group"), _("Fitted rows"), _("Sum of squares"), _("Silhouette"), _("Stability")],
        rows,
        " ".join(notes),
        "trimmed",
    )


def _components(subject: Subject) -> Iterator[Block]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    assert result.pca is not None
    yield Heading(_("Components against all columns"))
    if (cross := result.without_pca) is not None:
        yield Words(
            _(
                "Clustered on all columns instead of the components, {matched} of {rows} rows end up in the same group "
                "(adjusted Rand index {ari}). Sums of squares and silhouettes cannot be compared between the two: "
                "dropping components removes spread, and so flatters both.",
                matched=cross.matched,
                rows=sum(map(sum, cross.table)),
                ari=language.number(cross.ari, 2),
            )
        )
        names = [_("Group {number}", number=label) for label in cross.labels]
        yield crossed(subject, cross, _("On all columns"), names)
    shown = result.picture.components
    if shown is None or len(next(iter(result.pca.loadings.values()))) > 2:
        yield loadings(subject, result.pca)


def crossed(subject: Subject, cross: CrossTable, title: str, names: Sequence[str]) -> Table:
    """With many groups, each line names only those that got most of its rows."""
    language, _ = subject.language, subject.language.gettext
    numbers = [group.number for group in subject.result.groups]
    lines = list(zip(names, cross.table, strict=True))
    note = ""
    if len(lines) > _MOST_LABELS:
        lines = sorted(lines, key=lambda line: -sum(line[1]))[:_MOST_LABELS]
        note = _("Only the {shown} commonest of {count} are shown.", shown=_MOST_LABELS, count=len(names))
    rows = []
    for name, counts in lines:
        if len(numbers) <= _MOST_ACROSS:
            cells = [Cell(language.number(count), strong=0 < count == max(counts)) for count in counts]
        else:
            first = sorted(zip(counts, numbers, strict=True), key=lambda pair: -pair[0])[:3]
            cells = [Cell(language.number(count), group=number) if count else Cell() for count, number in first]
        rows.append(Row([clipped(name, 120), *cells, language.number(sum(counts))]))
    head: list[Cell | str] = [Cell(group=number) for number in numbers]
    if len(numbers) > _MOST_ACROSS:
        head = [_("Most rows in"), _("then in"), _("then in")]
    return Table([title, *head, _("Rows")], rows, note, "narrow")
