"""Model files of earlier format versions, brought up to the present one. Each step works on the parsed JSON."""

from collections.abc import Callable
from typing import Any

Content = dict[str, Any]


def migrated(content: Content, version: int) -> Content:
    """A damaged file may raise `LookupError`, `TypeError` or `AttributeError`."""
    for step in _STEPS[version - 1 :]:
        content = step(content)
    return content


def _from_1(content: Content) -> Content:
    """Format 1 kept each group's points in the group, had numbers only, and always assigned by Euclidean distance."""
    groups, preparation = content["groups"], content["preparation"]
    owned = [(point, group["group"]) for group in groups for point in group.pop("points")]
    content["assigner"] = {
        "kind": "centers" if content["method"] == "kmeans" else "prototypes",
        "points": [point for point, _ in owned],
        "groups": [number for _, number in owned],
    }
    preparation["variables"] = [{**feature, "kind": "number"} for feature in preparation.pop("features")]
    for histogram in content["baseline"]["histograms"] if content.get("baseline") else ():
        histogram["missing"] = histogram.pop("gaps")
    return content


_STEPS: list[Callable[[Content], Content]] = [_from_1]
