"""Arithmetic on SQL expressions, written with Python's operators so that one formula serves arrays too."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from sqlglot import exp

_CHAIN = 40  # operands in a row; SQLite allows an expression 1,000 levels, and a function 127 arguments


@dataclass(frozen=True)
class Term:
    """A number, or NULL for a missing value. SQLGlot's own operators copy their operands, in quadratic time."""

    node: Any

    __array_ufunc__ = None  # NumPy's numbers leave arithmetic with a term to the term

    def __add__(self, other: "Term | float") -> "Term":
        return total([self, other])

    def __sub__(self, other: "Term | float") -> "Term":
        if not isinstance(other, Term):
            return self + -other
        return Term(exp.Sub(this=self.node, expression=_factor(other)))

    def __mul__(self, other: "Term | float") -> "Term":
        return self if other == 1 else Term(exp.Mul(this=_factor(self), expression=_factor(other)))

    def __truediv__(self, other: "Term | float") -> "Term":
        return Term(exp.Div(this=_factor(self), expression=exp.Paren(this=node(other)), typed=True))

    def __pow__(self, power: float) -> "Term":
        return call("POWER", self, power)

    def __abs__(self) -> "Term":
        return call("ABS", self)

    @property
    def is_missing(self) -> Any:
        return exp.Is(this=_factor(self), expression=exp.Null())

    def otherwise(self, other: "Term | float") -> "Term":
        return call("COALESCE", self, other)


class SqlAlgebra:
    """The `Algebra` of the variables' formulas."""

    def signed_log(self, x: Term, offset: float) -> Term:
        return call("SIGN", x) * Term(exp.Ln(this=node(abs(x) * (1 / offset) + 1)))

    def equals(self, x: Term, position: int) -> Term:
        return abs(call("SIGN", x - position)) * -1.0 + 1

    def on_circle(self, x: Term, radians: float) -> list[Term]:
        return [call(function, x * radians) for function in ("COS", "SIN")]


def node(value: Any) -> Any:
    """Floats get an exponent, since databases take other literals for decimals. NaN becomes NULL."""
    if isinstance(value, Term):
        return value.node
    if isinstance(value, int | np.integer):
        return exp.Literal.number(int(value))
    if isinstance(value, float):
        spelt = np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")
        return exp.Null() if math.isnan(value) else exp.Literal(this=spelt, is_string=False)
    return value


def call(function: str, *arguments: Any) -> Term:
    """A function that every database spells alike."""
    return Term(exp.Anonymous(this=function, expressions=list(map(node, arguments))))


def total(terms: Iterable[Term | float]) -> Term:
    terms = list(terms)
    nodes = [term.node for term in terms if isinstance(term, Term)]
    constant = float(sum(term for term in terms if not isinstance(term, Term)))
    if not nodes or not constant:
        return Term(_chained(exp.Add, nodes) if nodes else node(constant))
    return Term((exp.Add if constant > 0 else exp.Sub)(this=_chained(exp.Add, nodes), expression=node(abs(constant))))


def all_of(conditions: Sequence[Any]) -> Any:
    return _chained(exp.And, conditions)


def least(terms: Sequence[Term]) -> Term:
    """Of terms that are all NULL or none; databases differ on the others."""
    if len(terms) > _CHAIN:
        return least([least(terms[start : start + _CHAIN]) for start in range(0, len(terms), _CHAIN)])
    first, *others = map(node, terms)
    return Term(exp.Least(this=first, expressions=others, ignore_nulls=False) if others else first)


def case(branches: Iterable[tuple[Any, Any]], otherwise: Any = math.nan, of: Any = None) -> Term:
    """The outcome of the first branch whose condition holds, or whose value equals `of`."""
    ifs = [exp.If(this=node(when), true=node(then)) for when, then in branches]
    default = node(otherwise)
    if not ifs:
        return Term(default)
    return Term(exp.Case(this=node(of), ifs=ifs, default=None if isinstance(default, exp.Null) else default))


def compared(kind: Any, left: Any, right: Any) -> Any:
    return kind(this=node(left), expression=node(right))


def _factor(value: Term | float) -> Any:
    inner = node(value)
    return exp.Paren(this=inner) if isinstance(inner, exp.Add | exp.Sub) else inner


def _chained(kind: Any, nodes: Sequence[Any]) -> Any:
    if len(nodes) > _CHAIN:
        runs = (nodes[start : start + _CHAIN] for start in range(0, len(nodes), _CHAIN))
        return _chained(kind, [exp.Paren(this=_chained(kind, run)) for run in runs])
    return reduce(lambda left, right: kind(this=left, expression=right), nodes)
