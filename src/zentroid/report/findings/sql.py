"""What the reader of a query has to know. These stand above it as comments."""

from zentroid.report.findings.wording import Case, Note, alert, step


@alert
def sql_rolled_up(f: Case) -> Note:
    text = f.gettext(
        "This query is for the rolled-up table, which has one row for each {by:q} and the columns {columns:q}, and not "
        "for the lines that it was made from. zentroid assign takes those."
    )
    return Note(f"{text} {f.gettext('The fitted log covered {days} days.')}" if f["days"] else text)


@alert
def sql_complete_rows(f: Case) -> Note:
    return Note(
        f.gettext(
            "A row with a missing value gets NULL for its group, since this model would need another formula for each "
            "set of missing columns. zentroid assign gives such rows their group."
        )
    )


@alert
def sql_hours(f: Case) -> Note:
    return Note(f.gettext("The time spans in {columns:q} must be stored as hours."))


@step
def sql_other_name(f: Case) -> Note:
    return Note(
        f.gettext("The fitted table had a column of the name group or group_name, so the group is in {name:q}."),
        f.gettext("To choose the name"),
        "zentroid sql --name",
    )
