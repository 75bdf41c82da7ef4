"""The results paragraph, ready to paste."""

from collections.abc import Iterator
from dataclasses import replace

from zentroid.analysis.profile.records import Answer, Measure
from zentroid.analysis.result import Group, Result
from zentroid.model.variables import Category, Cycle
from zentroid.report.choice import why_k
from zentroid.report.language import Language, later
from zentroid.report.subject import Subject
from zentroid.report.summary import extremes, lead, most_unequal
from zentroid.report.verdict import verdict

_MOST_GROUPS = 8
_SCALES = {
    "z": later("Each variable was standardised to mean 0 and standard deviation 1."),
    "common": later("The variables were centred, and all divided by one common standard deviation."),
    "z-sample": later("Each variable was standardised to mean 0 and sample standard deviation 1."),
    "robust": later("Each variable was centred on its median and divided by its interquartile range."),
    "none": later("The variables were not scaled."),
}
_ROW_SCALES = {
    "center": later("Each row’s own mean was first subtracted from its values."),
    "z": later("Each row was first standardised by its own mean and standard deviation."),
    "share": later("Each row’s values were first turned into shares of its total."),
}
_MATCHING = 0.3  # adjusted Rand index, below which known labels are no counterpart of the groups


def paragraph(result: Result, language: Language) -> str:
    subject = Subject(result, language)
    sentences = [*_method(subject), *scaling(subject), why_k(subject), verdict(subject).sentence, *_groups(subject)]
    return " ".join([*sentences, *(lead(subject) if result.outcomes else ()), *_quality(subject)])


def _method(subject: Subject) -> Iterator[str]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    method = subject.method
    if starts := getattr(result.method, "starts", None):
        method = language.ngettext("k-means (one start)", "k-means ({count} starts)", starts)
    elif result.options.metric not in (None, "euclidean"):
        method = _("{method} ({metric} distance)", method=method, metric=result.options.metric)
    rows = _("n = {used} rows", used=result.rows_used)
    if result.rows_used < result.rows:
        rows = _("n = {used} of the {rows} rows", used=result.rows_used, rows=result.rows)
    columns = [column.name for column in result.columns]
    names = [language.mentioned(subject.labels[column].titled()) for column in columns]
    if len(names) > 8 or (sum(map(len, names)) > 200 and len(names) > 3):
        telling = dict.fromkeys(measure.column for measure in result.telling)
        names = [names[columns.index(column)] for column in telling]
        variables = _("{count} variables, among them {names}", count=len(result.columns), names=names[:3])
    else:
        variables = language.ngettext("the variable {names}", "the variables {names}", len(names), names=names)
    yield _("We clustered {rows} by {method} on {variables}.", rows=rows, method=method, variables=variables)
    if subject.assigned:
        yield language.ngettext(
            "One further row was left out of the fit and assigned to its nearest group afterwards.",
            "A further {count} rows were left out of the fit and assigned to their nearest group afterwards.",
            subject.assigned,
        )
    logged = [language.mentioned(subject.labels[column.name].text) for column in result.columns if column.logged]
    if len(logged) == len(result.columns) > 1:
        yield _("Logarithms were taken of all variables.")
    elif sum(map(len, logged)) > 120 and len(logged) > 1:
        yield _("Logarithms were taken of {count} of the variables.", count=len(logged))
    elif logged:
        yield _("Logarithms were taken of {names}.", names=logged)


def scaling(subject: Subject) -> Iterator[str]:
    """How the columns became the space that was clustered."""
    result, language, _ = subject.result, subject.language, subject.language.gettext
    preparation = result.preparation
    if preparation.row_scale is not None:
        yield _(_ROW_SCALES[preparation.row_scale])
    if len(preparation.numeric) == len(preparation.variables):
        yield _(_SCALES[result.scale])
    elif preparation.numeric:
        is_z = result.scale.startswith("z")
        yield _("Numbers and ratings were standardised.") if is_z else _(_SCALES[result.scale])
    if preparation.nominal:
        yield _("Categories and yes/no answers entered with an indicator for each level.")
    if cycles := [subject.labels[v.name].text for v in preparation.variables if isinstance(v, Cycle)]:
        yield _("For {columns:q}, the position on a circle was used.", columns=cycles)
    if weighted := [variable for variable in result.preparation.variables if variable.weight != 1]:
        factors = [language.format("{:q} × {}", subject.labels[f.name].text, f.weight) for f in weighted]
        yield _("Variables were then weighted: {factors}.", factors=factors)
    if result.options.weights is not None:
        yield _("Rows were weighted by {column:q}.", column=result.options.weights)
    if result.pca is not None and result.preparation.projection is not None:
        kept = len(result.preparation.projection.axes)
        yield language.ngettext(
            "The clustering used the first principal component, which holds {share:%} of the variance.",
            "The clustering used the first {count} principal components, which hold {share:%} of the variance.",
            kept,
            share=sum(result.pca.explained[:kept]),
        )


def _groups(subject: Subject) -> Iterator[str]:
    result, _ = subject.result, subject.language.gettext
    if result.k <= _MOST_GROUPS:
        yield from (_group(subject, group) for group in result.groups)
        return
    sizes = [group.rows for group in result.groups]
    yield _(
        "The groups have between {least} and {most} rows; the three largest follow.", least=min(sizes), most=max(sizes)
    )
    yield from (_group(subject, group) for group in subject.leading_groups(3))


def _group(subject: Subject, group: Group) -> str:
    """With its figures in every column or, where that is too much, in those that gave it its name."""
    language, measures = subject.language, subject.leading_measures(most := 6 if subject.result.k <= 4 else 4)
    wordy = sum(len(subject.short_label(measure)) for measure in measures) > 90
    if wordy or len(subject.result.columns) > most or any(measure.level for measure in measures):
        measures = _named(subject, group) or list(subject.result.telling[:2])
    figures = []
    for measure in measures:
        label, value = subject.labels[measure.column].text, subject.amount(measure, measure.values[group.number])
        is_level = isinstance(subject.profiles[measure.column].variable, Category)
        name = subject.mention(measure) if is_level else language.mentioned(label)
        figures.append(f"{name}{' ' if name == label or is_level else ' = '}{value}")
    values = {"number": group.number, "name": subject.names[group.number], "figures": ", ".join(figures)}
    values |= {"rows": language.ngettext("one row", "{count} rows", group.rows), "share": subject.shares[group.number]}
    if any(measure.level for measure in measures):
        return language.gettext("Group {number}, {name:q}, has {rows} ({share:.0%}; {figures}).", **values)
    return language.gettext("Group {number}, {name:q}, has {rows} ({share:.0%}; means: {figures}).", **values)


def _named(subject: Subject, group: Group) -> list[Measure]:
    levels = {trait.column: trait.level for trait in group.name.traits if isinstance(trait, Answer)}
    profiles = [subject.profiles[column] for column in replace(group.name, given=None).columns]
    return [m for profile in profiles for m in profile.headlines if m.level in (None, levels.get(m.column))]


def _quality(subject: Subject) -> Iterator[str]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    if result.noise:
        yield language.ngettext(
            "One row ({share:%}) is noise: it belongs to no group and is left out of the scores.",
            "{count} rows ({share:%}) are noise: they belong to no group and are left out of the scores.",
            result.noise,
            share=subject.shares[0],
        )
    if result.silhouette is not None:
        yield _(
            "The division accounts for {explained:%} of the total sum of squares, "
            "and the mean silhouette is {silhouette}.",
            explained=result.explained,
            silhouette=language.number(result.silhouette, 2),
        )
    if not subject.is_round:
        yield _("Both figures presuppose round groups, and say little about these.")
    yield from comparison(subject)
    yield from _estimated(subject)


def comparison(subject: Subject) -> Iterator[str]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    if result.compare is None:
        return
    profile = subject.profiles.get(str(result.options.compare))
    if result.compare.ari < _MATCHING and profile and any((measure := most_unequal(profile)).marks.values()):
        yield _(
            "The groups are not the known labels in {column:q} (adjusted Rand index {ari}), but they differ in them.",
            column=result.options.compare,
            ari=language.number(result.compare.ari, 2),
        )
        yield extremes(subject, measure)
    else:
        yield _(
            "The groups match the known labels in {column:q} for {matched} of {rows} rows (adjusted Rand index {ari}).",
            column=result.options.compare,
            matched=result.compare.matched,
            rows=sum(map(sum, result.compare.table)),
            ari=language.number(result.compare.ari, 2),
        )


def scores(subject: Subject) -> str:
    """The method and its figures in brief."""
    result, language = subject.result, subject.language
    figures = language.gettext(
        "Method: {method} on {used} of {rows} rows; {explained:%} explained, silhouette {silhouette}.",
        method=subject.method,
        used=result.rows_used,
        rows=result.rows,
        explained=result.explained,
        silhouette=language.number(result.silhouette, 2),
    )
    if result.noise:
        figures += " " + language.gettext("Noise ({share:%} of the rows) is left out.", share=subject.shares[0])
    return " ".join([figures, *_estimated(subject)])


def _estimated(subject: Subject) -> Iterator[str]:
    if rows := subject.result.sampled:
        yield subject.language.gettext(
            "Verdict, number of groups and silhouette rest on a sample of {rows} rows.", rows=rows
        )
