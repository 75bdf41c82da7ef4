"""Each pair of options and circumstances works through analyse, save, assign, SQL and a refit, or is refused."""

from itertools import combinations

import pytest
from api.crossed import CHOICES, Case

import zentroid
from zentroid.api import source

METHODS = ("mixture", "medoids", "spectral", "density")
WORKING = """
na mixture row_scale merge outcomes dask
categories medoids outcomes pca weights missing
types row_scale min_size max_size by pca
types na density weights missing streamed
categories spectral merge pca streamed dask
spectral row_scale by weights missing dask
na categories medoids min_size max_size by
types mixture min_size max_size outcomes dask
types categories density row_scale merge by
types medoids row_scale merge streamed dask
categories mixture merge weights missing streamed
na density outcomes pca streamed dask
mixture min_size merge outcomes by pca
types na spectral outcomes
min_size max_size missing
na by streamed
"""
REFUSED = {
    "spectral min_size": "no borders",
    "spectral max_size": "no borders",
    "density min_size": "no borders",
    "density max_size": "no borders",
    "min_size weights": "cannot follow --weights",
    "max_size weights": "cannot follow --weights",
    "min_size streamed": "need all rows in memory",
    "max_size streamed": "need all rows in memory",
    "max_size merge": "more rows than --max-size",
}
CASES = WORKING.strip().splitlines()


@pytest.fixture(autouse=True)
def any_budget(monkeypatch):
    monkeypatch.setattr(source, "LEAST_MEMORY", 0)


def pairs(names):
    return set(map(frozenset, combinations(names, 2)))


def test_every_pair_is_tried():
    tried = {pair for case in (*CASES, *REFUSED) for pair in pairs(case.split())}
    assert pairs(CHOICES) - tried == pairs(METHODS)


@pytest.mark.filterwarnings("error::zentroid.DriftWarning")
@pytest.mark.parametrize("names", CASES)
def test_they_work_together(names, tmp_path):
    Case(tuple(names.split())).check(tmp_path)


@pytest.mark.parametrize(("names", "cause"), REFUSED.items())
def test_they_are_refused_with_the_cause(names, cause, tmp_path):
    with pytest.raises(zentroid.InputError, match=cause):
        Case(tuple(names.split())).check(tmp_path)
