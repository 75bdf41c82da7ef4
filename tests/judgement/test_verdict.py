import numpy as np
import pytest
from judgement.judged import arc, blobs, findings, joined, judged, rings, three

STRUCTURELESS = {
    "uniform": lambda rng, z: rng.random(z.shape),
    "correlated": lambda rng, z: z,
    "log-normal": lambda rng, z: np.exp(z),
    "heavy-tailed": lambda rng, z: rng.standard_t(3, z.shape),
    "Likert": lambda rng, z: np.digitize(z, [-1.5, -0.7, 0.1, 1.0]) * 1.0,
    "logged counts": lambda rng, z: np.log(rng.poisson(2, z.shape) + 0.5),
    "logged spending with zeros": lambda rng, z: np.log(np.exp(z) * (rng.random(z.shape) > 0.3) + 0.1),
    "heaped at fives": lambda rng, z: np.where(rng.random(z.shape) < 0.4, 5 * np.round(2 * z), np.round(10 * z)),
    "every row four times": lambda rng, z: np.repeat(z[: len(z) // 4], 4, axis=0),
}


@pytest.mark.parametrize("family", STRUCTURELESS)
@pytest.mark.parametrize("shape", [(120, 5), (1000, 1), (1500, 2)])
def test_a_table_without_groups_gets_a_usable_split_and_no_discovery(family, shape):
    rng = np.random.default_rng(2)
    related = 0.7 * rng.normal(size=shape) + 0.7 * rng.normal(size=(shape[0], 1))
    judgement = judged(joined(STRUCTURELESS[family](rng, related))[0], starts=5)
    assert judgement.verdict != "separated"
    assert judgement.evidence.score <= judgement.evidence.threshold
    assert not any(judgement.evidence.apart)
    assert 2 <= judgement.k <= 8
    assert np.bincount(judgement.labels).min() >= 0.02 * shape[0]


def test_large_weights_on_survey_answers_make_no_groups():
    rng = np.random.default_rng(0)
    X, _ = joined(rng.integers(5, size=(150, 8)) * 1.0)
    assert judged(X, rng.integers(500, 1500, len(X)) * 1.0).verdict != "separated"


def test_a_square_splits_reproducibly_and_a_ball_arbitrarily():
    rng = np.random.default_rng(0)
    assert judged(joined(rng.random((1000, 2)))[0], k=4).verdict == "reproducible"
    assert judged(joined(rng.normal(size=(500, 6)))[0], k=4).verdict == "arbitrary"


def test_clear_groups_are_separated_and_firm():
    judgement = judged(three()[0])
    assert (judgement.verdict, judgement.evidence.apart, judgement.findings) == ("separated", (True,) * 3, ())
    assert judgement.evidence.score > judgement.evidence.threshold
    assert judgement.stability.min() > 0.95


def test_only_the_groups_that_stand_apart_are_said_to():
    X, _ = blobs([[0, 0], [12, 12]], [400, 100])
    judgement = judged(X, k=3)
    assert judgement.evidence.apart == (False, False, True)
    assert findings(judgement)["partly_separated"] == {"groups": [3]}


def test_groups_that_cut_across_the_gaps_are_not_separated():
    judgement = judged(rings()[0], method="kmeans", k=2)
    assert judgement.verdict != "separated"
    assert findings(judgement)["other_groups"] == {"k": 2}


def test_kmeans_on_two_moons_is_not_separated():
    rng = np.random.default_rng(0)
    upper, lower = (rng.normal(arc(rng.uniform(0, np.pi, 200)), 0.06) for _ in range(2))
    assert judged(joined(upper, [1, 0.5] - lower)[0], method="kmeans").verdict != "separated"


@pytest.mark.parametrize("rows", [6, 10, 15])
def test_a_wide_gap_shows_in_few_rows(rows):
    judgement = judged(blobs([[0, 0], [30, 20]], rows)[0])
    assert (judgement.k, judgement.verdict) == (2, "separated")


def test_many_columns_and_few_rows_are_named():
    judgement = judged(joined(np.random.default_rng(0).normal(size=(30, 200)))[0])
    assert judgement.verdict == "arbitrary"
    assert {"many_columns", "few_rows"} <= set(findings(judgement))


def test_a_result_that_hangs_on_one_column_says_which():
    assert findings(judged(blobs([[0, 0, 0], [0, 9, 0]], 150)[0]))["hangs_on_column"]["column"] == "x1"
    assert "hangs_on_column" not in findings(judged(blobs([[0, 0, 0], [9, 9, 0]], 150)[0]))


def test_a_group_of_two_rows_is_named():
    judgement = judged(blobs([[0, 0], [40, 40]], [100, 2])[0], k=2)
    assert findings(judgement)["tiny_groups"] == {"groups": [2], "sizes": [2]}
