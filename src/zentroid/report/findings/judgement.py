"""How far the groups can be trusted."""

from zentroid.report.findings.wording import Case, Note, Rank, alert, caution, step
from zentroid.report.methods import method_name
from zentroid.report.shell import option_hint


@alert
def shape(f: Case) -> Note:
    if f["method"] == "mixture":
        cause = f.gettext("The groups are stretched or unequal in size or spread, which k-means handles badly.")
    else:
        cause = f.gettext("The groups are not round, and k-means cuts through them.")
    method = method_name(f["method"], f.language)
    if f["overruled"]:
        effect = f.gettext("They were therefore found by {method}.", method=method)
        return Note(f"{cause} {effect}", f.gettext("To insist on k-means"), "--method kmeans", Rank.CAUTION)
    effect = f.gettext("Clustering by {method} finds {k} groups that suit the data better than these.", method=method)
    return Note(f"{cause} {effect}", f.gettext("To get them"), "--method auto")


@caution
def partly_separated(f: Case) -> Note:
    if not f["groups"]:
        return Note(f.gettext("Gaps run only between sets of groups; no single group stands apart from all others."))
    return Note(
        f.ngettext(
            "Only group {groups} stands apart from all others.",
            "Only groups {groups} stand apart from all others.",
            len(f["groups"]),
        )
    )


@alert
def other_groups(f: Case) -> Note:
    return Note(
        f.gettext("The data has {k} separated groups, but they are not the ones reported here."),
        f.gettext("To get them, leave out"),
        "-k, --method",
    )


@step
def minor_valleys(f: Case) -> Note:
    return Note(
        f.gettext(
            "The data thins out in places that these groups cross. That was not used to divide the table, "
            "because it shows in a few columns only, changes between resamples, or would leave most rows in one "
            "varied group."
        )
    )


@alert
def unstable_groups(f: Case) -> Note:
    return Note(
        f.ngettext(
            "Group {groups} often dissolves when the table is resampled. Build nothing on it alone.",
            "Groups {groups} often dissolve when the table is resampled. Build nothing on them alone.",
            len(f["groups"]),
        ),
        f.gettext("To try fewer groups"),
        "-k",
    )


@caution
def tiny_groups(f: Case) -> Note:
    return Note(
        f.ngettext(
            "Group {groups} has only one or two rows: a special case rather than a group.",
            "Groups {groups} have only one or two rows each: special cases rather than groups.",
            len(f["groups"]),
        ),
        f.gettext("To try fewer groups"),
        "-k",
    )


@alert
def even_sizes(f: Case) -> Note:
    return Note(
        f.gettext(
            "k-means favours groups of equal size. It has cut one large group into groups {groups}, "
            "and left smaller ones joined."
        ),
        f.gettext("To let the shape decide"),
        "--method auto",
    )


@caution
def many_columns(f: Case) -> Note:
    return Note(
        f.gettext(
            "With {columns} columns, distances lose their meaning: "
            "a row’s nearest neighbour is {contrast:.0%} as far away as a typical row."
        ),
        f.gettext("To cluster on a few components"),
        "--pca 5",
    )


@caution
def hangs_on_column(f: Case) -> Note:
    return Note(
        f.gettext(
            "The result hangs on {column:q}: that column alone nearly gives these groups, "
            "and without it they are different (adjusted Rand index {ari:.2f})."
        ),
        f.gettext("To see the groups without it"),
        option_hint("--exclude", f["column"]),
    )


@caution
def hangs_on_scaling(f: Case) -> Note:
    return Note(
        f.gettext(
            "The result hangs on the scaling: "
            "another common one gives different groups (adjusted Rand index {ari:.2f})."
        ),
        f.gettext("To compare"),
        f"--scale {f['scale']}",
    )


@caution
def few_rows(f: Case) -> Note:
    return Note(f.gettext("With only {rows} rows, a gap between groups can easily go unnoticed."))


@alert
def not_converged(f: Case) -> Note:
    return Note(
        f.gettext("k-means was stopped at iteration {max_iter}, while rows were still changing groups."),
        f.gettext("To let it finish"),
        f"--max-iter {max(1000, 10 * f['max_iter'])}",
    )


@step
def fitted_sample(f: Case) -> Note:
    return Note(
        f.gettext(
            "Clustering all {total} rows by {method} would take too long, so it was done on a sample of {rows}. "
            "Each other row joined the group of its nearest neighbour in the sample.",
            method=method_name(f["method"], f.language),
        )
    )


@step
def eps_chosen(f: Case) -> Note:
    return Note(
        f.gettext(
            "The radius eps = {eps} was read from the bend of the k-distance curve (min_samples = {min_samples}).",
            eps=f.language.significant(f["eps"]),
        ),
        f.gettext("To set them yourself"),
        "--eps, --min-samples",
    )


@caution
def noise(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One row ({share:%}) is noise: it belongs to no group and is left out of the scores.",
            "{count} rows ({share:%}) are noise: they belong to no group and are left out of the scores.",
            f["count"],
        ),
        f.gettext("To give every row a group"),
        "--method auto",
    )


@alert
def dbscan_poor_fit(f: Case) -> Note:
    if f["cause"] == "densities":
        text = f.gettext(
            "DBSCAN suits this data badly: the groups differ so much in density that no one radius fits all."
        )
    else:
        text = f.gettext("DBSCAN suits this data badly: with so many columns, all rows are about equally far apart.")
    return Note(text, f.gettext("Better suited"), f"--method {f['alternative']}")


@alert
def lopsided_cut(f: Case) -> Note:
    return Note(
        f.gettext("This tree only peels off stray rows: one group holds {share:.0%} of all."),
        f.gettext("Better suited"),
        "--method ward",
    )
