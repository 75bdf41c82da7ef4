"""The databases that queries are written for. The command line imports this, so it must not import SQLGlot."""

from typing import Literal

DialectName = Literal["standard", "postgres", "duckdb", "sqlite", "mysql", "tsql", "bigquery", "snowflake"]
