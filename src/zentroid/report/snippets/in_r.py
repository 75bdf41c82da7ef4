"""The snippet for R."""

import math
import re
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
from zentroid.table.text.dialect import Dialect

_CENTRED = "X <- X - rowMeans(X, na.rm = TRUE)"
_ROW_SCALES = {
    "center": [_CENTRED],
    "z": [_CENTRED, "X <- X / pmax(sqrt(rowMeans(X^2, na.rm = TRUE)), 1e-300)"],
    "share": ["X <- X + (rowMeans(X, na.rm = TRUE) == 0)", "X <- X / (rowMeans(X, na.rm = TRUE) * ncol(X))"],
}


def lines(recipe: Recipe, language: Language) -> Iterator[str]:
    result, exact, factor = recipe.result, True, 1.0
    yield from _rows(recipe)
    as_text = recipe.formatted and recipe.suffix == ".csv"
    if recipe.weights is not None:
        exact = all(group.weight.is_integer() and group.weight < 1e7 for group in result.groups)
        yield f"w <- number(rows[[{recipe.weights}]])" if as_text else f"w <- rows[[{recipe.weights}]]"
        yield "# " + language.gettext("kmeans() takes no weights, so rows are repeated in proportion")
        yield f"rows <- rows[rep(seq_along(w), {'w' if exact else 'round(20 * w / mean(w))'}), ]"
    if recipe.others:
        yield 'X <- rows[1:match("group", names(rows))]'
        yield call("X[c(", recipe.others, ")] <- NULL")
    else:
        yield call("X <- rows[c(", recipe.columns, ")]")
    yield from _prepared(recipe, as_text)
    if scales_by_formula(result):
        factor = 1 - 1 / result.rows_used if result.scale == "z" else 1
        yield "X <- scale(X)"
    elif result.scale != "none":
        yield call("centers <- c(", recipe.each("center"), ")")
        yield call("X <- scale(X, centers, c(", recipe.each("scale"), "))")
    if any(variable.weight != 1 for variable in recipe.variables):
        yield call("X <- sweep(X, 2, c(", recipe.each("weight"), '), "*")')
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


def _rows(recipe: Recipe) -> Iterator[str]:
    arguments, dialect = [literal(recipe.file.name)], recipe.file.dialect or Dialect()
    if recipe.suffix == ".csv":
        arguments += [f"sep = {literal(dialect.sep)}"] * (dialect.sep != ",")
        arguments += ["skip = 1"] * dialect.announced
        arguments += [f"fileEncoding = {literal(_iconv_name(dialect.encoding))}"] * (not is_utf8(dialect))
        arguments += ['colClasses = "character"'] * recipe.formatted + ["check.names = FALSE"]
    reader = {".csv": "read.csv", ".xlsx": "readxl::read_excel", ".parquet": "arrow::read_parquet"}[recipe.suffix]
    yield f"rows <- {reader}({', '.join(arguments)})"
    yield "rows <- rows[as.logical(rows$fitted), ]"
    if recipe.formatted and recipe.suffix == ".csv":
        # All but the digits, sign, decimal mark and exponent goes.
        digits = rf'gsub("(?![eE][-+]?\\d)[^-\\d{dialect.decimal}]", "", sub("\u2212", "-", x), perl = TRUE)'
        digits = f'sub(",", ".", {digits})' if dialect.decimal == "," else digits
        yield f"number <- function(x) as.numeric({digits})"


def _iconv_name(codec: str) -> str:
    """R knows encodings by other names than Python does."""
    name = re.sub(r"-(?=[lb]e$)", "", codec).replace("iso8859", "iso-8859").replace("mac-roman", "macintosh")
    return name.upper()


def _prepared(recipe: Recipe, as_text: bool) -> Iterator[str]:
    """From the columns as they are read to their terms before scaling."""
    if recipe.lookups:
        yield r'text <- function(x) ifelse(is.na(x), "", sub("\\.0$", "", gsub("\\s+", " ", trimws(tolower(x)))))'
    for (values, other, blank), columns in recipe.lookups.items():
        texts, numbers = zip(*values, ("", blank), strict=True)
        yield call("texts <- c(", map(literal, texts), ")")
        yield call("values <- c(", map(_number, [*numbers, other]), ")")
        yield call("for (column in c(", columns, "))")
        yield "  X[[column]] <- values[match(text(X[[column]]), texts, length(values))]"
    for name in recipe.file.durations:
        yield 'X[[{0}]] <- as.numeric(X[[{0}]], units = "hours")'.format(recipe.column(name))
    yield from ["X[] <- lapply(X, number)"] * as_text
    for variable in recipe.codes:
        column = f"X[[{recipe.column(variable.name)}]]"
        yield f"{column}[{column} %in% c({', '.join(map(str, variable.missing_codes))})] <- NA"
    yield from _ROW_SCALES.get(recipe.result.preparation.row_scale or "", [])
    yield from ["logged <- function(x, c) sign(x) * log1p(abs(x) / c)"] * recipe.logs
    yield from ["is_level <- function(x, position) 1 * (x == position)"] * recipe.has_levels
    terms = recipe.terms("X[[{}]]", TextAlgebra())
    if max(map(len, terms.values())) > 1:
        yield call("X <- cbind(", [term for own in terms.values() for term in own], ")")
    else:
        yield from (f"{column} <- {term}" for column, (term,) in terms.items() if term != column)


def _number(value: float) -> str:
    return "NA" if math.isnan(value) else f"{value:g}"
