"""Tables with several rows for each unit, and how they were rolled up."""

from zentroid.report.findings.wording import Case, Note, alert, caution, step
from zentroid.report.shell import hint, option_hint, option_words, path_word


@alert
def looks_like_log(f: Case) -> Note:
    command = ["zentroid", "analyse", path_word(f["source"])] if f["source"] else []
    return Note(
        f.gettext("This table looks like a transaction log, so the groups are groups of its lines and not of {by:q}."),
        f.gettext("To group by recency, orders and amount"),
        hint(*command, *option_words("--by", f["by"])),
    )


@alert
def repeated_units(f: Case) -> Note:
    return Note(
        f.gettext(
            "{column:q} repeats: the {rows} rows belong to only {units} units, and rows of one unit resemble each "
            "other ({share:.0%} of the variance lies between the units). Such repeats are no groups, so the verdict "
            "rests on one row of each unit."
        ),
        f.gettext("To group the units themselves"),
        option_hint("--by", f["column"]),
    )


@step
def rolled_up(f: Case) -> Note:
    return Note(f.gettext("{rows} rows were rolled up by {by:q} to {units}, one for each unit."))


@step
def log_dates(f: Case) -> Note:
    return Note(
        f.gettext("The dates in {column:q} run from {first} to {last}, and recency_days counts back from that day."),
        f.gettext("To take another column"),
        "--date",
    )


@step
def log_orders(f: Case) -> Note:
    if f["invoice"]:
        text = f.gettext("Each distinct {invoice:q} counts as one order.")
    elif f["date"]:
        text = f.gettext("Each day on which a unit has rows counts as one order.")
    else:
        text = f.gettext("Each row counts as one order.")
    return Note(text, f.gettext("To name the column of invoice numbers"), "--invoice")


@step
def log_amounts(f: Case) -> Note:
    product = " × ".join(map(f.language.quoted, f["columns"]))
    return Note(
        f.gettext("The amount is the sum of {product}.", product=product),
        f.gettext("To take other columns"),
        "--amount",
    )


@step
def returns(f: Case) -> Note:
    text = f.ngettext(
        "One row with a negative amount is a return ({share:%} of the sales). It lowers the amount and is no order.",
        "{count} rows with negative amounts are returns ({share:%} of the sales). They lower the amount and are no "
        "orders.",
        f["count"],
    )
    only = f.ngettext(
        "One unit has nothing but returns, so its recency counts from the log's first day.",
        "{count} units have nothing but returns, so their recency counts from the log's first day.",
        f["only"],
    )
    return Note(f"{text} {only}" if f["only"] else text)


@step
def blank_units(f: Case) -> Note:
    text = f.ngettext(
        "One row has no {by:q} and was left out.", "{count} rows have no {by:q} and were left out.", f["count"]
    )
    return Note(text if f["share"] is None else f"{text} {f.gettext('That is {share:%} of the sales.')}")


@caution
def undated_rows(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One row has no date, and plays no part in recency_days.",
            "{count} rows have no date, and play no part in recency_days.",
            f["count"],
        )
    )


@caution
def unpriced_rows(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One row has no amount, and adds nothing.", "{count} rows have no amount, and add nothing.", f["count"]
        )
    )


@step
def other_columns(f: Case) -> Note:
    sentences = {
        "means": f.gettext("Averaged for each unit: {means:q}."),
        "coded": f.gettext(
            "In {coded:q}, {codes} was taken for a code that means missing.",
            codes=[f.language.exact(code) for code in f["codes"]],
        ),
        "strays": f.gettext("Cells that are no numbers were skipped in {strays:q}."),
        "commonest": f.gettext("Each unit has its commonest value of {commonest:q}."),
        "dropped": f.gettext("Not carried over: {dropped:q}."),
    }
    return Note(" ".join(sentence for columns, sentence in sentences.items() if f[columns]))


@alert
def other_period(f: Case) -> Note:
    return Note(
        f.gettext(
            "This log covers {days} days, and the one that the groups were found in covered {before}. Orders and "
            "amounts grow with the period, so units may land in the wrong group. Give the lines of the last {before} "
            "days."
        )
    )
