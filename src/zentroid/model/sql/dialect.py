"""What differs between databases beyond the quoting and the names of types and functions, which SQLGlot knows."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlglot
from sqlglot import exp

from zentroid.model.dialects import DialectName

PLAIN_NAME = re.compile(r"[^\W\d]\w*")

_BOOLEAN = "WHEN 'true' THEN 1 WHEN 'false' THEN 0"
# A number has more than signs and points, and nothing but these characters.
_BY_CHARACTERS = (
    "CASE LTRIM(NULLIF(LTRIM(:cell_text, '.+- '), ''), '0123456789.+-eE ') "
    f"WHEN '' THEN CAST(:cell_text AS DOUBLE PRECISION) {_BOOLEAN} END"
)
_BY_TRYING = f"CASE LOWER(:cell_text) {_BOOLEAN} WHEN 'nan' THEN NULL ELSE TRY_CAST(:cell_text AS DOUBLE) END"
_ALL_ROWS = "LIMIT 1000000000000000000 OFFSET 0"


@dataclass(frozen=True)
class Dialect:
    """The templates stand for one cell of a column whose type is unknown."""

    sqlglot: str
    number: str  # the cell as a double; NULL for NaN and for text that is no number
    text: str = "CAST(:cell AS TEXT)"  # in a collation that tells letter case and accents apart
    interval: str | None = None  # its seconds, where the cell is of such a type
    barrier: str = ""  # keeps the planner from copying a subquery's formulas to every place that uses them
    has_least: bool = True
    folds_names: bool = False  # a name without quotes stands for another spelling than the same name in quotes

    def sql(self, node: Any) -> str:
        return node.sql(self.sqlglot)

    def name(self, name: str) -> str:
        return self.sql(exp.to_identifier(name, quoted=True))

    def table_name(self, name: str) -> str:
        """Where the database folds names, a table's is read as in any query: as it is only within double quotes."""
        if self.folds_names and re.fullmatch('".+"', name, re.DOTALL):
            name = name[1:-1].replace('""', '"')
        elif self.folds_names and PLAIN_NAME.fullmatch(name):
            name = sqlglot.Dialect.get_or_raise(self.sqlglot).normalize_identifier(exp.Identifier(this=name)).name
        return self.name(name)

    def string(self, text: str) -> Any:
        is_national = self.sqlglot == "tsql" and not text.isascii()
        return exp.National(this=text) if is_national else exp.Literal.string(text)

    def filled(self, template: str, **nodes: Any) -> Any:
        """The template with these nodes for its :placeholders."""
        return _parsed(template, self.sqlglot).transform(
            lambda part: nodes[part.name].copy() if isinstance(part, exp.Placeholder) else part
        )


def ascii_lower(text: str) -> str:
    """As databases do that know only the letters A to Z."""
    return re.sub("[A-Z]+", lambda letters: letters[0].lower(), text)


@cache
def _parsed(template: str, dialect: str) -> Any:
    parsed = sqlglot.parse_one(template, read="mysql" if dialect == "mysql" else None)
    return parsed.transform(_with_commas) if dialect == "postgres" else parsed


def _with_commas(part: Any) -> Any:
    """SQLGlot spells these for PostgreSQL with FROM, which SQLite does not know."""
    if isinstance(part, exp.Trim):
        return exp.Anonymous(this="LTRIM", expressions=[part.this.transform(_with_commas), part.expression])
    if isinstance(part, exp.Substring):
        return exp.Anonymous(this="SUBSTR", expressions=[part.this, part.args["start"], part.args["length"]])
    return part


DIALECTS: dict[DialectName, Dialect] = {
    # What PostgreSQL, DuckDB and SQLite all understand.
    "standard": Dialect("postgres", _BY_CHARACTERS, barrier=_ALL_ROWS, has_least=False),
    "postgres": Dialect(
        "postgres",
        _BY_CHARACTERS,
        interval="CASE WHEN :cell_text LIKE '%:%' OR :cell_text LIKE '% day%' "
        "THEN EXTRACT(EPOCH FROM CAST(:cell_text AS INTERVAL)) END",
        barrier="OFFSET 0",
        folds_names=True,
    ),
    "duckdb": Dialect(
        "duckdb",
        "NULLIF(TRY_CAST(:cell AS DOUBLE), CAST('NaN' AS DOUBLE))",
        interval="CASE WHEN TYPEOF(:cell) = 'INTERVAL' THEN EXTRACT(EPOCH FROM TRY_CAST(:cell AS INTERVAL)) END",
    ),
    # Text equals its cast only if all of it is a number.
    "sqlite": Dialect(
        "sqlite", "CASE WHEN CAST(:cell AS DOUBLE) = :cell THEN CAST(:cell AS DOUBLE) END", barrier=_ALL_ROWS
    ),
    "mysql": Dialect(
        "mysql",
        "CASE WHEN REGEXP_INSTR(:cell_text, '^ *[-+]?[.]?[0-9]+[.]?[0-9]*([eE][-+]?[0-9]+)? *$') > 0 "
        "THEN CAST(:cell AS DOUBLE) END",
        text="CAST(:cell AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        barrier=_ALL_ROWS,
    ),
    "tsql": Dialect(
        "tsql",
        "CASE WHEN :cell_text <> '' THEN TRY_CAST(:cell AS DOUBLE) END",
        text="CAST(:cell AS NVARCHAR(4000)) COLLATE Latin1_General_BIN2",
        has_least=False,  # before 2022
    ),
    "bigquery": Dialect("bigquery", _BY_TRYING),
    "snowflake": Dialect("snowflake", _BY_TRYING, folds_names=True),
}
