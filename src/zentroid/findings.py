"""Decisions and warnings, kept as data until the report words them."""

from typing import Any


class Finding:
    """A code and its values, which are plain JSON: ``Finding("totals_rows", count=2, lines=[12, 30])``."""

    def __init__(self, code: str, /, **values: Any) -> None:
        self.code, self.values = code, values

    def regrouped(self, groups: Any) -> "Finding":
        """With each g under the keys "group" and "groups" replaced by groups[g], from an array."""
        changed = {key: groups[self.values[key]].tolist() for key in ("group", "groups") if key in self.values}
        return Finding(self.code, **self.values | changed)

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, **self.values}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Finding({self.to_dict()})"
