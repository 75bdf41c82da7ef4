import math

import polars as pl
import pytest

from zentroid import InputError
from zentroid.table import open_table, read_table


def column(*cells):
    return "name;v\n" + "".join(f"r{i};{cell}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "20"], [1.5, 20]),
        (["1.234,5", "3.750"], [1234.5, 3750]),
        (["1,234.5", "3,750"], [1234.5, 3750]),
        (["1.234.567", "3.750"], [1234567, 3750]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["1'234.50", "3’750"], [1234.5, 3750]),
        (["1 234,5", "3\u202f750", "1\u00a0000"], [1234.5, 3750, 1000]),
        (["0.750", "3.750"], [0.75, 3.75]),
        (["3,750", "1,250"], [3.75, 1.25]),
        (["870", "1.250", "990", "3.750"], [870, 1250, 990, 3750]),
        (["12,50 €", "-3,00 €", "1.200 EUR", "7"], [12.5, -3, 1200, 7]),
        (["$1,200.50", "-$3", "$-4", "($5.00)"], [1200.5, -3, -4, -5]),
        (["Fr. 12.–", "CHF 1'200.50", "3.-"], [12, 1200.5, 3]),
        (["12,5 %", "7%", "0"], [12.5, 7, 0]),
        (["12,5 kg", "7 kg"], [12.5, 7]),
        (["12 Stück", "7 Stück"], [12, 7]),
        (["−1,5", "–2", "+3", "4,5-"], [-1.5, -2, 3, -4.5]),
        (["1,5E+03", "2e-2"], [1500, 0.02]),
        ([".5", "-.25", "3."], [0.5, -0.25, 3]),
        (["1e300", "1e-300", "-inf"], [1e300, 1e-300, -math.inf]),
        ([" 1.5 ", '"2.5"'], [1.5, 2.5]),
        (["00012.50", "00100.25"], [12.5, 100.25]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
    ],
)
def test_spellings_of_numbers(read, cells, values):
    assert read(column(*cells))["v"] == values


@pytest.mark.parametrize("gap", ["NA", "k.A.", "k. A.", "-", "–", ".", "...", "#NV", "#DIV/0!", "n/a", "NaN", "?", " "])
def test_spellings_of_missing_count_in_numeric_columns_only(read, gap):
    table = read(f"land;v\nDE;1,5\n{gap};{gap}\nFR;2\nIT;3\n".replace(" ; ", "XY; "))
    assert table["v"] == [1.5, None, 2, 3]
    assert table["land"][1] == (gap.strip() or "XY")


@pytest.mark.parametrize(
    "cells",
    [
        ["01067", "80331", "20095"],
        ["007", "12", "345"],
        ["31.12.2025", "01.01.2026"],
        ["2025-12-31", "2026-01-01"],
        ["18.00.00", "19.00.00"],
        ["12:30", "13:45"],
        ["10.0.0.1", "192.168.100.200", "10.0.0.2"],
        ["89490200001234567890", "89490200001234567891"],
        ["1 year", "2 years", "10 years"],
        ["4G", "5G"],
        ["30 s", "2 d"],
        ["x", "x"],
        [*map(str, range(536360, 536380)), *(f"C5363{i}" for i in range(10, 16))],
    ],
)
def test_codes_and_dates_stay_text(read, cells):
    assert read(column(*cells))["v"] == cells


def test_other_columns_settle_three_decimals(read, findings):
    assert read("a;b\n1,5;3.750\n2,5;4.100\n")["b"] == [3750, 4100]
    assert read("a;b\n1.5;3.750\n2.5;4.100\n")["b"] == [3.75, 4.1]
    assert read("a;b\n1'500;3.750\n2'500;4.100\n")["b"] == [3.75, 4.1]
    assert read("a,b\nx,3.750\ny,4.100\n")["b"] == [3.75, 4.1]
    assert findings("a;b\n1,5;3.750\n2,5;4.100\n")["thousands"] == {"mark": ".", "columns": ["b"]}


def test_each_column_keeps_its_own_mark(read):
    assert read("a;b\n1,5;1.5\n2,25;2.25\n") == {"a": [1.5, 2.25], "b": [1.5, 2.25]}


def test_columns_that_contradict_each_other_settle_nothing(read):
    with pytest.raises(InputError, match="column e: the mark"):
        read("a;b;c;d;e\n1,5;1,5;1,5;1,200.5;3,750\n2,5;2,5;2,5;2,100.5;4,100\n")


def test_the_ambiguous_is_refused_until_the_option_settles_it(read):
    with pytest.raises(InputError, match=r"Line 2, column v.*3\.750.*--decimal"):
        read(column("3.750", "4.100"))
    assert read(column("3.750", "4.100"), decimal=",")["v"] == [3750, 4100]
    assert read(column("3.750", "4.100"), decimal=".")["v"] == [3.75, 4.1]


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        (["1,5", "2,5", "ca. 3"], "ca. 3"),
        (["1,5", "2,5", "3.5"], "3.5"),
        (["15", "25", "<5"], "<5"),
        (["15", "25", "5 Mio"], "5 Mio"),
        (["15", "25", "5 bn"], "5 bn"),
        (["15", "25", "(5)"], r"\(5\)"),
        (["1", "3", "2-"], "2-"),
        (["15 kg", "25 kg", "500 g"], "500 g"),
        (["15", "25", "500 g"], "500 g"),
        (["15 €", "25 €", "$5"], r"\$5"),
        (["15 %", "25 %", "0,3"], "0,3"),
    ],
)
def test_a_stray_cell_is_named(read, cells, stray):
    with pytest.raises(InputError, match=f"Line 4, column v: “{stray}”"):
        read(column(*cells))


def test_a_stray_column_opens_as_text_that_shows_its_numbers(saved):
    with open_table(saved(column("1.000,5", "?!", "2,5"))) as table:
        cells = table.parts[0].read()["v"]
    assert cells.to_list() == ["1.000,5", "?!", "2,5"]
    assert table.strays["v"].numbers(cells).to_list() == [1000.5, None, 2.5]


def test_na_ends_the_guessing(read):
    assert read(column("1,5", "nix", "-999", "-999,0", "2"), na=["nix", -999])["v"] == [1.5, None, None, None, 2]
    with pytest.raises(InputError, match="“NA”"):
        read(column("1,5", "NA", "2"), na=["nix"])


def test_whole_numbers_are_integers(saved):
    assert read_table(saved("a;b;c;d\n1.000;1,0;;x\n2;2,0;;y\n")).dtypes == [
        pl.Int64,
        pl.Float64,
        pl.Float64,
        pl.String,
    ]


def test_text_is_trimmed_and_composed(read):
    assert read(column(" Zu\u0308rich ", "Zürich"))["v"] == ["Zürich", "Zürich"]


def test_eurostat(read, findings):
    text = (
        "freq,unit,geo\\TIME_PERIOD\t2022 \t2023 \t2024 \n"
        "A,PC,AT\t41.0 b\t: \t7.5 p\n"
        "A,PC,BE\t38.2 \t12 bep\t8.5 e\n"
        "A,PC,BG\t: c\t15 \t: @C\n"
    )
    assert read(text) == {
        "freq,unit,geo\\TIME_PERIOD": ["A,PC,AT", "A,PC,BE", "A,PC,BG"],
        "2022": [41, 38.2, None],
        "2023": [None, 12, 15],
        "2024": [7.5, 8.5, None],
    }
    assert findings(text)["flags"]["flags"] == ["b", "bep", "e", "p"]
