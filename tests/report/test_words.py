"""The results paragraph, the names and the terminal."""

import io
import subprocess
import sys
from dataclasses import replace

import pytest
from examples import subscribers
from rich.console import Console

import zentroid
from zentroid.findings import Finding
from zentroid.report.language import Language
from zentroid.report.paragraph import paragraph
from zentroid.report.terminal import assignment_summary, summary

ENGLISH, GERMAN = Language("en"), Language("de")


def printed(renderable, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    Console(file=file, width=80, force_terminal=False).print(renderable)
    file.seek(0)
    return file.read()


def test_the_paragraph_has_everything_to_paste(customer_result):
    english, german = paragraph(customer_result, ENGLISH), paragraph(customer_result, GERMAN)
    for part in (
        "n = 270",
        "25 starts",
        "standardised",
        "k = 3",
        "115 rows",
        "14.1",
        "1,358\u00a0CHF",
        "83.6%",
        "0.63",
    ):
        assert part in english
    for part in ("n = 270", "25 Starts", "standardisiert", "14,1", "1.358\u00a0CHF", "83,6\u00a0%", "0,63"):
        assert part in german


def test_noise_never_reads_like_a_discovery(noise_result):
    assert "not a finding" in paragraph(noise_result, ENGLISH)
    text = printed(summary(noise_result, GERMAN))
    assert text.startswith("300 Zeilen, eingeteilt in") and "Eine Einteilung von vielen." in text


def test_the_verdict_says_which_group_stands_apart(customer_result):
    groups = tuple(replace(group, apart=group.number == 3) for group in customer_result.groups)
    words = paragraph(replace(customer_result, verdict="separated", groups=groups), ENGLISH)
    assert "Group 3 stands clearly apart" in words


def test_the_paragraph_and_the_terminal_have_levels_and_outcomes(subscriber_result):
    churn = subscriber_result.outcomes[0].measure.values
    for text in (paragraph(subscriber_result, ENGLISH), " ".join(printed(summary(subscriber_result, ENGLISH)).split())):
        assert f"“churn” ranges from {churn[2]:.0%} in group 2 to {churn[1]:.0%} in group 1." in text
        assert "of the total of “revenue”" in text
        assert "contract: Monthly" in text


def test_known_labels_that_are_no_counterpart_do_not_read_as_unrelated():
    result = zentroid.analyse(subscribers()[0], columns="months", k=3, compare="churn").result
    assert "but they differ in them. “churn” ranges from" in paragraph(result, ENGLISH)


def test_groups_that_were_missed_are_not_denied(customer_result):
    missed = replace(customer_result, verdict="reproducible", findings=(Finding("other_groups", k=2),))
    assert "The data has groups with gaps between them" in paragraph(missed, ENGLISH)


def test_criteria_that_disagree_are_named(customer_result):
    choice = replace(customer_result.choice, criteria={"silhouette": 2, "elbow": 3})
    assert "some favour k = 2 (silhouette)" in paragraph(replace(customer_result, choice=choice), ENGLISH)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "ascii"])
@pytest.mark.parametrize("name", ["penguin_result", "large_result", "marked_up_result", "subscriber_result"])
def test_the_summary_fits_any_console(request, name, encoding):
    result = request.getfixturevalue(name)
    text = printed(summary(result, GERMAN), encoding)
    assert max(map(len, text.splitlines())) <= 80
    assert str(result.groups[0].rows) in text


def test_brackets_stay_brackets_and_escapes_stay_out(marked_up_result):
    text = printed(summary(marked_up_result, ENGLISH))
    assert "[bold]u[/x] {0}" in text
    assert "[red]" in text
    assert "\x1b" not in text


def test_the_assignment_summary():
    drift = [Finding("other_unit", column="[b]Umsatz", factor=100.0)]
    text = printed(assignment_summary({1: 1500}, {1: "[red]treu", 2: "neu"}, 3, 1, drift, GERMAN))
    for part in ("1.500 Zeilen zugeordnet", "[red]treu", "3 Zeilen liegen", "Eine Zeile hat", "[b]Umsatz", "100-mal"):
        assert part in " ".join(text.split())


def test_words_need_neither_matplotlib_nor_jinja():
    program = "import sys, zentroid.report.terminal; print({'matplotlib', 'jinja2', 'babel'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
