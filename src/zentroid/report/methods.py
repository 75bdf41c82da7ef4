"""What each method is called, and how it works in a sentence."""

from typing import NamedTuple

from zentroid.analysis.result import Result
from zentroid.report.language import Language, later


class _Words(NamedTuple):
    name: str
    explanation: str


_TREE = later(
    "Hierarchical clustering by {method} joins the closest rows and groups step by step. "
    "Cutting the resulting tree gives the groups."
)
METHODS = {
    "kmeans": _Words(
        later("k-means"),
        later(
            "k-means places k centres so that the squared distances from each row to its centre add up to as little "
            "as possible."
        ),
    ),
    "mixture": _Words(
        later("a Gaussian mixture model"),
        later(
            "A Gaussian mixture model describes each group by one or more normal distributions, "
            "and gives each row to the group that most probably produced it."
        ),
    ),
    "latent": _Words(
        later("latent class analysis"),
        later(
            "Latent class analysis fits to each group its own share of every answer and its own mean of every number, "
            "and gives each row to the group that most probably produced it."
        ),
    ),
    "medoids": _Words(
        later("k-medoids"),
        later(
            "k-medoids picks k rows as centres, so that the distances from each row to its centre add up to as little "
            "as possible."
        ),
    ),
    "density": _Words(
        later("a search for dense regions"),
        later(
            "The groups are regions in which rows lie close together, whatever their shape, "
            "parted where the data thins out."
        ),
    ),
    "spectral": _Words(
        later("spectral clustering"),
        later(
            "Spectral clustering links each row to its nearest neighbours, "
            "and divides this network where it cuts the fewest links."
        ),
    ),
    "ward": _Words(later("Ward linkage"), _TREE),
    "single": _Words(later("single linkage"), _TREE),
    "complete": _Words(later("complete linkage"), _TREE),
    "average": _Words(later("average linkage"), _TREE),
    "dbscan": _Words(
        later("DBSCAN"),
        later(
            "DBSCAN connects rows that have at least {count} rows, themselves included, within a distance of {eps}. "
            "Rows out of reach of these are noise."
        ),
    ),
    "hdbscan": _Words(
        later("HDBSCAN"), later("HDBSCAN finds regions that are denser than their surroundings, whatever their shape.")
    ),
}


def method_name(code: str, language: Language) -> str:
    return language.gettext(METHODS[code].name)


def method_explained(result: Result, language: Language) -> str:
    code, density = result.method.variant or result.method.name, result.density
    settings = {"count": density.min_samples, "eps": language.significant(density.eps)} if density else {}
    return language.gettext(METHODS[code].explanation, method=method_name(code, language), **settings)
