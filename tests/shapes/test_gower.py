import datetime as dt
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy as scipy
from scipy.spatial.distance import squareform
from shapes.cases import same_groups
from sklearn import metrics

from zentroid import PENGUINS, AgglomerativeClustering, KMedoids, gower_distances, linkage, silhouette_samples
from zentroid.algorithms.gower import Gower, mixed_rows
from zentroid.algorithms.neighbours import nearest_among


def naive_gower(numbers, codes, weights):
    ranges = np.nanmax(numbers, axis=0) - np.nanmin(numbers, axis=0)
    of_numbers = np.abs(numbers[:, None] - numbers) / np.where(ranges > 0, ranges, 1)
    of_codes = np.where((codes[:, None] < 0) | (codes < 0), np.nan, codes[:, None] != codes)
    differences = np.ma.masked_invalid(np.concatenate([of_numbers, of_codes], axis=2))
    return np.ma.average(differences, axis=2, weights=weights).filled(1)


@given(st.integers(2, 70), st.integers(0, 4), st.integers(1, 4), st.sampled_from([0, 0.5]))
def test_equals_the_definition(n, d, c, missing):
    rng = np.random.default_rng([n, d, c])
    numbers, codes, weights = rng.normal(1e9, 3, (n, d)), rng.integers(-1, 4, (n, c)), rng.uniform(size=d + c)
    numbers[1:][rng.random((n - 1, d)) < missing] = np.nan
    rows, metric, expected = (
        mixed_rows(numbers, codes),
        Gower.of(numbers, codes, weights),
        naive_gower(numbers, codes, weights),
    )
    np.testing.assert_allclose(metric.between(rows, rows), expected, atol=1e-14)
    np.testing.assert_allclose(nearest_among(rows, rows[:2], 1, metric).distances[:, 0], expected[:, :2].min(axis=1))


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series([1, 2, 5, None], dtype="Int64"), [0.25, 1]),
        (pd.Series(["a", "a", "b", None]), [0, 1]),
        (pd.Series([True, False, True, None]), [1, 0]),
        (pd.Categorical([1, 2, 5, None]), [1, 1]),
        (pd.Categorical(["low", "mid", "high", None], ["low", "mid", "high"], ordered=True), [0.5, 1]),
        (pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05", None]), [0.25, 1]),
        (pd.to_timedelta([1, 2, 5, None], "h"), [0.25, 1]),
        (pl.Series([dt.date(2020, 1, day) for day in (1, 2, 5)] + [None]), [0.25, 1]),
        (pl.Series([dt.time(hour) for hour in (1, 2, 5)] + [None]), [0.25, 1]),
        (pl.Series(["a", "b", "a", None], dtype=pl.Enum(["a", "b"])), [1, 0]),
        (pl.Series([None] * 4), [0, 0]),
    ],
)
def test_each_type_of_column(column, expected):
    frame = (pl if isinstance(column, pl.Series) else pd).DataFrame({"x": column, "constant": [7] * 4})
    np.testing.assert_allclose(gower_distances(frame)[0], [0, *np.divide(expected, 2), 0])


def test_weights_and_categories_by_name_or_position():
    frame = pd.DataFrame({"town": ["a", "b", "b"], "zip": [1, 2, 9], "age": [0, 5, 10]}, index=list("xyz"))
    expected = (2 * 1 + 1 + 0.5) / 4
    assert gower_distances(frame, weights={"town": 2}, categorical=["zip"])[0, 1] == expected
    assert gower_distances(frame.to_numpy().tolist(), weights=[2, 1, 1], categorical=[1])[0, 1] == expected


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1], [np.inf]], {}, "finite"),
        ([1, 2], {}, "shape"),
        (pl.LazyFrame({"a": [1, 2]}), {}, "in memory"),
        (pl.DataFrame({"a": [[1], [2]]}), {}, "column a holds several"),
        ([[1], [2]], {"weights": [1, 2]}, "1 column weights"),
        ([[1], [2]], {"weights": [-1]}, "none negative"),
        ([[1], [2]], {"categorical": ["town"]}, "no column 'town'"),
    ],
)
def test_bad_input_is_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        gower_distances(X, **options)


@pytest.fixture(params=[pd.read_csv, lambda path: pl.read_csv(path, null_values="NA")], ids=["pandas", "Polars"])
def penguins(request):
    return request.param(PENGUINS)


def test_hierarchies_and_silhouettes(penguins):
    distances = gower_distances(penguins)
    for ordered in (False, True):
        expected = scipy.linkage(squareform(distances), "average", optimal_ordering=ordered)
        np.testing.assert_allclose(linkage(penguins, "average", "gower", ordered), expected)
    labels = AgglomerativeClustering(3, metric="gower", linkage="average").fit_predict(penguins)
    assert same_groups(labels, scipy.fcluster(expected, 3, "maxclust"))
    expected = metrics.silhouette_samples(distances, labels, metric="precomputed")
    np.testing.assert_allclose(silhouette_samples(penguins, labels, metric="gower"), expected)


def test_medoids_are_rows_of_the_frame(penguins):
    fitted = pickle.loads(pickle.dumps(KMedoids(3, metric="gower", random_state=0).fit(penguins)))
    distances = gower_distances(penguins)
    assert fitted.inertia_ == pytest.approx(KMedoids(3, metric="precomputed", random_state=0).fit(distances).inertia_)
    assert type(fitted.cluster_centers_) is type(penguins)
    assert fitted.predict(fitted.cluster_centers_).tolist() == [0, 1, 2]
    np.testing.assert_allclose(fitted.transform(penguins[:5]), distances[:5, fitted.medoid_indices_])


def test_new_rows_keep_the_fitted_levels_and_ranges():
    known = pd.DataFrame({"zip": [1, 2], "age": [0, 10]})
    fitted = KMedoids(2, metric="gower", metric_params={"categorical": ["zip"]}).fit(known)
    distances = fitted.transform(pd.DataFrame({"zip": [2, 3, None], "age": [5, 0, 99]}))
    assert distances[:, fitted.labels_].tolist() == [[0.75, 0.25], [0.5, 1], [1, 1]]
    with pytest.raises(ValueError, match="finite numbers"):
        fitted.predict(pd.DataFrame({"zip": [1], "age": ["old"]}))
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(known[["age", "zip"]])
