"""The commands. Each imports what it needs when it runs, so that --help answers at once."""

import sys
import webbrowser
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from zentroid import __version__
from zentroid.analysis.options import Reading
from zentroid.cli.flags import OUTPUT, AnalysisFlags, ReadingFlags
from zentroid.model.dialects import DialectName
from zentroid.report.language import Language

if TYPE_CHECKING:
    from rich.console import RenderableType

app = App(
    name="zentroid",
    help="Find the groups in a table, judge them, name them and write a report.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), consume_multiple=1),
    suppress_keyboard_interrupt=False,
)

Out = Annotated[Path | None, Parameter(group=OUTPUT)]
Switch = Annotated[bool, Parameter(group=OUTPUT, show_default=False)]


@app.command(sort_key=0)
def demo(*, out: Out = None, lang: Annotated[Literal["de", "en"] | None, OUTPUT] = None, open: Switch = False) -> None:
    """Analyse the bundled penguins and say where the report is.

    Args:
        out: The output folder. Default: penguins-groups.
        lang: The language of names, messages and report. Default: from the locale.
        open: Open the report in the browser.
    """
    from zentroid.api.demo import MEASUREMENTS, PENGUINS

    analyse(
        str(PENGUINS), out=out, open=open, options=AnalysisFlags(columns=MEASUREMENTS, compare="species", lang=lang)
    )


@app.command(alias="analyze", sort_key=1)
def analyse(
    table: str,
    /,
    *,
    out: Out = None,
    open: Switch = False,
    json: Switch = False,
    options: AnalysisFlags | None = None,
) -> None:
    """Find the groups in a table, and write a folder with the report.

    Args:
        table: CSV or other text, a workbook, Parquet (a file, a folder or a pattern) or SPSS; - is standard input.
        out: The output folder, or one .xlsx or .html file. Default: the table's name with -groups.
        open: Open the report in the browser.
        json: Print result.json instead of the summary.
    """
    from zentroid.cli.display import shown_progress

    typed = options.typed if options else {}
    language = Language(typed.get("lang"))
    with shown_progress(language) as progress:
        from zentroid.api.analysis import run

        with run(table, typed, progress, out=out or True) as analysis:
            saved = analysis.save(out)
    report = saved / "report.html" if saved.is_dir() else saved
    if json:
        _print_utf8(analysis.to_json())
    else:
        from zentroid.report.terminal import summary

        _show(summary(analysis.result, language), language.gettext("Report: {path}", path=report))
    if open:
        webbrowser.open(report.absolute().as_uri())


@app.command(sort_key=1)
def explore(
    table: str | None = None,
    /,
    *,
    port: int = 0,
    no_browser: Annotated[bool, Parameter(show_default=False)] = False,
    lang: Literal["de", "en"] | None = None,
) -> None:
    """Try columns, numbers of groups and methods in the browser. Only this computer can reach the page.

    Args:
        table: The table to begin with. You can also drop one onto the page.
        port: The port to listen on; 0 takes any that is free.
        no_browser: Only print the page's address.
        lang: The language that the page starts in. Default: from the locale.
    """
    from zentroid.web.server import serve

    serve(table, port, Language(lang), opens_browser=not no_browser)


@app.command(sort_key=2)
def assign(
    model: Path,
    table: str,
    /,
    *,
    out: Out = None,
    json: Switch = False,
    options: ReadingFlags | None = None,
) -> None:
    """Give new rows to saved groups, and say what has drifted.

    Args:
        model: The model.json of an analysis, or its folder.
        table: A table with the model's columns.
        out: A folder, or a file that does not exist yet. Default: the table's name with -assigned.
        json: Print the counts and findings as JSON instead of the summary.
    """
    from zentroid.cli.display import shown_progress

    reading = Reading.given(options.typed if options else {})
    language = Language(reading.lang)
    with shown_progress(language) as progress:
        from zentroid.api.saved import load

        written = load(model).write(table, out, reading, progress)
    if json:
        _print_utf8(written.to_json(language))
    else:
        from zentroid.report.terminal import assignment_summary

        counts = written.assignment
        _show(
            assignment_summary(
                counts.sizes, written.names, counts.outliers, counts.ungrouped, written.findings, language
            ),
            language.gettext("Rows: {path}", path=written.path),
        )


@app.command(sort_key=3)
def sql(
    model: Path,
    table: str,
    /,
    *,
    schema: str | None = None,
    dialect: DialectName = "standard",
    name: str | None = None,
    lang: Literal["de", "en"] | None = None,
) -> None:
    """Print a query that assigns the saved groups inside your database.

    Args:
        model: The model.json of an analysis, or its folder.
        table: The name of the database table.
        schema: The schema that holds the table.
        dialect: The database. standard runs in PostgreSQL, DuckDB and SQLite; tsql is SQL Server.
        name: What to call the added column, if the table has a group column already. Default: group.
        lang: The language of messages. Default: from the locale.
    """
    from zentroid.api.saved import load

    query = load(model).to_sql(table, schema, dialect=dialect, name=name, lang=lang)
    _print_utf8(query)
    for comment in takewhile(lambda line: line.startswith("-- "), query.splitlines()):  # they have scrolled away
        print(comment.removeprefix("-- "), file=sys.stderr)


@app.command(name="compile", sort_key=9)
def compile_ahead(*, lang: Literal["de", "en"] | None = None) -> None:
    """Compile everything now rather than on first use, for instance while building a container image.

    Args:
        lang: The language of messages. Default: from the locale.
    """
    from zentroid.api.compilation import compile_kernels

    compile_kernels()
    print(Language(lang).gettext("Everything is compiled for this processor."))


def _show(summary: "RenderableType", last_line: str) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    console.on_broken_pipe = _raise_broken_pipe  # type: ignore[method-assign]
    console.print(summary)
    console.print("\n" + last_line, style="bold", soft_wrap=True)  # unwrapped, so that the path can be copied


def _raise_broken_pipe() -> None:
    """Rich would exit with a status of its own."""
    raise BrokenPipeError


def _print_utf8(text: str) -> None:
    """For programs, which expect the same bytes on every console."""
    sys.stdout.buffer.write(text.encode())
