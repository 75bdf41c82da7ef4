import numpy as np
import pytest

VALUES = np.random.default_rng(0).uniform(10, 900, (24, 3)).round(2)
ROWS = [(f"shop {i}", *values) for i, values in enumerate(VALUES)]


def text(rows):
    return "name,a,b,c\n" + "".join(f"{name},{','.join(f'{v:.2f}' for v in values)}\n" for name, *values in rows)


def in_sections(label, above=False):
    rows = []
    for start, stop in ((0, 5), (5, 7), (7, 16), (16, 20), (20, 24)):
        total = [(label.format(start), *VALUES[start:stop].sum(axis=0))]
        rows += total + ROWS[start:stop] if above else ROWS[start:stop] + total
    return rows


@pytest.mark.parametrize("label", ["Summe", "Total", "Grand Total", "Gesamtergebnis", "Schweiz", ""])
@pytest.mark.parametrize("at", [0, 11, 24])
def test_a_sum_is_left_out_wherever_it_stands(read, label, at):
    assert read(text([*ROWS[:at], (label, *VALUES.sum(axis=0)), *ROWS[at:]])) == read(text(ROWS))


@pytest.mark.parametrize("label", ["Zwischensumme", "Region {} Ergebnis", "Total {}", "", "Canton {}"])
@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("grand", [None, "Total", "Country"])
def test_subtotals_are_left_out(read, label, above, grand):
    rows, total = in_sections(label, above), [(grand, *VALUES.sum(axis=0))] if grand else []
    assert read(text(total + rows if above else rows + total)) == read(text(ROWS))


@pytest.mark.parametrize(
    "figures",
    [
        {"Mittelwert": np.mean},
        {"Average": np.mean},
        {"": np.mean},
        {"Median": np.median},
        {"Summe": np.sum, "Ø": np.mean},
        {"Min": np.min, "Max": np.max, "Mean": np.mean, "SD": np.std},
        {"Insgesamt": lambda values, axis: np.average(values, axis, values[:, 0])},
        {"Total": lambda values, axis: 1.02 * values.sum(axis)},
        {"Total": lambda values, axis: np.average(values, axis, 900 + values[:, 0])},
        {"Summe": lambda values, axis: 3 * values.sum(axis)},
    ],
)
def test_statistics_below_the_table_are_left_out(read, figures):
    below = [(label, *figure(VALUES, axis=0)) for label, figure in figures.items()]
    assert read(text(ROWS + below)) == read(text(ROWS))


@pytest.mark.parametrize(
    "name", ["Total", "Total Recall", "Max", "Average", "Mean Girls", "Sum 41", "Ø 12 mm", "Gesamt Bau AG", "All", ""]
)
@pytest.mark.parametrize("at", [0, 11, 24])
def test_a_row_with_an_unlucky_name_stays(read, name, at):
    rows = [*ROWS[:at], (name, 120.5, 640.25, 77.1), *ROWS[at:]]
    assert len(read(text(rows))["a"]) == 25
    assert len(read(text([*rows, ("Summe", *np.sum([row[1:] for row in rows], axis=0))]))["a"]) == 25


@pytest.mark.parametrize("seed", range(20))
def test_ratings_and_counts_hold_no_totals(read, seed):
    rng = np.random.default_rng(seed)
    answers = rng.integers(0, 6, (int(rng.integers(6, 80)), 1 + seed % 4))
    labels = rng.choice(["good", "average", "poor", ""], len(answers), p=[0.4, 0.3, 0.2, 0.1])
    header = "rating," + ",".join("abcd"[: answers.shape[1]])
    lines = [f"{label},{','.join(map(str, row))}" for label, row in zip(labels, answers, strict=True)]
    assert read("\n".join([header, *lines]))["a"] == answers[:, 0].tolist()


def test_a_total_leaves_no_trace_in_the_types(read, findings):
    table = "id;n\n1;3.000\n2;4.000\n3;4.500\n4;2.001\nMittelwert;3.375,25\n"
    assert repr(read(table)) == repr({"id": [1, 2, 3, 4], "n": [3000, 4000, 4500, 2001]})
    assert findings(table)["total_rows"] == {"count": 1, "lines": [6], "labels": ["Mittelwert"]}


@pytest.mark.parametrize("subtotals", [False, True])
def test_totals_are_found_where_most_columns_are_rates(read, subtotals):
    rows = [("Schweiz", *VALUES.sum(axis=0)), *(in_sections("Canton {}", above=True) if subtotals else ROWS)]
    rates = np.random.default_rng(1).uniform(0, 100, (len(rows), 7))
    table = text([(*row, *more) for row, more in zip(rows, rates, strict=True)]).replace(
        "a,b,c", ",".join("abcdefghij")
    )
    assert read(table)["a"] == VALUES[:, 0].tolist()


def test_keep_rows_keeps_totals_and_notes(read):
    table = text([*ROWS, ("Summe", *VALUES.sum(axis=0))]) + "name,a,b,c\n\nSource: us\n"
    assert read(table, keep_rows=True)["name"] == [*(name for name, *_ in ROWS), "Summe", "Source: us"]


@pytest.mark.parametrize("size", [1.5, 4, 40])
@pytest.mark.parametrize("at", [0, 11, 24])
def test_a_firm_called_total_stays_however_large(read, size, at):
    assert len(read(text([*ROWS[:at], ("Total", *size * VALUES.max(axis=0)), *ROWS[at:]]))["a"]) == 25
