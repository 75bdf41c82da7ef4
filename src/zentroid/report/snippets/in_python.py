"""The snippet for pandas and scikit-learn."""

import math
from collections.abc import Iterator

from zentroid.report.language import Language
from zentroid.report.snippets.recipe import (
    Recipe,
    TextAlgebra,
    call,
    is_utf8,
    literal,
    repeat_the_fit,
    scales_by_formula,
)

_ROW_SCALES = {
    "center": ["X = X.sub(X.mean(axis=1), axis=0)"],
    "z": ["X = X.sub(X.mean(axis=1), axis=0).div(X.std(axis=1, ddof=0).replace(0, 1), axis=0)"],
    "share": ["X = X.add(X.mean(axis=1) == 0, axis=0)", "X = X.div(X.mean(axis=1) * X.shape[1], axis=0)"],
}


def lines(recipe: Recipe, language: Language) -> Iterator[str]:
    result, weighted = recipe.result, recipe.weights is not None
    prepared = list(_prepared(recipe))
    if any("np." in line for line in prepared) or (weighted and recipe.components):
        yield "import numpy as np"
    yield from ("import pandas as pd", "from sklearn.cluster import KMeans")
    if recipe.components and not weighted:
        yield "from sklearn.decomposition import PCA"
    yield from _rows(recipe)
    if recipe.others:
        yield call('X = rows.loc[:, :"group"].drop(columns=[', recipe.others, "])")
    else:
        yield call("X = rows[[", recipe.columns, "]]")
    yield from prepared
    if scales_by_formula(result):
        yield f"X = (X - X.mean()) / X.std(ddof={int(result.scale == 'z-sample')})"
    elif result.scale != "none":
        yield call("X = X - [", recipe.each("center"), "]")
        yield call("X = X / [", recipe.each("scale"), "]")
    if any(variable.weight != 1 for variable in recipe.variables):
        yield call("X = X * [", recipe.each("weight"), "]")
    if recipe.fills:
        yield "X = X.fillna(X.mean())"
    if weighted:
        yield f"w = rows[{recipe.weights}]"
    if recipe.components and weighted:
        yield f"X = X @ np.linalg.eigh(np.cov(X.T, aweights=w))[1][:, -{recipe.components}:]"
    elif recipe.components:
        yield f'X = PCA({recipe.components}, svd_solver="full").set_output(transform="pandas").fit_transform(X)'
    data = "X, sample_weight=w" if weighted else "X"
    if not repeat_the_fit(result):
        yield f"fit = KMeans({result.k}, n_init=25, random_state=0).fit({data})"
    else:
        means = "apply(lambda x: w[x.index] @ x / w[x.index].sum())" if weighted else "mean()"
        yield f'start = X.groupby(rows["group"]).{means}'
        afresh = language.gettext("to search afresh: {call}", call=f"KMeans({result.k}, n_init=25)")
        yield f"fit = KMeans({result.k}, init=start, n_init=1).fit({data})  # {afresh}"
        yield "print(fit.inertia_)" + recipe.expected()
    yield 'print(pd.crosstab(rows["group"], fit.labels_))'


def _rows(recipe: Recipe) -> Iterator[str]:
    file = literal(recipe.file.name)
    reading = [f"{name}={value!r}" for name in ("decimal", "na") if (value := getattr(recipe.result.options, name))]
    is_unusual = (dialect := recipe.file.dialect) and (dialect.sep != "," or dialect.announced or not is_utf8(dialect))
    if recipe.formatted or recipe.lookups or is_unusual or recipe.suffix == ".xlsx":
        yield "import zentroid"
        yield ""
        yield f"rows = pd.DataFrame(zentroid.read_table({', '.join([file, *reading])}).to_dict(as_series=False))"
        yield """rows = rows[rows["fitted"].isin([True, "true"])]"""
    else:
        yield ""
        yield f'rows = pd.read_{recipe.suffix[1:]}({file}).query("fitted")'


def _prepared(recipe: Recipe) -> Iterator[str]:
    """From the columns as they are read to their terms before scaling."""
    if recipe.lookups:
        yield 'text = lambda x: x.astype("string").fillna("").str.lower().str.split().str.join(" ")'
    for (values, other, blank), columns in recipe.lookups.items():
        yield call("values = {", [f"{literal(text)}: {_number(value)}" for text, value in (*values, ("", blank))], "}")
        yield call("for column in [", columns, "]:")
        yield f'    X[column] = [values.get(cell.removesuffix(".0"), {_number(other)}) for cell in text(X[column])]'
    for variable, column in zip(recipe.variables, recipe.columns, strict=True):
        if variable.name in recipe.file.durations:
            yield f"X[{column}] = X[{column}] / pd.Timedelta(hours=1)"
        if variable in recipe.codes:
            yield f"X[{column}] = X[{column}].replace({list(variable.missing_codes)}, np.nan)"
    yield from _ROW_SCALES.get(recipe.result.preparation.row_scale or "", [])
    yield from ["logged = lambda x, c: np.sign(x) * np.log1p(abs(x) / c)"] * recipe.logs
    yield from ["is_level = lambda x, position: (x == position) + 0 * x"] * recipe.has_levels
    terms = recipe.terms("X[{}]", TextAlgebra("np."))
    if max(map(len, terms.values())) > 1:
        yield call("X = pd.concat([", [term for own in terms.values() for term in own], "], axis=1, ignore_index=True)")
    else:
        yield from (f"{column} = {term}" for column, (term,) in terms.items() if term != column)


def _number(value: float) -> str:
    return "np.nan" if math.isnan(value) else f"{value:g}"
