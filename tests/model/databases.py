"""The databases that queries are run in. PostgreSQL needs a server, whose address is in ZENTROID_TEST_POSTGRES."""

import os
import sqlite3

import duckdb
import polars as pl
import pytest

_TYPES = {
    pl.Float64: "DOUBLE PRECISION",
    pl.Int64: "BIGINT",
    pl.String: "TEXT",
    pl.Boolean: "BOOLEAN",
    pl.Duration: "INTERVAL",
    pl.Time: "TIME",
}


class Database:
    def __init__(self, engine, dialect):
        self.engine, self.dialect = engine, dialect
        if engine == "postgres":
            if "ZENTROID_TEST_POSTGRES" not in os.environ:
                pytest.skip("no PostgreSQL server")
            import psycopg

            # Nothing is committed, so each test starts afresh.
            self.connection = psycopg.connect(os.environ["ZENTROID_TEST_POSTGRES"], cursor_factory=psycopg.RawCursor)
        else:
            self.connection = {"sqlite": sqlite3, "duckdb": duckdb}[engine].connect(":memory:")

    def store(self, frame, name, quote=lambda name: '"' + name.replace('"', '""') + '"'):
        frame = frame.with_columns(place=pl.int_range(frame.height))  # PostgreSQL may store rows in another order
        if self.engine == "sqlite":
            frame = frame.cast({pl.Time: pl.String})
        columns = ", ".join(f"{quote(column)} {_TYPES[dtype.base_type()]}" for column, dtype in frame.schema.items())
        self.connection.execute(f"CREATE TABLE {quote(name)} ({columns})")
        if self.engine == "duckdb":
            self.connection.register("given", frame.to_arrow())
            self.connection.execute(f"INSERT INTO {quote(name)} SELECT * FROM given")
            return
        marks = ", ".join("?" if self.engine == "sqlite" else f"${j + 1}" for j in range(frame.width))
        self.connection.cursor().executemany(f"INSERT INTO {quote(name)} VALUES ({marks})", frame.rows())

    def groups(self, model, table="t", **options):
        """Each row's group and its name. The query is stored as a table, which allows no name twice."""
        self.connection.execute(f"CREATE TABLE answer AS {model.to_sql(table, dialect=self.dialect, **options)}")
        cursor = self.connection.execute("SELECT * FROM answer ORDER BY place")
        self.columns, rows = [column[0] for column in cursor.description], cursor.fetchall()
        self.connection.execute("DROP TABLE answer")
        return [row[-2:] for row in rows]
