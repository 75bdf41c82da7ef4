"""The report's figures, each one a method."""

from collections.abc import Callable
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zentroid.analysis.result import Result
from zentroid.errors import InputError
from zentroid.report.language import Language
from zentroid.report.plots import columns, methods, rows, sweep
from zentroid.report.plots.canvas import Canvas
from zentroid.report.subject import Subject


class Plots:
    """Each method draws into `ax`, or else into a figure of its own, and returns the figure.

    `narrow` lays the wide figures out for a phone.
    """

    def __init__(self, result: Result, language: Language, narrow: bool = False) -> None:
        self._subject, self._narrow = Subject(result, language), narrow

    def available(self) -> list[str]:
        """The names of the figures that this result has."""
        result, picture = self._subject.result, self._subject.result.picture
        numeric = len(result.preparation.numeric) == len(result.columns)
        applies = {
            "data": True,
            "scatter": True,
            "profile": True,
            "distributions": numeric,
            "pairs": numeric and len(result.columns) > 2,
            "scaling": numeric,
            "elbow": len(result.sweep) > 0,
            "silhouette": any(row.silhouette is not None for row in result.sweep),
            "silhouettes": result.k > 1 and np.isfinite(picture.silhouettes[picture.groups > 0]).any(),
            "starts": any(row.starts_at_best is not None and row.k > 1 for row in result.sweep),
            "neighbours": len(picture.neighbouring) > 1,
            "dendrogram": result.dendrogram is not None and len(result.dendrogram.merges) > 0,
            "k_distance": result.density is not None,
            "roles": picture.roles is not None,
            "kmeans": picture.kmeans is not None,
            "known": picture.known is not None and result.compare is not None,
        }
        return [name for name, holds in applies.items() if holds]

    def data(self, ax: Axes | None = None) -> Figure:
        """The rows without colours, on two columns or on the first two components."""
        return self._drawn(rows.data, ax)

    def scatter(self, ax: Axes | None = None) -> Figure:
        """The rows in their groups' colours, with the centres."""
        return self._drawn(rows.scatter, ax)

    def profile(self, ax: Axes | None = None) -> Figure:
        """A heat map of the centres, in standard deviations."""
        return self._drawn(columns.profile, ax)

    def distributions(self, ax: Axes | None = None) -> Figure:
        """Box plots per column and group."""
        return self._drawn(columns.distributions, ax)

    def pairs(self, ax: Axes | None = None) -> Figure:
        """Every pair of the five columns that part the groups most."""
        return self._drawn(columns.pairs, ax)

    def scaling(self, ax: Axes | None = None) -> Figure:
        """The columns on one axis, before and after scaling."""
        return self._drawn(columns.scaling, ax)

    def elbow(self, ax: Axes | None = None) -> Figure:
        """The sum of squares within groups for each k."""
        return self._drawn(sweep.elbow, ax)

    def silhouette(self, ax: Axes | None = None) -> Figure:
        """The mean silhouette for each k."""
        return self._drawn(sweep.silhouette, ax)

    def silhouettes(self, ax: Axes | None = None) -> Figure:
        """Each row's silhouette."""
        return self._drawn(sweep.silhouettes, ax)

    def starts(self, ax: Axes | None = None) -> Figure:
        """How many starts reach the best solution, for each k."""
        return self._drawn(sweep.starts, ax)

    def neighbours(self, ax: Axes | None = None) -> Figure:
        """The groups at the neighbouring values of k."""
        return self._drawn(rows.neighbours, ax)

    def dendrogram(self, ax: Axes | None = None) -> Figure:
        """The tree of a hierarchical method, with its cut."""
        return self._drawn(methods.dendrogram, ax)

    def k_distance(self, ax: Axes | None = None) -> Figure:
        """DBSCAN's k-distance curve, with eps."""
        return self._drawn(methods.k_distance, ax)

    def roles(self, ax: Axes | None = None) -> Figure:
        """DBSCAN's core, border and noise rows."""
        return self._drawn(rows.roles, ax)

    def kmeans(self, ax: Axes | None = None) -> Figure:
        """What k-means would have done, where the groups' shape ruled it out."""
        return self._drawn(rows.kmeans, ax)

    def known(self, ax: Axes | None = None) -> Figure:
        """The rows by the known labels of the option `compare`."""
        return self._drawn(rows.known, ax)

    def _drawn(self, draw: Callable[[Canvas], None], ax: Axes | None) -> Figure:
        if draw.__name__ not in self.available():
            raise InputError(
                "This result has no figure {name}. Choose one of: {names}.",
                name=draw.__name__,
                names=", ".join(self.available()),
            )
        canvas = Canvas(self._subject, ax, self._narrow)
        draw(canvas)
        return cast(Figure, cast(Axes, canvas.ax).get_figure(root=True))
