import csv
import io
import random
from contextlib import suppress

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from zentroid import InputError
from zentroid.table import open_table, read_table

WORDS = ["Zürich", "Köln, Stadt", 'der "Große"', "a;b", "zwei\nZeilen", "x|y", "St. Gallen", "l'été"]
BITS = [
    *'\n\n\n\r,,;;\t|""\' .-#=%€()e0112359x\0',
    "NA",
    "Summe",
    "Total",
    "sep=",
    "1,5",
    "3.750",
    "inf",
    "1e999",
    "\ufeff",
]


def in_a_random_dialect(rng, rows):
    """A table, and the bytes of a file that holds it."""
    decimal = rng.choice(".,")
    marks = str.maketrans(
        {".": decimal, ",": rng.choice(["", "'", " ", "." if decimal == "," else ","]), "-": rng.choice("-–")}
    )
    gap, unit = rng.choice(["", "NA", "k.A.", "-", "#NV"]), rng.choice(["", " €", "%"])
    columns = {
        "Straße": [rng.choice(WORDS) for _ in range(rows)],
        "Größe, netto": [None if i and rng.random() < 0.1 else rng.randint(-(10**6), 10**6) / 100 for i in range(rows)],
        "Stück": [rng.randint(1, 99_999) for _ in range(rows)],
        "PLZ": [f"0{rng.randint(1000, 9999)}" for _ in range(rows)],
    }
    table = pl.DataFrame(columns).select(rng.sample(list(columns), 4))

    def spelt(cell):
        if cell is None or isinstance(cell, str):
            return cell or gap
        return f"{cell:,.2f}".translate(marks) + unit if isinstance(cell, float) else f"{cell:,}".translate(marks)

    padding = [""] * rng.choice([0, 3])
    above = rng.choice([[], [["Auswertung, Stand 31.12.2025", *padding], []], [["# Größen"]]])
    below = rng.choice([[], [[], ["Quelle: Amt für Statistik", *padding]]])
    if rng.random() < 0.3:
        below.insert(
            0, ["Summe" if c.name == "Straße" else spelt(c.sum()) if c.dtype.is_numeric() else "" for c in table]
        )
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    writer = csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t|"), quoting=quoting, lineterminator=end)
    writer.writerows([*above, table.columns, *([spelt(cell) for cell in row] for row in table.rows()), *below])
    return table, text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def damaged(rng, content):
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(content) + 1)
        insert = "".join(rng.choices(BITS, k=rng.choice([0, 1, 1, 3, 30]))).encode()
        content = content[:at] + insert + content[at + rng.choice([0, 1, 5, len(content)]) :]
    return content


@settings(max_examples=100)
@given(st.integers(0, 2**32), st.sampled_from([3, 8, 40, 40, 3000]))
def test_a_table_in_any_dialect_is_read_back(saved, seed, rows):
    table, content = in_a_random_dialect(random.Random(seed), rows)
    assert read_table(saved(content)).equals(table)


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_a_damaged_file_gives_rows_or_a_message(saved, written, seed):
    rng = random.Random(seed)
    path = saved(damaged(rng, in_a_random_dialect(rng, rng.choice([1, 5, 300]))[1]))
    with suppress(InputError), open_table(path) as table:
        assert table.parts[0].read().height == table.rows
        assert written(path).exists()


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from([*"0179.,'’ -–+()%€$\n", "000", "250", "e3", "Fr.", "kr", " kg", " e"]), min_size=1, max_size=7
    )
)
def test_a_number_is_never_lost_in_conversion(saved, bits):
    cell = "".join(bits)
    with suppress(InputError):
        values = read_table(saved(f'name;v\na;"{cell}"\nb;"{cell}"\n'), header_row=1, sep=";")["v"]
        assert values.null_count() == (0 if cell.strip() else 2)
