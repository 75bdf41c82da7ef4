"""What the user's own choices did to the groups."""

from zentroid.report.findings.wording import Case, Note, step


@step
def merged(f: Case) -> Note:
    return Note(f.gettext("Groups {numbers} were joined into group {first}.", first=f["numbers"][0]))


@step
def merged_again(f: Case) -> Note:
    return Note(
        f.ngettext(
            "As in the previous model, group {groups} joins several groups that the method found.",
            "As in the previous model, groups {groups} each join several groups that the method found.",
            len(f["groups"]),
        ),
        f.gettext("To keep them apart"),
        f"-k {f['k']}",
    )


@step
def size_limits(f: Case) -> Note:
    if f["most"] >= f["rows"]:
        return Note(f.gettext("The borders were moved so that every group has at least {least} rows."))
    if f["least"] <= 1:
        return Note(f.gettext("The borders were moved so that no group has more than {most} rows."))
    return Note(f.gettext("The borders were moved so that every group has from {least} to {most} rows."))


@step
def metric(f: Case) -> Note:
    return Note(
        f.gettext(
            "The groups, their silhouettes and the assignment of new rows use the {metric} distance. "
            "The sums of squares and the test for separated groups do not.",
            metric=f["metric"].capitalize(),
        )
    )
