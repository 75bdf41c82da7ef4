"""The workbench's fixed words, by the names that its templates use."""

from zentroid.report.language import Language, later

_WORDS = {
    "workbench": later("Workbench"),
    "welcome": later("Find the groups in your table"),
    "promise": later(
        "You get groups at once. Then try other columns or another number of groups, name them, "
        "and download the report. The table never leaves this computer."
    ),
    "drop": later("Drop a table here"),
    "choose": later("Choose a file"),
    "penguins": later("Try it on the penguins"),
    "open": later("Open a table"),
    "undo": later("Undo"),
    "redo": later("Redo"),
    "pin": later("Pin"),
    "pinned": later("Pinned"),
    "cancel": later("Cancel"),
    "close": later("Close"),
    "retry": later("Read it again"),
    "skip": later("Skip to the result"),
    "uploading": later("Loading the file"),
    "working": later("Working"),
    "lost": later("zentroid no longer answers. Start zentroid explore again, and open the address that it prints."),
    "no_script": later("The workbench needs JavaScript. Without it, zentroid analyse writes the same report."),
    "settings": later("Settings"),
    "unfold": later("Columns, method and other settings"),
    "details": later("The groups in detail"),
    "figures": later("The data in pictures"),
    "why": later("Fewer or more groups"),
    "account": later("Method and comparisons"),
    "notes": later("Preparation and cautions"),
    "pins": later("Pinned solutions"),
    "present": later("This is the present solution."),
    "versus": later("Side by side"),
    "changed": later("changed"),
    "views": later("Views"),
    "k": later("Number of groups"),
    "fewer": later("One group fewer"),
    "more": later("One group more"),
    "automatic": later("Automatic"),
    "silhouettes": later("Silhouette for each k; higher is better"),
    "method": later("Method, scaling and sizes"),
    "preparation": later("Preparation"),
    "log": later("Several rows per unit"),
    "reading": later("Reading the file"),
    "columns": later("Columns"),
    "find_column": later("Find a column"),
    "reset_columns": later("Choose automatically"),
    "only": later("Use only these"),
    "add": later("Add these"),
    "remove": later("Leave these out"),
    "role": later("Role"),
    "type": later("Type"),
    "name": later("Name"),
    "select": later("Select to merge"),
    "merge": later("Merge the selected groups"),
    "unmerge": later("Separate the merged groups"),
    "hint": later("Click a name to change it. Tick two or more groups to merge them."),
    "see_rows": later("Show rows"),
    "point": later("Point at a dot, or use the arrow keys, to see its row."),
    "search": later("Search the rows"),
    "group": later("Group"),
    "row": later("Row"),
    "earlier": later("Previous page"),
    "next": later("Next page"),
    "no_pins": later("Pin a solution to keep it. Then change anything, and compare the two here."),
    "restore": later("Go back to it"),
    "compare": later("Compare"),
    "unpin": later("Unpin"),
    "new_rows": later("Assign new rows"),
    "about_new_rows": later(
        "Assign next month’s table to these groups. They stay as they are, and you see what has drifted."
    ),
    "assigned_rows": later("Download the assigned rows"),
    "downloads": later("Take the result with you"),
    "command": later("The same on the command line"),
    "outdated": later("The file has changed since it was opened, so this command may give another result."),
    "copy_command": later("Copy the command"),
    "copied": later("Copied"),
}
VIEWS = {
    "groups": later("Groups"),
    "rows": later("Rows"),
    "figures": later("Figures"),
    "evidence": later("Evidence"),
    "notes": later("Notes"),
    "compare": later("Compare"),
    "assign": later("New rows"),
    "download": later("Download"),
}
DOWNLOADS = {
    "report": (later("Report"), later("One page to read, print or pass on")),
    "workbook": (later("Workbook"), later("Every column by group, for Excel")),
    "rows": (later("Rows"), later("Your table, with each row’s group")),
    "model": (later("Model"), later("To assign new rows later, also in SQL")),
}
LANGUAGES = {"en": "English", "de": "Deutsch"}


def words(language: Language, upload_limit: int) -> dict[str, str]:
    """`upload_limit` is in bytes."""
    _, limit = language.gettext, upload_limit // 10**6
    return {name: _(text) for name, text in _WORDS.items()} | {
        "formats": _("CSV, Excel, Parquet, SPSS, Stata, SAS or JSON, up to {limit} MB", limit=limit),
        "too_large": _(
            "The page takes files of up to {limit} MB. Open a larger one with zentroid explore and its path.",
            limit=limit,
        ),
    }


def about_rows_done(doing: str, done: int, total: int, language: Language) -> str:
    return language.gettext("{doing}: {done} of {total} rows", doing=doing, done=done, total=total)


def about_failure(error: BaseException, language: Language) -> str:
    """For what is no `InputError`."""
    if isinstance(error, MemoryError):
        return language.gettext("The memory ran out. Use fewer columns, or zentroid analyse with --memory.")
    return language.gettext("This failed through a fault in zentroid. The terminal shows the details.")


def about_stopping(language: Language) -> str:
    return language.gettext("The workbench is running at this address. Ctrl-C ends it.")
