"""Latent classes on generated tables: the verdict's threshold from tables without classes, and its power with them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri
from sklearn.metrics import adjusted_rand_score

from benchmarks.frame import print_table
from zentroid.algorithms.mixture import Data, most_probable
from zentroid.algorithms.mixture.latent import CLIP, Classes, Fitter, find_classes
from zentroid.algorithms.mixture.latent.choice import THRESHOLD

SIZES = (100, 300, 1000, 3000, 10_000)
FALSE_ALARMS = 0.01  # the rate that the threshold is set for
Random = np.random.Generator


def answers(rng: Random, scores: np.ndarray, levels: int, rated: bool = False) -> Data:
    """Standard normal scores, each column cut into levels of unequal shares."""
    cuts = ndtri(rng.dirichlet([5.0] * levels, scores.shape[1]).cumsum(axis=1)[:, :-1])
    codes = (scores[:, :, None] > cuts).sum(axis=2)
    return Data.of(None, codes, [levels] * len(cuts), ratings=range(len(cuts) if rated else 0))


def items(rng: Random, traits: np.ndarray, count: int | None = None) -> np.ndarray:
    """Scores that each load on one of the traits."""
    count = count or rng.integers(5, 31)
    loadings = rng.uniform(0.5, 0.78) + rng.uniform(0, 0.14, count)
    own = rng.normal(size=(len(traits), count))
    return traits[:, np.arange(count) % traits.shape[1]] * loadings + own * np.sqrt(1 - loadings**2)


def z_scores(values: np.ndarray) -> np.ndarray:
    return np.clip((values - values.mean(axis=0)) / values.std(axis=0), -CLIP, CLIP)


def copies(rng: Random, n: int) -> Data:
    scores = rng.normal(size=(n, rng.integers(5, 20)))
    return answers(rng, np.hstack([scores, 0.97 * scores[:, :3] + 0.24 * rng.normal(size=(n, 3))]), rng.integers(2, 6))


def dummies(rng: Random, n: int) -> Data:
    sizes = rng.integers(3, 12, rng.integers(1, 5))
    codes = np.hstack([np.eye(size, dtype=int)[rng.integers(size, size=n)] for size in sizes])
    return Data.of(None, codes, [2] * codes.shape[1])


def rare_ticks(rng: Random, n: int) -> Data:
    ticks = items(rng, rng.normal(size=(n, 1)), 25) > -ndtri(rng.uniform(0.005, 0.1, 25))
    return Data.of(None, ticks.astype(int), [2] * 25)


def styles(rng: Random, n: int) -> Data:
    """Some people keep to the middle of the scale, and others to its ends."""
    return answers(rng, items(rng, rng.normal(size=(n, 3))) * rng.lognormal(0, 0.3, (n, 1)), 5, rated=True)


def mixed(rng: Random, n: int) -> Data:
    scores = items(rng, rng.normal(size=(n, 2)), 14)
    table, numbers = answers(rng, scores[:, :8], 3), z_scores(scores[:, 8:])
    numbers[rng.random(numbers.shape) < 0.1] = np.nan
    return replace(table, numbers=numbers, codes=np.where(rng.random((n, 8)) < 0.1, -1, table.codes))


def traits(count: int, columns: int | None = None) -> Callable[[Random, int], Data]:
    def make(rng: Random, n: int) -> Data:
        levels = rng.choice([2, 3, 5, 7])
        return answers(rng, items(rng, rng.normal(size=(n, count)), columns), levels, rated=rng.random() < 0.5)

    return make


WITHOUT_CLASSES: dict[str, Callable[[Random, int], Data]] = {
    "independent answers": lambda rng, n: answers(rng, rng.normal(size=(n, rng.integers(4, 30))), rng.integers(2, 7)),
    "near copies": copies,
    "dummy columns": dummies,
    "one trait": traits(1),
    "one trait in ten precise ratings": lambda rng, n: answers(
        rng, 0.8 * rng.normal(size=(n, 1)) + rng.normal(0, 0.6, (n, 10)), 5, rated=True
    ),
    "two traits": traits(2),
    "five traits in 60 items": traits(5, 60),
    "a skewed trait": lambda rng, n: answers(rng, items(rng, (rng.gamma(3, size=(n, 1)) - 3) / 3**0.5), 4),
    "rare ticks": rare_ticks,
    "response styles": styles,
    "numbers, categories, missing values": mixed,
    "survey weights": lambda rng, n: replace(traits(1)(rng, n), weights=rng.lognormal(0, 0.7, n)),
}


WITH_CLASSES = (
    "categories",
    "dependent items",
    "a trait within each class",
    "ratings",
    "six telling columns",
    "numbers and categories",
)


def with_classes(rng: Random, n: int, kind: str) -> tuple[Data, np.ndarray]:
    """Two to six classes in 10 to 20 columns, beside four that say nothing."""
    k, count = rng.integers(2, 7), rng.integers(10, 21)
    truth = rng.choice(k, n, p=rng.dirichlet([8.0] * k))
    noise = rng.normal(size=(n, count + 4))
    if kind == "dependent items":
        noise[:, :4] = 0.7 * rng.normal(size=(n, 1)) + 0.71 * noise[:, :4]
    if kind == "six telling columns":
        k = min(k, 4)
        truth = rng.integers(k, size=n)
        typical = np.array([rng.permutation(4)[:k] for _ in range(4)]).T
        codes = np.where(rng.random((n, 4)) < rng.uniform(0.6, 0.85), typical[truth], rng.integers(4, size=(n, 4)))
        return Data.of(z_scores(rng.normal(0, 1.5, (k, 2))[truth] + noise[:, :2]), codes, [4] * 4), truth
    centers = rng.normal(size=(k, count + 4)) * (np.arange(count + 4) < count)
    if kind == "a trait within each class":
        return answers(rng, (centers[truth] + items(rng, rng.normal(size=(n, 1)), count + 4)) / 1.4, 4), truth
    if kind == "ratings":
        return answers(rng, (centers[truth] + noise * rng.lognormal(0, 0.3, (n, 1))) / 1.4, 5, rated=True), truth
    chances = rng.dirichlet([0.8] * 3, (k, count + 4))
    chances[:, count:] = 1 / 3
    codes = (ndtr(noise)[:, :, None] > chances.cumsum(axis=2)[truth, :, :-1]).sum(axis=2)
    if kind == "numbers and categories":
        numbers = z_scores(rng.normal(size=(k, 5))[truth] + noise[:, :5])
        return Data.of(numbers, codes[:, 5:], [3] * (count - 1)), truth
    return Data.of(None, codes, [3] * (count + 4)), truth


def judged_without_classes(seed: int, repeats: int) -> Iterator[tuple[str, Data, Classes]]:
    rng = np.random.default_rng(seed)
    for name, make in WITHOUT_CLASSES.items():
        for n in SIZES * repeats:
            data = make(rng, n)
            yield name, data, find_classes(Fitter.as_evidence(data))


def run(seed: int = 0, repeats: int = 8) -> None:
    false_alarms(seed, repeats)
    power(np.random.default_rng(seed), repeats)
    compare_ratings(np.random.default_rng(seed), repeats)


def false_alarms(seed: int, repeats: int) -> None:
    scores, counts, smallest = defaultdict(list), defaultdict(list), defaultdict(list)
    for name, data, found in judged_without_classes(seed, repeats):
        scores[name].append(found.score)
        counts[name].append(found.k)
        smallest[name].append(np.bincount(found.groups[most_probable(found.mixture, data)]).min() / len(data))
    rows = [
        {
            "no classes": name,
            "called separated": f"{sum(score > THRESHOLD for score in values)} of {len(values)}",
            "highest score": f"{max(values):.1f}",
            "groups": f"{min(counts[name])} to {max(counts[name])}",
            "smallest group": f"{min(smallest[name]):.0%}",
        }
        for name, values in scores.items()
    ]
    derived = np.quantile(np.concatenate(list(scores.values())), 1 - FALSE_ALARMS)
    print_table(
        f"False alarms: {FALSE_ALARMS:.0%} of the scores exceed {derived:.1f}; the threshold is {THRESHOLD}", rows
    )


def power(rng: Random, repeats: int) -> None:
    rows = []
    for kind in WITH_CLASSES:
        cells = {}
        for n in SIZES[:-1]:
            outcomes = [outcome(*with_classes(rng, n, kind)) for _ in range(3 * repeats)]
            cells[f"{n:,} rows"] = "{:.0%}, {:.0%}, {:.2f}".format(*np.mean(outcomes, axis=0))
        rows.append({"classes in": kind, **cells})
    print_table("With classes: called separated, k right, adjusted Rand index", rows)


def compare_ratings(rng: Random, repeats: int) -> None:
    treatments: dict[str, Callable[[Data], Data]] = {
        "ratings": lambda data: data,
        "categories": lambda data: replace(data, ratings=()),
        "numbers": lambda data: Data.of(z_scores(data.codes)),
    }
    tables = {n: [with_classes(rng, n, "ratings") for _ in range(3 * repeats)] for n in SIZES[:-1]}
    rows = []
    for name, treat in treatments.items():
        means = {
            n: np.mean([outcome(treat(data), truth) for data, truth in some], axis=0) for n, some in tables.items()
        }
        rows.append({"treated as": name} | {f"{n:,} rows": "{:.0%}, {:.2f}".format(*means[n][1:]) for n in means})
    print_table("Classes in ratings with response styles: k right, adjusted Rand index", rows)


def outcome(data: Data, truth: np.ndarray) -> tuple[bool, bool, float]:
    found = find_classes(Fitter.as_evidence(data))
    agreement = adjusted_rand_score(truth, found.groups[most_probable(found.mixture, data)])
    return found.separated, found.k == truth.max() + 1, agreement
