import numpy as np
import pytest
from judgement.judged import blobs, findings, joined, judged, rings, three
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import silhouette_score

from zentroid.errors import InputError
from zentroid.methods import METHODS
from zentroid.metrics.partition import agreement

TREES = ["ward", "single", "complete", "average"]


@pytest.mark.parametrize("method", list(METHODS))
def test_every_method_finds_three_clear_groups_unaided(method):
    X, truth = blobs([[0, 0], [12, 0], [5, 12]], [150, 100, 50])
    judgement = judged(X, method=method)
    assert (judgement.method, judgement.k, judgement.verdict) == (method, 3, "separated")
    assert agreement(truth, judgement.labels) == 1


@pytest.mark.parametrize("method", ["single", "dbscan", "hdbscan"])
def test_the_rings(method):
    X, truth = rings()
    assert agreement(truth, judged(X, method=method).labels + 1) > 0.97


@pytest.mark.parametrize("method", TREES)
def test_cuts_are_scipys(method):
    X, _ = three()
    theirs = fcluster(linkage(X, method), 6, "maxclust")
    judgement = judged(X, method=method, k=6)
    assert agreement(theirs, judgement.labels) == 1
    assert judgement.sweep[5].withinss == pytest.approx(((X - judgement.centers[judgement.labels]) ** 2).sum())
    at_height = judged(X, method=method, height=judgement.dendrogram.cut)
    assert np.array_equal(at_height.labels, judgement.labels)


def test_scores_leave_noise_out_and_come_with_its_share():
    X, _ = three()
    judgement = judged(X, method="dbscan", eps=0.15)
    member = judgement.labels >= 0
    assert findings(judgement)["noise"] == {"count": (~member).sum(), "share": (~member).mean()}
    assert judgement.silhouette == pytest.approx(silhouette_score(X[member], judgement.labels[member]), abs=1e-5)
    assert np.array_equal(judgement.density.roles == 0, ~member)


def test_dbscan_does_not_flood_a_gap_between_touching_groups():
    assert judged(blobs([[0, 0], [5.5, 0], [0, 5.5]], 200)[0], method="dbscan").k == 3


def test_dbscan_says_when_it_is_a_poor_fit():
    X, _ = blobs([[0, 0], [1.2, 0], [14, 14]], 200, [0.1, 0.1, 3])
    assert findings(judged(X, method="dbscan"))["dbscan_poor_fit"] == {"cause": "densities", "alternative": "hdbscan"}
    wide = joined(np.random.default_rng(0).normal(size=(200, 30)))[0]
    assert findings(judged(wide, method="dbscan"))["dbscan_poor_fit"]["cause"] == "columns"


def test_hdbscan_gives_the_k_that_is_asked_for_or_refuses():
    X, _ = blobs([[0, 0], [7, 0], [30, 30]], 100)
    assert [judged(X, method="hdbscan", k=k).k for k in (1, 2, 3)] == [1, 2, 3]
    with pytest.raises(InputError, match="at most"):
        judged(X, method="hdbscan", k=40)


def test_nothing_but_noise_is_refused():
    with pytest.raises(InputError, match="every row is noise"):
        judged(three()[0], method="dbscan", eps=1e-6)


def test_a_tree_that_only_peels_off_strays_says_so():
    X = joined(np.random.default_rng(0).normal(size=(400, 3)))[0]
    assert findings(judged(X, method="single"))["lopsided_cut"]["share"] > 0.95


@pytest.mark.parametrize("method", ["average", "hdbscan"])
def test_a_table_too_large_for_the_method_is_fitted_on_a_sample(method, monkeypatch):
    monkeypatch.setattr("zentroid.methods.path.affordable_rows", lambda *_: 400)
    X, truth = blobs([[0, 0], [12, 0], [5, 12]], 700)
    judgement = judged(X, method=method)
    sample = findings(judgement)["fitted_sample"]
    assert sample["total"] == 2100 and 300 < sample["rows"] < 500
    assert agreement(truth, judgement.labels + 1) > 0.99
