"""The search where comparing all rows with all centres is dear: many groups in many columns, or sparse rows.

Centres are not swapped one at a time. In each round, the groups that gain most by being cut in two take the centres of
those that are missed least, much as in breathing k-means (Fritzke 2020).
"""

import numpy as np

from zentroid.algorithms.kmeans.grouping import Grouping, drawn_order
from zentroid.algorithms.kmeans.sample import Sample
from zentroid.algorithms.kmeans.sparse import is_sparse
from zentroid.algorithms.kmeans.trials import Ends
from zentroid.blocks.threads import map_threads

_DEAR = 5e5  # the work of one pass with all centres
_ROUNDS = 12
_MANY_GROUPS = 100  # with fewer, a round is a single gamble or two, and the next may do better
_RELIEF = 0.75  # what is left of the loss of a group once its neighbours have adapted
# As shares of what is at stake: the inertia or, where groups explain less than that, what they explain.
_SETTLED, _WORTH_A_ROUND = 5e-4, 3e-3


def is_dear(sample: Sample, k: int) -> bool:
    return is_sparse(sample.rows) or k * sample.pass_work > _DEAR


def exchange_centers(
    sample: Sample, k: int, starts: int, warm: np.ndarray | None, effort: float, max_iter: int, rng: np.random.Generator
) -> Ends:
    """Descend from `starts` seedings and from the warm starts, then improve the best for as long as rounds pay."""
    whole = Grouping(sample, 1)
    whole.place(np.zeros(len(sample)))
    whole.descend(1, 0)

    def at_stake(grouping: Grouping) -> float:
        return min(grouping.inertia, max(whole.inertia - grouping.inertia, 0))

    def descend(start: np.ndarray | np.random.Generator) -> Grouping:
        grouping = (
            Grouping.around(sample, start) if isinstance(start, np.ndarray) else Grouping.seeded(sample, k, start)
        )
        grouping.descend(min(max_iter, 2), 0)
        grouping.relist(np.arange(k))
        grouping.descend(max_iter, _SETTLED * at_stake(grouping))
        return grouping

    given = [] if warm is None else list(sample.inward(np.array(warm, ndmin=3)))
    ends = map_threads(descend, [*rng.spawn(starts), *given])
    centers, inertias = np.array([end.means for end in ends]), np.array([end.inertia for end in ends])
    best, most_pairs = ends[inertias.argmin()], k
    patience = np.ceil(effort) * (1 if k >= _MANY_GROUPS else 3)  # rounds that may fail to pay
    del ends
    for _ in range(round(_ROUNDS * effort) if k > 1 else 0):
        trial = best.copy()
        changed = _exchange(trial, most_pairs, rng)
        trial.relist(changed if 2 * len(changed) < k else np.arange(k))
        trial.descend(max_iter, _SETTLED * at_stake(best))
        if trial.inertia > best.inertia and len(changed) > 2:  # a few bad pairs have spoilt the good ones
            most_pairs = max(len(changed) // 6, 1)
        else:
            patience -= best.inertia - trial.inertia <= _WORTH_A_ROUND * at_stake(best)
        best = min(best, trial, key=lambda grouping: grouping.inertia)
        if not patience:
            break
    best.relist(np.arange(k))
    best.descend(max_iter, 0)
    return Ends(best, centers, inertias)


def _exchange(grouping: Grouping, most_pairs: int, rng: np.random.Generator) -> np.ndarray:
    """Cut some groups in two and dissolve as many. Returns both kinds."""
    (labels, own, _, listed, squares), weights, k = grouping.lists, grouping.sample.weights, len(grouping.sizes)
    sizes = np.maximum(grouping.sizes, 1e-30)[listed]
    costs = np.where(listed == labels[:, None], np.inf, squares * sizes / (sizes + weights[:, None]))
    places = np.arange(len(labels)), costs.argmin(axis=1)
    losses = weights * (costs[places] - own)
    order, heirs = np.argsort(-losses, kind="stable"), np.arange(k)
    heirs[labels[order]] = listed[places][order]  # where each group's most willing row would go
    parted, gains = _halves(grouping, rng)
    dissolved, cut = _pairs(gains, np.bincount(labels, losses, k), heirs)[:most_pairs].T

    successors = np.arange(k)
    successors[cut] = dissolved
    wanted, homeless = np.where(parted, successors[labels], labels), np.flatnonzero(np.isin(labels, dissolved))
    refuges = np.where(np.isin(listed[homeless], dissolved), np.inf, costs[homeless]).argmin(axis=1)
    wanted[homeless] = listed[homeless, refuges]
    grouping.place(wanted)
    return np.concatenate([cut, dissolved])


def _halves(grouping: Grouping, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Try to cut every group in two, starting from one of its far rows: which rows part, and what each cut gains."""
    sample, labels, k = grouping.sample, grouping.lists.labels, len(grouping.sizes)
    chances, founders = sample.weights * grouping.lists.own, np.zeros(k, np.intp)
    order = drawn_order(chances, rng)[::-1]
    founders[labels[order]] = order
    founders = founders[grouping.groups.counts > 1]
    halves, wanted = Grouping(sample, 2 * k, listed=1), labels.copy()
    halves.lists.groups[:, 0] = labels + k
    halves.lists.groups[founders, 0] -= k
    wanted[founders] += k
    halves.place(wanted)
    halves.descend(3, 0)
    gains, sizes = halves.groups.gains.reshape(2, k).sum(axis=0), grouping.sizes[labels[founders]]
    gains[labels[founders]] += chances[founders] * sizes / np.maximum(sizes - sample.weights[founders], 1e-6 * sizes)
    return halves.lists.labels >= k, gains


def _pairs(gains: np.ndarray, losses: np.ndarray, heirs: np.ndarray) -> np.ndarray:
    """Pairs of a group to dissolve and one to cut, the best first: at least one, and all that promise to pay.

    Two groups that share one cluster each look easy to spare, so the heir of a dissolved group stays.
    """
    taken, donors = np.zeros(len(gains), bool), iter(np.argsort(losses, kind="stable"))
    pairs: dict[int, int] = {}
    for group in np.argsort(-gains, kind="stable"):
        if not taken[group]:
            taken[group] = True
            donor = next((donor for donor in donors if not taken[donor] and heirs[donor] not in pairs), None)
            if donor is None or (pairs and not gains[group] > _RELIEF * losses[donor]):
                break
            taken[[donor, heirs[donor]]] = True
            pairs[donor] = group
    return np.array(list(pairs.items()))
