"""What has changed since a model was saved."""

from zentroid.report.findings.wording import Case, Note, alert, caution, step
from zentroid.report.labels import clipped
from zentroid.report.language import decimals_for

_REFIT = "zentroid analyse --previous"


@step
def inherited(f: Case) -> Note:
    options = [clipped(option, 100) for option in f["options"]]
    return Note(f.gettext("Taken over from the previous model, unless you give them anew: {options}.", options=options))


@alert
def groups_new(f: Case) -> Note:
    return Note(
        f.ngettext(
            "Group {groups} is new: it has no counterpart in the previous model.",
            "Groups {groups} are new: they have no counterpart in the previous model.",
            len(f["groups"]),
        )
    )


@alert
def groups_gone(f: Case) -> Note:
    gone = [f.language.format("{} ({:q})", number, name) for number, name in zip(f["numbers"], f["names"], strict=True)]
    return Note(
        f.ngettext(
            "Group {gone} of the previous model is gone, and its number is not used again.",
            "Groups {gone} of the previous model are gone, and their numbers are not used again.",
            len(gone),
            gone=gone,
        )
    )


@caution
def prototype_agreement(f: Case) -> Note:
    return Note(
        f.gettext(
            "The saved model only approximates these groups: "
            "it gives {share:%} of the fitted rows their own group back. "
            "Expect as much when you assign new rows."
        )
    )


@alert
def other_unit(f: Case) -> Note:
    if f["factor"] > 1:
        text = f.gettext("{column:q} seems to be in another unit: its values are about {factor} times what they were.")
    else:
        text = f.gettext(
            "{column:q} seems to be in another unit: its values are about 1/{divisor} of what they were.",
            divisor=float(f"{1 / f['factor']:.3g}"),
        )
    return Note(
        text + " " + f.gettext("Convert the column and assign again; until then the groups are not to be trusted.")
    )


@caution
def drift_column(f: Case) -> Note:
    if abs(f["shift"]) < 0.15:
        return Note(f.gettext("{column:q} is distributed differently than it was, although its mean has hardly moved."))
    decimals = max(decimals_for(f["now"] - f["before"], 2), 0)
    return Note(
        f.gettext(
            "{column:q} has shifted: its mean went from {before} to {now} ({shift} standard deviations).",
            before=f.language.number(f["before"], decimals),
            now=f.language.number(f["now"], decimals),
            shift=f.language.signed(f["shift"]),
        )
    )


@caution
def drift_gaps(f: Case) -> Note:
    return Note(f.gettext("{column:q} is now missing in {now:.0%} of the rows, against {before:.0%} before."))


@caution
def drift_shares(f: Case) -> Note:
    moves = sorted(zip(f["groups"], f["before"], f["now"], strict=True), key=lambda move: -abs(move[2] - move[1]))
    words = [
        f.gettext("group {number} from {before:.0%} to {now:.0%}", number=number, before=before, now=now)
        for number, before, now in moves[:3]
    ]
    return Note(
        f.gettext("The groups’ shares have moved beyond chance: {moves}.", moves=words),
        f.gettext("To refit and keep the names"),
        _REFIT,
    )


@caution
def drift_outliers(f: Case) -> Note:
    return Note(
        f.gettext("{now:%} of the rows fit no group, against {before:%} before. A new group may have formed."),
        f.gettext("To refit and keep the names"),
        _REFIT,
    )


@caution
def drift_levels(f: Case) -> Note:
    return Note(f.gettext("{column:q} has shifted: the share of {level:q} went from {before:%} to {now:%}."))


@alert
def unseen_levels(f: Case) -> Note:
    return Note(
        f.ngettext(
            "In {column:q}, one row has a value that the fitted table did not have: {levels:q}. "
            "It was assigned by its other columns.",
            "In {column:q}, {count} rows have values that the fitted table did not have, such as {levels:q}. "
            "They were assigned by their other columns.",
            f["count"],
        )
    )
