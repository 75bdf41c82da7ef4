"""A SELECT that adds columns to a table in steps, each of which may use the columns of those before it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlglot import exp

from zentroid.findings import Finding
from zentroid.model.sql.dialect import PLAIN_NAME, Dialect, ascii_lower
from zentroid.model.sql.terms import Term

_ROW = "zentroid_row"


class Query:
    """The steps are nested subqueries, which every database knows. Whatever a step adds is also in the result."""

    def __init__(self, dialect: Dialect, table: str, schema: str | None, prefix: str) -> None:
        self.dialect, self.prefix = dialect, prefix
        self.findings: list[Finding] = []  # what the reader of the query has to know
        self._table = ".".join(dialect.table_name(part) for part in (schema, table) if part is not None)
        self._select: str | None = None
        self._added: list[str] = []

    def cells(self, names: Sequence[str]) -> list[tuple[Any, Any]]:
        """Each of these columns of the table as it is, and as text. This comes before all else."""
        columns = map(_column, names)  # qualified, since SQLite would take a misspelt name for a string
        return [(column, self.dialect.filled(self.dialect.text, cell=column)) for column in columns]

    def shared(self, terms: Sequence[Term]) -> list[Term]:
        """For the columns' values, which are too many to add to the result. So they are spelt out wherever used."""
        return [Term(exp.Var(this=self.dialect.sql(term.node))) for term in terms]

    def add(self, columns: Mapping[str, Term]) -> list[Term]:
        """Adds these columns as one step, and gives the terms that stand for them in later steps."""
        self._added += columns
        return self._step("t.*", columns)

    def add_working(self, columns: Mapping[str, Term]) -> list[Term]:
        """The same under names with the query's prefix."""
        return self.add({f"{self.prefix}_{name}": term for name, term in columns.items()})

    def sql(self) -> str:
        return f"{self._select}\n"

    def _step(self, carried: str, columns: Mapping[str, Term]) -> list[Term]:
        self._select = f"SELECT {carried},{self._listed(columns)}\nFROM {self._source} AS t"
        return [Term(_column(name)) for name in columns]

    def _listed(self, columns: Mapping[str, Term]) -> str:
        return ",".join(f"\n  {self.dialect.sql(t.node)} AS {self.dialect.name(name)}" for name, t in columns.items())

    @property
    def _source(self) -> str:
        return self._table if self._select is None else f"(\n{self._select}\n{self.dialect.barrier})"


class PostgresQuery(Query):
    """The table's row travels through the steps as one value. That leaves room to read each cell only once."""

    def cells(self, names: Sequence[str]) -> list[tuple[Any, Any]]:
        """A column Revenue is stored as "Revenue" or, if it was created without quotes, as "revenue".

        A name that a subquery does not have is looked for in the query around it. So "Revenue" falls back on "revenue",
        and that on a cast which fails with a message, but only if it is needed.
        """
        dialect, own = self.dialect, f"FROM (SELECT {_ROW}.*) AS t"
        folded = {name: ascii_lower(name) for name in names if PLAIN_NAME.fullmatch(name)}
        folded = {name: lower for name, lower in folded.items() if lower not in folded}
        columns = [exp.column(name, quoted=True) if name in folded else _column(name) for name in names]
        texts = {f"text_{j}": Term(dialect.filled(dialect.text, cell=column)) for j, column in enumerate(columns, 1)}
        sources = [f"{self._table} AS {_ROW}", f"LATERAL (SELECT{self._listed(texts)}\n{own}) AS cells"]
        if folded:
            failure = "CAST(CAST(:message AS TEXT) AS INT)"
            absent = {
                lower: Term(dialect.filled(failure, message=dialect.string(f"There is no column {name}")))
                for name, lower in folded.items()
            }
            renamed = {name: Term(exp.column(lower, quoted=True)) for name, lower in folded.items()}
            sources[1:1] = [
                f"-- These find a name with capitals, whether or not it was created in quotes.\n"
                f"(SELECT{self._listed(absent)}\n) AS absent",
                f"LATERAL (SELECT{self._listed(renamed)}\n{own}) AS folded",
            ]
        self._select = f"SELECT {_ROW}, cells.*\nFROM " + ",\n".join(sources)
        return [(_column(name), _column(name)) for name in texts]

    def shared(self, terms: Sequence[Term]) -> list[Term]:
        return self._step(_ROW, {f"value_{j}": term for j, term in enumerate(terms, 1)})

    def sql(self) -> str:
        return f"SELECT ({_ROW}).*, {', '.join(map(self.dialect.name, self._added))}\nFROM {self._source} AS t\n"


def _column(name: str) -> Any:
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier("t"))
