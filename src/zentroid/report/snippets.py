"""The command that repeats an analysis, and its k-means in scikit-learn and in R."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from zentroid.analysis.options import flag
from zentroid.analysis.result import Result
from zentroid.methods.kmeans import KMeans
from zentroid.model.variables import Number
from zentroid.report.language import Language, decimals_for

_ELSEWHERE = ("scheduler", "lang")  # they change no figure, and an address is nobody else's business
_WIDTH = 96


def command(result: Result, language: Language) -> str:
    """For a frame or an array, the call in Python."""
    given = {name: value for name, value in result.options.changed().items() if name not in _ELSEWHERE}
    given["lang"] = language.code
    if not result.source:
        return f"zentroid.analyse(table, {', '.join(f'{name}={value!r}' for name, value in given.items())})"
    words = ["zentroid", "analyse", result.source]
    for name, value in given.items():
        values = [f"{column}={weight}" for column, weight in value.items()] if isinstance(value, dict) else value
        values = [str(item) for item in values] if isinstance(values, list) else [str(values)]
        dashed = any(item.startswith("-") for item in values)
        words += [f"{flag(name)}={item}" for item in values] if dashed else [flag(name), *values]
    return shlex.join(words)


def python(result: Result, language: Language) -> str:
    return "\n".join(_python(_Recipe(result), language))


def r(result: Result, language: Language) -> str:
    return "\n".join(_r(_Recipe(result), language))


def are_possible(result: Result) -> bool:
    """With two groups or more, and column names that fit on a few pages."""
    plain = len(result.preparation.numeric) == len(result.columns) and result.preparation.row_scale is None
    return plain and result.k > 1 and sum(len(column.name) + 4 for column in result.columns) <= 15_000


def repeat_the_fit(result: Result) -> bool:
    """The snippets run k-means, so beside any other method they are a comparison."""
    return isinstance(result.method, KMeans)


def scales_by_formula(result: Result) -> bool:
    """Otherwise the snippets spell the centres and scales out, since programs differ in quartiles and weights."""
    plain = result.options.weights is None and all(column.spread.sd > 0 for column in result.columns)
    return plain and result.options.scale in ("z", "z-sample")


class _Recipe:
    """What both languages need to know."""

    def __init__(self, result: Result) -> None:
        self.result, self.variables = result, [v for v in result.preparation.variables if isinstance(v, Number)]
        self._found = {finding.code: finding.values for finding in result.findings}
        self.dialect = {"sep": ",", "decimal": ".", "encoding": "utf-8"} | self._found.get("dialect", {})
        self.suffix = Path(result.rows_file).suffix
        # The rows file keeps cells as they were written: 1.250,5 or 12 € or k.A.
        spellings = {*self._found.get("missing_spellings", {}).get("spellings", ()), *(result.options.na or ())}
        self.formatted = bool(self._found.keys() & {"dialect", "thousands", "number_units"} or spellings - {"NA", ""})
        self.reading = [f"{name}={value!r}" for name in ("decimal", "na") if (value := getattr(result.options, name))]
        self.fills = "gaps_filled" in self._found
        self.logs = any(column.logged for column in result.columns)
        self.durations = self._found.get("durations", {}).get("columns", ())
        self.codes = [variable for variable in self.variables if variable.missing_codes and self.fills]
        self.components = len(result.preparation.projection.axes) if result.preparation.projection else 0
        self.weights = None if result.options.weights is None else self.column(result.options.weights)
        self.columns = [self.column(variable.name) for variable in self.variables]

    def column(self, name: str) -> str:
        """As a string literal of either language, under its name in the rows file."""
        return _literal(self._found.get("renamed_columns", {}).get("columns", {}).get(name, name))

    @property
    def others(self) -> list[str] | None:
        """The columns up to `group` that are not clustered, where that is far shorter and order does not matter."""
        others = [*map(self.column, self.result.set_aside), '"group"']
        by_name = scales_by_formula(self.result) and all(variable.weight == 1 for variable in self.variables)
        return others if by_name and sum(map(len, self.columns)) > 2 * (_WIDTH + sum(map(len, others))) else None

    def each(self, attribute: str) -> list[str]:
        return [f"{getattr(variable, attribute):.12g}" for variable in self.variables]

    def expected(self, factor: float = 1) -> str:
        withinss = self.result.withinss * factor
        return "" if self.fills else f"  # {withinss:.{decimals_for(withinss, 5)}f}"


def _python(recipe: _Recipe, language: Language) -> Iterator[str]:
    result, weighted = recipe.result, recipe.weights is not None
    if recipe.codes or (weighted and recipe.components) or recipe.logs:
        yield "import numpy as np"
    yield from ("import pandas as pd", "from sklearn.cluster import KMeans")
    if recipe.components and not weighted:
        yield "from sklearn.decomposition import PCA"
    yield from _python_rows(recipe)
    if recipe.others:
        yield _call('X = rows.loc[:, :"group"].drop(columns=[', recipe.others, "])")
    else:
        yield _call("X = rows[[", recipe.columns, "]]")
    if recipe.logs:
        yield "logged = lambda x, c: np.sign(x) * np.log1p(abs(x) / c)"
    for variable in recipe.variables:
        column = recipe.column(variable.name)
        if variable.name in recipe.durations:
            yield f"X[{column}] = X[{column}] / pd.Timedelta(hours=1)"
        if variable.yes_no:
            yield f'X[{column}] = X[{column}].map(lambda x: str(x).strip()[0].lower() in "yjtw", na_action="ignore")'
        if variable in recipe.codes:
            yield f"X[{column}] = X[{column}].replace({list(variable.missing_codes)}, np.nan)"
        if variable.log_offset is not None:
            yield f"X[{column}] = logged(X[{column}], {variable.log_offset:.12g})"
    if scales_by_formula(result):
        yield f"X = (X - X.mean()) / X.std(ddof={int(result.options.scale == 'z-sample')})"
    elif result.options.scale != "none":
        yield _call("X = X - [", recipe.each("center"), "]")
        yield _call("X = X / [", recipe.each("scale"), "]")
    if any(variable.weight != 1 for variable in recipe.variables):
        yield _call("X = X * [", recipe.each("weight"), "]")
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


def _r(recipe: _Recipe, language: Language) -> Iterator[str]:
    result, exact, factor = recipe.result, True, 1.0
    yield from _r_rows(recipe)
    as_text = recipe.formatted and recipe.suffix == ".csv"
    if recipe.weights is not None:
        exact = all(group.weight.is_integer() and group.weight < 1e7 for group in result.groups)
        yield f"w <- number(rows[[{recipe.weights}]])" if as_text else f"w <- rows[[{recipe.weights}]]"
        yield "# " + language.gettext("kmeans() takes no weights, so rows are repeated in proportion")
        yield f"rows <- rows[rep(seq_along(w), {'w' if exact else 'round(20 * w / mean(w))'}), ]"
    if recipe.others:
        yield 'X <- rows[1:match("group", names(rows))]'
        yield _call("X[c(", recipe.others, ")] <- NULL")
    else:
        yield _call("X <- rows[c(", recipe.columns, ")]")
    columns = [(variable, f"X[[{recipe.column(variable.name)}]]") for variable in recipe.variables]
    for variable, column in columns:
        if variable.yes_no:
            yield f'{column} <- ifelse({column} == "", NA, 1 * grepl("^ *[yjtw]", tolower({column})))'
        if variable.name in recipe.durations:
            yield f'{column} <- as.numeric({column}, units = "hours")'
    if as_text:
        yield "X[] <- lapply(X, number)"
    if recipe.logs:
        yield "logged <- function(x, c) sign(x) * log1p(abs(x) / c)"
    for variable, column in columns:
        if variable in recipe.codes:
            yield f"{column}[{column} %in% c({', '.join(map(str, variable.missing_codes))})] <- NA"
        if variable.log_offset is not None:
            yield f"{column} <- logged({column}, {variable.log_offset:.12g})"
    if scales_by_formula(result):
        factor = 1 - 1 / result.rows_used if result.options.scale == "z" else 1
        yield "X <- scale(X)"
    elif result.options.scale != "none":
        yield _call("centers <- c(", recipe.each("center"), ")")
        yield _call("X <- scale(X, centers, c(", recipe.each("scale"), "))")
    if any(variable.weight != 1 for variable in recipe.variables):
        yield _call("X <- sweep(X, 2, c(", recipe.each("weight"), '), "*")')
    if recipe.fills:
        yield "X <- apply(X, 2, function(x) replace(x, is.na(x), mean(x, na.rm = TRUE)))"
    if recipe.components:
        yield f"X <- prcomp(X, rank. = {recipe.components})$x"
    if not repeat_the_fit(result):
        yield f"fit <- kmeans(X, {result.k}, nstart = 25, iter.max = 100)"
    else:
        yield "start <- as.matrix(aggregate(X, list(as.integer(rows$group)), mean)[-1])"
        afresh = language.gettext("to search afresh: {call}", call=f"kmeans(X, {result.k}, nstart = 25)")
        yield f'fit <- kmeans(X, start, algorithm = "Lloyd")  # {afresh}'
        yield "print(fit$tot.withinss)" + recipe.expected(factor) * exact
    yield "print(table(rows$group, fit$cluster))"


def _python_rows(recipe: _Recipe) -> Iterator[str]:
    file = _literal(recipe.result.rows_file)
    if recipe.formatted or recipe.suffix == ".xlsx":
        yield "import zentroid"
        yield ""
        yield f"rows = pd.DataFrame(zentroid.read_table({', '.join([file, *recipe.reading])}).to_dict(as_series=False))"
        yield """rows = rows[rows["fitted"].isin([True, "true"])]"""
    else:
        yield ""
        yield f'rows = pd.read_{recipe.suffix[1:]}({file}).query("fitted")'


def _r_rows(recipe: _Recipe) -> Iterator[str]:
    arguments, dialect = [_literal(recipe.result.rows_file)], recipe.dialect
    if recipe.suffix == ".csv":
        arguments += [f"sep = {_literal(dialect['sep'])}"] * (dialect["sep"] != ",")
        arguments += ["skip = 1"] * bool(dialect.get("announced"))
        arguments += [f"fileEncoding = {_literal(_iconv_name(dialect['encoding']))}"] * (dialect["encoding"] != "utf-8")
        arguments += ['colClasses = "character"'] * recipe.formatted + ["check.names = FALSE"]
    reader = {".csv": "read.csv", ".xlsx": "readxl::read_excel", ".parquet": "arrow::read_parquet"}[recipe.suffix]
    yield f"rows <- {reader}({', '.join(arguments)})"
    yield "rows <- rows[as.logical(rows$fitted), ]"
    if recipe.formatted and recipe.suffix == ".csv":
        # All but the digits, sign, decimal mark and exponent goes.
        digits = rf'gsub("(?![eE][-+]?\\d)[^-\\d{dialect["decimal"]}]", "", sub("\u2212", "-", x), perl = TRUE)'
        digits = f'sub(",", ".", {digits})' if dialect["decimal"] == "," else digits
        yield f"number <- function(x) as.numeric({digits})"


def _iconv_name(codec: str) -> str:
    """R knows encodings by other names than Python does."""
    name = re.sub(r"-(?=[lb]e$)", "", codec).replace("iso8859", "iso-8859").replace("mac-roman", "macintosh")
    return name.upper()


def _literal(text: Any) -> str:
    return json.dumps(text, ensure_ascii=False)


def _call(opening: str, items: Iterable[str], closing: str) -> str:
    """Broken into lines between the items only."""
    lines = [opening]
    for item in items:
        if len(lines[-1]) + len(item) > _WIDTH and lines[-1] != opening:
            lines.append("    ")
        lines[-1] += item + ", "
    return "\n".join(line.rstrip() for line in lines).removesuffix(",") + closing
