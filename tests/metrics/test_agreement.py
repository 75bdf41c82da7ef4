import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pytest import approx
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

from zentroid.metrics.agreement import adjusted_rand, best_pairing, cross_table


@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.integers(0, 9)))
def test_the_pairing_is_one_to_one_and_the_best(table):
    rows, columns = best_pairing(table)
    assert len(set(rows)) == len(set(columns)) == min(table.shape)
    assert table[rows, columns].sum() == table[linear_sum_assignment(table, maximize=True)].sum()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=2))
def test_the_adjusted_rand_index_is_scikit_learns(pairs):
    first, second = np.array(pairs).T
    assert adjusted_rand(cross_table(first, second)) == approx(adjusted_rand_score(first, second))
