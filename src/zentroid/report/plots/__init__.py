"""The report's figures. Each is a function that gives marks, and a method of `Plots` that draws them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from zentroid.analysis.result import Result
from zentroid.errors import InputError
from zentroid.report.language import Language
from zentroid.report.plots import answers, columns, curves, methods, rows, sweep
from zentroid.report.plots.canvas import WIDE, Canvas
from zentroid.report.plots.chart import Chart
from zentroid.report.plots.sheet import Sheet
from zentroid.report.subject import Subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Drawing = Callable[[Canvas], Sheet | Chart]


def figures_of(subject: Subject) -> dict[str, Drawing]:
    """Those that this result has, by name."""
    return subject.kept("figures", lambda: _applying(subject))


def _applying(subject: Subject) -> dict[str, Drawing]:
    result, picture = subject.result, subject.result.picture
    numbers = len(subject.leading_numbers(3))
    applies: dict[Drawing, object] = {
        rows.data: True,
        rows.scatter: True,
        rows.members: picture.keys and len(result.columns) > 1,
        curves.curves: result.curves,
        answers.answers: answers.answered(subject),
        columns.profile: True,
        columns.distributions: numbers,
        columns.pairs: numbers > 2,
        columns.scaling: numbers and result.preparation.row_scale is None,
        sweep.elbow: result.sweep,
        sweep.silhouette: any(row.silhouette is not None for row in result.sweep),
        sweep.silhouettes: result.k > 1 and np.isfinite(picture.silhouettes[picture.groups > 0]).any(),
        sweep.starts: any(row.starts_at_best is not None and row.k > 1 for row in result.sweep),
        rows.neighbours: len(picture.neighbouring) > 1,
        methods.dendrogram: result.dendrogram is not None and len(result.dendrogram.merges) > 0,
        methods.k_distance: result.density is not None,
        rows.roles: picture.roles is not None,
        rows.kmeans: picture.kmeans is not None,
        rows.known: picture.known is not None and result.compare is not None,
    }
    return {draw.__name__: draw for draw, holds in applies.items() if holds}


class Plots:
    """Each method draws into the Matplotlib axes `ax`, or else into a figure of its own, and returns the figure."""

    def __init__(self, result: Result, language: Language) -> None:
        self._subject = Subject(result, language)

    def available(self) -> list[str]:
        """The names of the figures that this result has."""
        return list(figures_of(self._subject))

    def data(self, ax: Axes | None = None) -> Figure:
        """The rows without colours, on two columns or on the first two components."""
        return self._drawn(rows.data, ax)

    def scatter(self, ax: Axes | None = None) -> Figure:
        """The rows in their groups' colours, with the centres."""
        return self._drawn(rows.scatter, ax)

    def members(self, ax: Axes | None = None) -> Figure:
        """The rows with their names, where the table has a few hundred named rows at most."""
        return self._drawn(rows.members, ax)

    def curves(self, ax: Axes | None = None) -> Figure:
        """A curve per group, where the columns follow an order, as hours do."""
        return self._drawn(curves.curves, ax)

    def answers(self, ax: Axes | None = None) -> Figure:
        """The levels of ratings and categories, group by group."""
        return self._drawn(answers.answers, ax)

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

    def _drawn(self, draw: Drawing, ax: Axes | None) -> Figure:
        from zentroid.report.plots.axes import drawn

        if draw.__name__ not in self.available():
            raise InputError(
                "This result has no figure {name}. Choose one of: {names}.",
                name=draw.__name__,
                names=", ".join(self.available()),
            )
        width = WIDE if ax is None else max(ax.bbox.width * 72 / ax.figure.dpi, 250)
        return drawn(draw(Canvas(self._subject, width)), ax)
