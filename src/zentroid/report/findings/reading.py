"""How the file was read."""

from zentroid.report.findings.wording import Case, Note, alert, caution, step
from zentroid.report.language import later

_SEPARATORS = {",": later("commas"), ";": later("semicolons"), "\t": later("tabs"), " ": later("spaces")}


@step
def dialect(f: Case) -> Note:
    separator = f.gettext(_SEPARATORS[f["sep"]]) if f["sep"] in _SEPARATORS else f.language.quoted(f["sep"])
    return Note(
        f.gettext(
            "The file was read as {encoding} text, with {separator} between the cells and {mark}.",
            encoding=str(f["encoding"]).upper(),
            separator=separator,
            mark=f.gettext("a decimal comma") if f["decimal"] == "," else f.gettext("a decimal point"),
        ),
        f.gettext("To read it otherwise"),
        "--sep, --decimal, --encoding",
    )


@step
def sheet(f: Case) -> Note:
    return Note(
        f.gettext("The sheet {sheet:q} was read; the workbook also has {others:q}."),
        f.gettext("To read another"),
        "--sheet",
    )


@step
def header_row(f: Case) -> Note:
    return Note(
        f.gettext("The column names were found on line {line!s}, and what stands above them was skipped."),
        f.gettext("To name another line"),
        "--header-row",
    )


@step
def no_header(f: Case) -> Note:
    return Note(
        f.gettext("The table has no row of column names, so its columns were numbered."),
        f.gettext("If the first row holds the names"),
        "--header-row 1",
    )


@step
def column_names(f: Case) -> Note:
    return Note(f.gettext("Empty or repeated column names were replaced by {columns:q}."))


@step
def total_rows(f: Case) -> Note:
    labels = [f.language.quoted(label) for label in dict.fromkeys(f["labels"]) if label]
    where = _lines(f) + (f": {f.language.listed(labels, 4)}" if labels else "")
    return Note(
        f.ngettext(
            "One row that sums up others was left out ({where}).",
            "{count} rows that sum up others were left out ({where}).",
            f["count"],
            where=where,
        ),
        f.gettext("To keep all rows"),
        "--keep-rows",
    )


@step
def note_rows(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One line with a heading or note rather than data was skipped ({where}).",
            "{count} lines with headings or notes rather than data were skipped ({where}).",
            f["count"],
            where=_lines(f),
        ),
        f.gettext("To keep all rows"),
        "--keep-rows",
    )


@step
def missing_spellings(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One cell that reads {spellings:q} counts as missing, in {columns:q}.",
            "{count} cells that read {spellings:q} count as missing, in {columns:q}.",
            f["count"],
        ),
        f.gettext("To say what means missing"),
        "--na",
    )


@step
def thousands(f: Case) -> Note:
    return Note(
        f.gettext(
            "In {columns:q}, a number such as 3{mark}750 was read as 3750, "
            "because the other columns use another decimal mark."
        ),
        f.gettext("To name the decimal mark"),
        "--decimal",
    )


@step
def flags(f: Case) -> Note:
    return Note(f.gettext("In {columns:q}, the flags {flags:q} beside the numbers were dropped, and the numbers kept."))


@step
def number_units(f: Case) -> Note:
    units = [f.gettext("{unit:q} in {column:q}", unit=unit, column=column) for column, unit in f["units"].items()]
    return Note(
        f.gettext("Signs beside the numbers were dropped, and the numbers kept as written: {units}.", units=units)
    )


@caution
def hidden_rows(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One row that the sheet hides or filters out was read like the others ({where}). "
            "To leave it out, copy the visible rows to a new sheet.",
            "{count} rows that the sheet hides or filters out were read like the others ({where}). "
            "To leave them out, copy the visible rows to a new sheet.",
            f["count"],
            where=_lines(f),
        )
    )


@step
def hidden_columns(f: Case) -> Note:
    return Note(
        f.gettext("Columns that the sheet hides were read like the others: {columns:q}."),
        f.gettext("To keep them out of the groups"),
        "--exclude",
    )


@step
def merged_cells(f: Case) -> Note:
    return Note(f.gettext("The value of a merged cell was given to each row that it spans."))


@alert
def uncalculated(f: Case) -> Note:
    return Note(
        f.gettext(
            "The formulas in {columns:q} were never calculated, so the file holds no values for them. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    )


def _lines(f: Case) -> str:
    return f.ngettext("line {lines}", "lines {lines}", f["count"], lines=f.first(f["lines"], f["count"]))
