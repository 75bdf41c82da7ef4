"""The analysis's preparation and k-means as code for scikit-learn and for R."""

from zentroid.analysis.result import Result
from zentroid.report.language import Language
from zentroid.report.snippets import in_python, in_r
from zentroid.report.snippets.recipe import Recipe, repeat_the_fit, scales_by_formula

__all__ = ["are_possible", "python", "r", "repeat_the_fit", "scales_by_formula"]

_MOST_CHARACTERS = 15_000


def python(result: Result, language: Language) -> str:
    return "\n".join(in_python.lines(Recipe(result), language))


def r(result: Result, language: Language) -> str:
    return "\n".join(in_r.lines(Recipe(result), language))


def are_possible(result: Result) -> bool:
    """With two groups or more, where the code fits on a few pages and reads the rows as zentroid does."""
    preparation = result.preparation
    if result.k == 1 or sum(len(name) + 4 for name in preparation.coordinate_names) > _MOST_CHARACTERS:
        return False
    if preparation.row_scale is not None and len(preparation.numeric) < len(preparation.variables):
        return False
    texts = [{level.lower() for level in variable.level_names} for variable in preparation.variables]
    case_counts = any(len(own) < len(v.level_names) for own, v in zip(texts, preparation.variables, strict=True))
    return not case_counts and not result.rows_file.times
