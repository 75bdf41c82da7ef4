"""Saved groups as a query. Importing this loads SQLGlot, so it is imported only when a query is asked for."""

from zentroid.model.sql.assignment import to_sql

__all__ = ["to_sql"]
