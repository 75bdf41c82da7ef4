"""What was done to the data, what to bear in mind, and how to get the same result again."""

from collections.abc import Iterator

from zentroid import __version__
from zentroid.report import snippets
from zentroid.report.command import commands
from zentroid.report.findings import Note, cautions, steps
from zentroid.report.page.blocks import Block, Code, Fold, Heading, Notes, Words
from zentroid.report.paragraph import scaling
from zentroid.report.subject import Subject


def preparation_and_cautions(subject: Subject) -> Iterator[Block]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    yield Heading(_("What was done to the data"))
    yield Notes([_extent(subject), *steps(result.findings, language, result.set_aside), _scaling(subject)])
    yield Heading(_("Cautions"))
    always = (
        _("The groups’ numbers are mere labels. They imply no rank, and mean nothing in another analysis."),
        _(
            "The explained share ({share:%}) rises with every further group, even in pure noise. "
            "On its own it proves nothing.",
            share=result.explained,
        ),
        _(
            "A clustering describes the columns that were chosen and explains nothing. "
            "Other columns would give other groups, and none of the differences shows a cause."
        ),
    )
    yield Notes([*cautions(result.findings, language), *map(Note, always)])


def reproduction(subject: Subject) -> Iterator[Block]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    yield Words(_("With zentroid {version}, the same table and options give the same result:", version=__version__))
    yield from command_blocks(subject)
    if snippets.are_possible(result):
        blocks: list[Block] = [Words(" ".join(_about_snippets(subject)))]
        blocks += [Heading("scikit-learn"), Code(snippets.python(result, language))]
        yield Fold(_("The same in scikit-learn and R"), [*blocks, Heading("R"), Code(snippets.r(result, language))])


def command_blocks(subject: Subject, path: str | None = None) -> Iterator[Block]:
    """The command that repeats the analysis, once for each shell that needs its own."""
    for shell, command in commands(subject.result, subject.language, path).items():
        yield from [Words(shell, "aside")] * bool(shell)
        yield Code(command)


def _extent(subject: Subject) -> Note:
    result, language = subject.result, subject.language
    if any(finding.code == "chosen_columns" for finding in result.findings):  # it names them
        return Note(
            language.gettext("The clustering used {used} of {rows} rows.", used=result.rows_used, rows=result.rows)
        )
    names = [subject.labels[column.name].text for column in result.columns]
    most = max(min(500 * len(names) // max(sum(map(len, names)), 1), 30), 4)
    return Note(
        language.gettext(
            "The clustering used {used} of {rows} rows and {count} of {columns} columns: {names}.",
            used=result.rows_used,
            rows=result.rows,
            count=len(result.columns),
            columns=len(result.columns) + len(result.set_aside),
            names=language.listed(map(language.quoted, names), most),
        )
    )


def _scaling(subject: Subject) -> Note:
    return Note(" ".join(scaling(subject)), subject.language.gettext("To scale otherwise"), "--scale")


def _about_snippets(subject: Subject) -> Iterator[str]:
    result, _ = subject.result, subject.language.gettext
    if snippets.repeat_the_fit(result):
        yield _(
            "Run beside {file}, these lines repeat the k-means on the same rows with the same transforms. "
            "They start from the groups’ means and confirm that no row moves; "
            "random starts may end on a worse solution.",
            file=result.rows_file.name,
        )
    else:
        yield _(
            "Run beside {file}, these lines prepare the same rows in the same way, "
            "run k-means on them for comparison, and set its groups against these.",
            file=result.rows_file.name,
        )
    if result.scale == "z" and snippets.repeat_the_fit(result) and snippets.scales_by_formula(result):
        yield _(
            "R’s scale() divides by n − 1 where scikit-learn and zentroid divide by n, "
            "so the sums of squares here are n/(n − 1) times R’s. The groups are the same."
        )
    if result.filled:
        yield _(
            "They fill missing values with the column’s mean rather than from the most similar row, "
            "so their result differs somewhat."
        )
