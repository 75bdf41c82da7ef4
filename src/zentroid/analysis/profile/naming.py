"""A name for each group that is true of it and of no other, in the table's own terms."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.redundancy import unit_columns
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.overlap import SAME
from zentroid.analysis.profile.records import Degree, Layer, Name, Series, Span, Trait, Typical
from zentroid.analysis.profile.rules import roundest
from zentroid.analysis.profile.series import shapes_of
from zentroid.analysis.profile.traits import MIDDLING, Candidates, degrees
from zentroid.methods.prototypes import SEVERAL
from zentroid.model.preparation import Preparation

_ALIKE = 0.8  # correlation from which a second column adds little to a name
_MOST_TRAITS = 4
_MANY, _VERY_MANY = 20, 100  # numbered columns
_NUMBERED = re.compile(r"(\D*?)[\W_]*\d+(?:[\W_]+\d+)?")
_MEANINGLESS = re.compile(
    r"|[a-fvxz]|col(umn)?|spalte|var|attr(ibute)?|feat(ure)?|dim|emb(edding)?|pc|comp(onent)?|pixel|px"
)


@dataclass(frozen=True)
class Namer:
    """Names any division of the members."""

    preparation: Preparation
    members: Members
    series: Series | None
    titles: Sequence[str]  # what the columns are called, by their labels where the file has some
    identify: Callable[[int], str]  # a row's key, from its position in Rows
    may_nest: bool  # the method can put one group round another

    def names(self, labels: np.ndarray) -> list[Name]:
        """By label."""
        if labels.max() == 0:
            return [Name()]
        means = self._means(self.members.scaled, labels)
        z = (means - self._moments[0]) / self._moments[1]
        traits: list[list[Trait]]
        if self.series is None and self._is_nameless:
            traits = [[self._typical(labels == label, mean)] for label, mean in enumerate(means)]
        elif self.preparation.numeric == [0] and len(self.preparation.variables) == 1:
            traits = self._intervals(labels) or self._by_columns(labels, z)
        else:
            traits = self._by_columns(labels, z)
        for label in self.layers(labels):
            widest = np.argsort(-self.members.scaled[labels == label].std(axis=0), kind="stable")[:2]
            traits[label] = [self._span(labels == label, j) for j in sorted(widest)]
        for twins in _twins(traits):
            self._tell_apart(twins, traits, labels, z, means)
        return [Name(tuple(own)) for own in traits]

    def layers(self, labels: np.ndarray) -> dict[int, Layer]:
        """The groups that lie round one another, so that their means say nothing."""
        if not self.may_nest or len(self.preparation.numeric) < len(self.preparation.variables):
            return {}
        points = self.preparation.projected(self.members.scaled)
        means = self._means(points, labels)
        radii = np.sqrt(self._means(((points - means[labels]) ** 2).sum(axis=1, keepdims=True), labels)[:, 0])
        z = self._means(self.members.scaled, labels) / self._moments[1]
        found: dict[int, Layer] = {}
        for outer in np.argsort(-radii, kind="stable").tolist():
            inside = np.linalg.norm(means - means[outer], axis=1) < radii[outer] / 2
            inside &= np.abs(z - z[outer]).max(axis=1) < MIDDLING
            nest = [
                label for label in np.argsort(radii, kind="stable").tolist() if inside[label] and label not in found
            ]
            if outer not in found and len(nest) > 1 and np.all(radii[nest[1:]] > 1.1 * radii[nest[:-1]]):
                found |= {**dict.fromkeys(nest, "middle"), nest[0]: "inner", nest[-1]: "outer"}
        return found

    def curves(self, labels: np.ndarray) -> np.ndarray:
        """The means over the series after any row scaling, with a row per label."""
        known = ~np.isnan(self._profiles)
        return self._means(np.nan_to_num(self._profiles), labels) / np.maximum(self._means(known, labels), 1e-300)

    def _by_columns(self, labels: np.ndarray, z: np.ndarray) -> list[list[Trait]]:
        candidates, k = Candidates.of(self.preparation, self.members, labels, z), len(z)
        if self.series is None:
            opening: list[list[Trait]] = [[] for _ in range(k)]
            picks = [self._leading(candidates, label) for label in range(k)]
        else:
            opening, picks = self._of_curves(labels, z), [[] for _ in range(k)]
        kinds = np.array([opening.index(own) for own in opening])
        for label, own in enumerate(picks):
            rivals = (kinds == kinds[label]) & (np.arange(k) != label) & candidates.fits(label, own).all(axis=1)
            # "Near the average" needs no more words, unless two groups are.
            if own or opening[label] or picks.count([]) > 1 or self.series:
                own += self._against(rivals, candidates, label, own)
        return [[*opening[label], *(candidates.trait(label, j) for j in own)] for label, own in enumerate(picks)]

    def _leading(self, candidates: Candidates, label: int) -> list[int]:
        """The coordinates of the two most telling traits, or of every column where there are only three."""
        owners, count = self.preparation.owners, len(self.preparation.variables)
        merits = candidates.merits(label) * candidates.is_news[label]
        if count == 2 and merits.any():
            merits = candidates.merits(label) * ~candidates.fits(label, slice(None)).all(axis=0)
        picks, merits = list[int](), merits * self._brevity
        while len(picks) < (3 if count == 3 else 2) and merits.max() > 0:
            # Of columns that say the same, the table's first is usually the whole, and the others its parts.
            overlaps = np.abs(self._unit[:, merits.argmax()] @ self._unit)
            picks.append(
                pick := int(np.argmax(((overlaps >= SAME) & (merits >= 0.7 * merits.max())) | (merits == merits.max())))
            )
            merits = (
                merits * np.where(overlaps >= SAME, 0, np.where(overlaps >= _ALIKE, 0.5, 1)) * (owners != owners[pick])
            )
        return picks

    def _against(self, rivals: np.ndarray, candidates: Candidates, label: int, picks: list[int]) -> list[int]:
        """More coordinates, until the name no longer fits any of the rival groups."""
        owners, added = self.preparation.owners, list[int]()
        merits = candidates.merits(label) * (candidates.is_news[label] if self.series else 1)
        while rivals.any() and len(picks) + len(added) < _MOST_TRAITS:
            merits = merits * ~np.isin(owners, owners[[*picks, *added]])
            unlike = ~candidates.fits(label, slice(None))[rivals]
            gaps = np.abs(candidates.z[rivals] - candidates.z[label]).clip(0, 2)
            gains = (
                ((unlike * (1 + gaps)).sum(axis=0) * candidates.truth[label] + merits / 4)
                * (merits > 0)
                * unlike.any(axis=0)
            )
            if gains.max() <= 0:
                break
            added.append(int(gains.round(9).argmax()))
            rivals = rivals & candidates.fits(label, added[-1:])[:, 0]
        return added

    def _of_curves(self, labels: np.ndarray, z: np.ndarray) -> list[list[Trait]]:
        """Level and shape, each unless all groups share it."""
        assert self.series is not None
        few = (np.nan_to_num(self._profiles[np.flatnonzero(labels == label)]) for label in range(len(z)))
        spreads = [
            np.diff(np.quantile(own[:: len(own) // 300 + 1], [0.25, 0.75], axis=0), axis=0).mean() for own in few
        ]
        shapes = shapes_of(self.curves(labels), np.array(spreads), self.series)
        coordinates = np.searchsorted(self.preparation.owners, self._in_series)
        levels = [Degree(None, degree) for degree in degrees(z[:, coordinates].mean(axis=1)).tolist()]
        levels = [] if self.preparation.row_scale else levels
        parts: list[Sequence[Trait]] = [part for part in (levels, shapes) if len(set(part)) > 1]
        return [[part[label] for part in parts or [shapes]] for label in range(len(z))]

    def _intervals(self, labels: np.ndarray) -> list[list[Trait]]:
        """Of the only column, with round borders and open ends, which give no row away. Empty if the groups overlap."""
        values, column = self.members.values[:, 0], self.preparation.names[0]
        ends = np.array(
            [(np.min(own), np.max(own)) for label in range(labels.max() + 1) for own in [values[labels == label]]]
        )
        order = np.argsort(ends[:, 0])
        if not np.all(ends[order[:-1], 1] < ends[order[1:], 0]):
            return []
        borders = [-np.inf, *map(roundest, ends[order[:-1], 1].tolist(), ends[order[1:], 0].tolist()), np.inf]
        step = float(Distribution.of(values).is_whole)
        return [[Span(column, borders[rank] + step, borders[rank + 1])] for rank in np.argsort(order)]

    def _tell_apart(
        self, twins: list[int], traits: list[list[Trait]], labels: np.ndarray, z: np.ndarray, means: np.ndarray
    ) -> None:
        """By their means in the number that differs most, or else by their members."""
        numeric = self.preparation.numeric
        gaps = np.diff(np.sort(z[twins][:, np.searchsorted(self.preparation.owners, numeric)], axis=0), axis=0).min(
            axis=0
        )
        for label in twins:
            if np.count_nonzero(labels == label) < SEVERAL:  # the name is saved, and would give a row away
                continue
            values = (
                self.members.values[labels == label, numeric[gaps.argmax()]]
                if gaps.max(initial=0) > 0.1
                else np.empty(0)
            )
            if len(found := Distribution.of(values)):
                column, mean = self.preparation.names[numeric[gaps.argmax()]], found.mean_and_sd()[0]
                traits[label] = [
                    *(t for t in traits[label] if getattr(t, "column", None) != column),
                    Span(column, mean, mean),
                ]
            else:
                traits[label].append(self._typical(labels == label, means[label], 1))

    def _span(self, member: np.ndarray, j: int) -> Trait:
        values = Distribution.of(self.members.values[member, j], self.members.frequencies[member])
        return Span(self.preparation.names[j], *(values.inner_range(0.05) if len(values) else (np.nan, np.nan)))

    def _typical(self, member: np.ndarray, mean: np.ndarray, count: int = 2) -> Typical:
        distances = ((self.members.scaled[member] - mean) ** 2).sum(axis=1).astype(np.float32)
        nearest = map(self.identify, self.members.rows[member][np.argsort(distances, kind="stable")[:20]])
        return Typical(tuple(sorted(dict.fromkeys(nearest), key="?".__eq__)[:count]))  # a blank key names nobody

    def _means(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        order, runs = self.members.runs(labels)
        return runs.sums(values.take(order, axis=0)) / np.maximum(runs.weight, 1e-300)[:, None]

    @cached_property
    def _is_nameless(self) -> bool:
        """The columns are many numbers, told apart by a running number alone, such as pixels or an embedding."""
        numbers = [
            title for title, v in zip(self.titles, self.preparation.variables, strict=True) if v.type == "number"
        ]
        stems = Counter(found[1].lower() for title in numbers if (found := _NUMBERED.fullmatch(title)))
        stem, count = next(iter(stems.most_common(1)), ("", 0))
        return count > len(self.titles) / 2 and count >= (_MANY if _MEANINGLESS.fullmatch(stem) else _VERY_MANY)

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        shares = self.members.frequencies / self.members.frequencies.sum()
        mean = shares @ self.members.scaled
        sd = np.sqrt(shares @ (self.members.scaled - mean) ** 2)
        return mean, np.where(sd > 0, sd, 1)

    @cached_property
    def _brevity(self) -> np.ndarray:
        """Per coordinate. Of columns that say about as much, a name is better off with the one of a shorter title."""
        return 1 - np.clip([len(title) - 30 for title in self.titles], 0, 100)[self.preparation.owners] / 350

    @cached_property
    def _unit(self) -> np.ndarray:
        return unit_columns(self.members.scaled[self.members.thinned])

    @cached_property
    def _in_series(self) -> list[int]:
        places = {name: j for j, name in enumerate(self.preparation.names)}
        return [places[name] for name in self.series.columns] if self.series else []

    @cached_property
    def _profiles(self) -> np.ndarray:
        return self.preparation.row_scaled(self.members.values)[:, self._in_series]


def _twins(traits: Sequence[Sequence[Trait]]) -> list[list[int]]:
    labels = defaultdict(list)
    for label, own in enumerate(traits):
        labels[frozenset(own)].append(label)
    return [same for same in labels.values() if len(same) > 1]
