import polars as pl
import pytest
import xlsxwriter

from zentroid.table import ReadOptions, open_table, read_table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        options = {"default_date_format": "dd.mm.yyyy", "strings_to_formulas": False}
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", options) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number + 1, 1, row)
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def read(saved):
    """The columns of a text, as lists."""
    return lambda content, **options: read_table(saved(content), **options).to_dict(as_series=False)


@pytest.fixture
def findings(saved):
    def find(content, **options):
        with open_table(saved(content), ReadOptions(**options)) as table:
            return {finding.code: finding.values for finding in table.findings}

    return find


@pytest.fixture
def written(tmp_path):
    """The rows file of a source, with a column `share` of 0.5 added."""

    def write(source, renamed=None, groups=None, added=0.5, **budget):
        with open_table(source, **budget) as table:
            pieces, target = [], tmp_path / f"rows{table.suffix}"
            for number, part in enumerate(table.parts):
                extra = pl.DataFrame({"share": [added] * part.read().height}, schema={"share": type(added)})
                pieces.append(tmp_path / f"piece-{number}")
                rows = part.original(verbatim=True).rename(renamed or {}).hstack(extra)
                table.writer.write_piece(rows, pieces[-1], is_first=number == 0)
            table.writer.join(pieces, target, groups)
        assert not any(piece.exists() for piece in pieces)
        return target

    return write
