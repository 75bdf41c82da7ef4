"""Files of many chunks: in memory and streamed, with surprises far below the head."""

import pickle

import numpy as np
import polars as pl
import pytest

from zentroid import InputError
from zentroid.table import open_table, read_table

ROWS, LATE = 12_000, 9_000
SMALL = 8_000_000  # bytes of memory, which do not hold these tables
_rng = np.random.default_rng(0)
TABLE = pl.DataFrame(
    {
        "name": [f"n{i}" for i in range(ROWS)],
        "a": _rng.uniform(0, 900, ROWS).round(2),
        "n": _rng.integers(0, 900, ROWS),
        "zip": _rng.integers(10_000, 99_999, ROWS),
    }
)
LINES = TABLE.write_csv(separator=";", decimal_comma=True).splitlines()


@pytest.fixture(params=[None, SMALL])
def whole(request, saved):
    def read(lines, encoding="utf-8"):
        with open_table(saved("\n".join(lines).encode(encoding)), memory=request.param) as table:
            for stray in table.strays.values():
                raise stray.error
            assert (len(table.parts) > 1) == bool(request.param)
            frame = pl.concat(pickle.loads(pickle.dumps(part)).read() for part in table.parts)
        assert (table.rows, table.columns) == (frame.height, frame.columns)
        return frame

    return read


def with_line(line):
    return [*LINES[:LATE], line, *LINES[LATE:]]


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("x;3.750;2;10000", ("x", 3750, 2, 10000)),
        ("x;1,5;2,5;10000", ("x", 1.5, 2.5, 10000)),
        ("x;k.A.;NaN;10000", ("x", None, None, 10000)),
        ("x;NaN;2;10000", ("x", None, 2, 10000)),
        ("x;1,5;2;01067", ("x", 1.5, 2, "01067")),
        ('24" x;1,5 €;−2;10000', ('24" x', 1.5, -2, 10000)),
        ("x;;;", ("x", None, None, None)),
    ],
)
def test_a_late_spelling_is_read(whole, line, row):
    frame = whole(with_line(line))
    assert frame.row(LATE - 1) == row
    assert frame["a"].head(LATE - 1).equals(TABLE["a"].head(LATE - 1))


@pytest.mark.parametrize("line", ["x;oops;2;10000", "x;1.5;2;10000", "x;1,5;2", "x;1,5;2;10000;5", "x;1,5;2;oops"])
def test_a_late_fault_is_named(whole, line):
    with pytest.raises(InputError, match=f"Line {LATE + 1}[ ,]"):
        whole(with_line(line))


@pytest.mark.parametrize("line", ["", ";;;", "# checked by Ann", LINES[0]])
def test_a_late_note_is_left_out(whole, line):
    assert whole(with_line(line)).equals(TABLE)


@pytest.mark.parametrize("label", ["Summe", "", "Schweiz"])
def test_a_closing_total_is_left_out(whole, label):
    total = f"{label};{TABLE['a'].sum():.2f};{TABLE['n'].sum()};".replace(".", ",")
    assert whole([*LINES, total, "", "Quelle: Amt"]).equals(TABLE)


def test_a_late_umlaut_sets_the_encoding(whole):
    assert whole(with_line("Müller;1,5;2;10000"), "cp1252")["name"][LATE - 1] == "Müller"


def test_line_breaks_in_cells_survive_the_cuts(whole):
    table = TABLE.with_columns(pl.col("name") + '\n"x";\n\ny')
    lines = table.write_csv(separator=";", decimal_comma=True).splitlines()
    assert whole(lines).equals(table)
    with pytest.raises(InputError, match=f"Line {len(lines) + 1},"):
        whole([*lines, "x;oops;2;10000"])


def test_gaps_as_r_writes_them(saved, findings):
    table = TABLE.select(pl.when(pl.int_range(ROWS) % 7 > 0).then(pl.col("a", "n")))
    assert read_table(saved(table.write_csv(null_value="NA"))).equals(table)
    table = table.with_columns(TABLE["name"])
    assert read_table(saved(table.write_csv(null_value="NA"))).equals(table)
    assert findings(table.write_csv(null_value="NA"))["missing_spellings"]["count"] == 2 * table["a"].null_count()


def test_parts_are_written_back_as_one_file(saved, written):
    path = saved("\n".join([*LINES, "Quelle: Amt"]).encode("utf-16"))
    expected = [LINES[0] + ";share", *(line + ";0,5" for line in LINES[1:])]
    assert written(path, memory=SMALL).read_text("utf-16").splitlines() == expected
