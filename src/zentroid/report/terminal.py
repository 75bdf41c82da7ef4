"""What the command prints. Everything is Rich text, never markup, so brackets in a name stay brackets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from zentroid.analysis.result import Result
from zentroid.findings import Finding
from zentroid.report.choice import runners_up, why_k
from zentroid.report.colours import colour
from zentroid.report.findings import Note, cautions, steps
from zentroid.report.labels import capitalised, clipped
from zentroid.report.language import Language
from zentroid.report.other_solutions import next_solutions
from zentroid.report.paragraph import comparison, scores
from zentroid.report.subject import Subject
from zentroid.report.summary import headline, lead, leading_outcomes, unplaced
from zentroid.report.verdict import verdict

_WIDEST = 110
_MOST_GROUPS = 50
_MOST_CENTRES = 12  # with more groups, only groups.csv has the centres
_STAND_INS = dict(zip("“”„‘’–−×·\u00a0", '"""\'\'--x- ', strict=True)) | {"…": "...", "→": "->", "€": "EUR"}
_STAND_INS |= {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}


def summary(result: Result, language: Language) -> RenderableType:
    return _Screen(lambda pen: _analysis(pen, Subject(result, language)))


def assignment_summary(
    sizes: dict[int, int],
    names: dict[int, str],
    outliers: int,
    ungrouped: int,
    findings: Sequence[Finding],
    language: Language,
) -> RenderableType:
    def parts(pen: _Pen) -> Iterator[RenderableType]:
        _, total = language.gettext, sum(sizes.values())
        yield pen.text(language.ngettext("One row assigned", "{count} rows assigned", total), "bold")
        table = pen.table(["", _("Group"), _("Rows"), _("Share")], texts=(1,))
        for number, name in sorted(names.items()):
            size = sizes.get(number, 0)
            cells = (clipped(name, 200), language.number(size), language.percent(size / (total or 1)))
            table.add_row(pen.badge(number), *map(pen.text, cells))
        yield table
        yield from map(pen.text, unplaced(outliers, ungrouped, language))
        yield from _findings(pen, findings, language, {})

    return _Screen(parts)


@dataclass(frozen=True)
class _Pen:
    """Writes what this console can show."""

    encoding: str
    width: int

    def text(self, words: str, style: str = "") -> Text:
        return Text("".join(map(self._printable, words)), style, overflow="fold")

    def badge(self, group: int) -> Text:
        dot = "● " if self.encoding.startswith("utf") else ""
        return Text.assemble((dot, colour(group)), str(group or "-"))

    def table(self, head: Sequence[str | Text], texts: Sequence[int]) -> Table:
        """The columns at the positions `texts` hold words and may wrap; the others hold numbers."""
        rule = box.SIMPLE_HEAD if self.encoding.startswith("utf") else None
        table = Table(box=rule, show_edge=False, pad_edge=False, collapse_padding=rule is not None)
        for position, title in enumerate(head):
            words = position in texts
            title = self.text(title) if isinstance(title, str) else title
            table.add_column(title, justify="left" if words else "right", no_wrap=not words, overflow="fold")
        return table

    def _printable(self, character: str) -> str:
        for candidate in (character, _STAND_INS.get(character, ""), normalize("NFKD", character)[0]):
            if candidate.encode(self.encoding, "ignore"):
                return candidate
        return "?"


@dataclass(frozen=True)
class _Screen:
    """Laid out only once the console is known, with an empty line between its parts."""

    parts: Callable[[_Pen], Iterator[RenderableType]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        options = options.update_width(min(options.max_width, _WIDEST))
        for position, part in enumerate(self.parts(_Pen(options.encoding, options.max_width))):
            if position:
                yield Text()
            yield from console.render(part, options)


def _analysis(pen: _Pen, subject: Subject) -> Iterator[RenderableType]:
    result, found = subject.result, verdict(subject)
    log = [finding for finding in result.findings if finding.code == "looks_like_log"]
    for note in cautions(log, subject.language):  # first, since all that follows is then not what was wanted
        yield Text("\n").join([pen.text(f"{note.text} {note.purpose}:", "bold yellow"), pen.text(note.option, "cyan")])
    yield Text("\n").join(
        [pen.text(headline(subject), "bold"), *map(pen.text, filter(None, [" ".join(lead(subject))]))]
    )
    yield _groups(pen, subject)
    yield Text.assemble(pen.text(f"{found.label}. ", "bold"), pen.text(found.sentence))
    if result.k <= _MOST_CENTRES:
        yield from _centres(pen, subject)
    yield pen.text(" ".join([scores(subject), why_k(subject), *runners_up(subject), *comparison(subject)]))
    yield from _notes(
        pen, subject.language.gettext("One group fewer or more"), [*next_solutions(subject)], pen.text("-")
    )
    untold = [finding for finding in result.findings if finding.code != "partly_separated"]  # it is the verdict
    yield from _findings(pen, [finding for finding in untold if finding not in log], subject.language, result.set_aside)


def _groups(pen: _Pen, subject: Subject) -> Table:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    table = pen.table(["", _("Group"), capitalised(subject.units), _("Share"), _("Stability")], texts=(1,))
    for group in subject.leading_groups(_MOST_GROUPS):
        name = subject.names[group.number] + (f" ({_('new')})" if group.new else "")
        size, share = language.number(group.rows), language.percent(subject.shares[group.number])
        table.add_row(pen.badge(group.number), *map(pen.text, (name, size, share, subject.firmness(group))))
    if result.k > _MOST_GROUPS:
        table.add_row("", pen.text(_("and {count} more in groups.csv", count=result.k - _MOST_GROUPS), "dim"))
    if result.noise:
        cells = (_("noise"), language.number(result.noise), language.percent(subject.shares[0]))
        table.add_row(pen.badge(0), *map(pen.text, cells))
    return table


def _centres(pen: _Pen, subject: Subject) -> Iterator[Table]:
    """The outcomes and the most telling measures, in a table for as many groups as fit side by side."""
    result, _ = subject.result, subject.language.gettext
    outcomes = [outcome.measure for outcome in leading_outcomes(subject)]
    telling = subject.leading_measures(8 if result.k <= 6 else 4)
    measures = [*outcomes, *(m for m in telling if (m.column, m.level) not in {(o.column, o.level) for o in outcomes})]
    title, shown = _("Profile"), len({measure.column for measure in telling})
    if shown < len(result.columns):
        title = _("Profile ({shown} of {count} columns)", shown=shown, count=len(result.columns))
    sides = [(pen.badge(n), [subject.figure(m, m.values[n]) for m in measures]) for n in subject.names]
    sides.append((pen.text(_("all")), [subject.figure(measure, measure.overall) for measure in measures]))
    labels = list(map(subject.short_label, measures))
    cell = 2 + max(4, *(len(value) for _badge, values in sides for value in values))
    room = max(1, (pen.width - min(max(map(len, [title, *labels])), 24)) // cell)
    across = -(-len(sides) // -(-len(sides) // room))
    for start in range(0, len(sides), across):
        heads, values = zip(*sides[start : start + across], strict=True)
        table = pen.table([title, *heads], texts=(0,))
        for line, cells in enumerate(zip(labels, *values, strict=True)):
            table.add_row(*map(pen.text, cells), style="bold" if line < len(outcomes) else None)
        yield table


def _findings(
    pen: _Pen, findings: Sequence[Finding], language: Language, set_aside: dict[str, str]
) -> Iterator[RenderableType]:
    _ = language.gettext
    yield from _notes(pen, _("Cautions"), cautions(findings, language), pen.text("!", "bold yellow"))
    yield from _notes(pen, _("What was done to the data"), steps(findings, language, set_aside), pen.text("-"))


def _notes(pen: _Pen, title: str, notes: Sequence[Note], bullet: Text) -> Iterator[RenderableType]:
    if not notes:
        return
    listing = Table.grid(padding=(0, 1))
    listing.add_column(no_wrap=True)
    listing.add_column(overflow="fold")
    for note in notes:
        words = pen.text(note.text)
        if note.option:
            words += Text.assemble(pen.text(f" {note.purpose}: ", "dim"), pen.text(note.option, "cyan"))
        listing.add_row(bullet, words)
    yield Group(pen.text(title, "bold"), listing)
