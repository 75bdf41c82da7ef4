"""The option `merge`: groups that the user joins, now or in the run that a refit follows."""

from dataclasses import replace

import numpy as np

from zentroid.analysis.grouping.numbering import Numbering
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import closed_up, linked_sets
from zentroid.model.model import Model


def merged_labels(merges: list[tuple[int, ...]], numbering: Numbering) -> np.ndarray:
    """Per label, its label once the groups with these numbers are joined."""
    labels = {number: label for label, number in enumerate(numbering.numbers.tolist())}
    for number in sorted({number for numbers in merges for number in numbers} - labels.keys()):
        raise InputError(
            "--merge names group {number}, but without it the groups are {numbers}. Choose among those.",
            number=number,
            numbers=", ".join(map(str, sorted(labels))),
        )
    pairs = np.array([(labels[first], labels[other]) for first, *others in merges for other in others])
    return linked_sets(len(labels), *pairs.T)


def merged_as_before(previous: Model, old: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Per label, its label once those are joined whose rows lie mostly in one merged group of the previous model."""
    table, sets = cross_table(old, labels, shape=(len(previous.groups) + 1, k)), np.arange(k)
    for number, shared in zip(previous.names, table, strict=False):
        if len(set(previous.fitted_groups[previous.assigner.group_array == number])) > 1:
            inside = np.flatnonzero(2 * shared > table.sum(axis=0))
            sets[inside] = inside[:1]
    return closed_up(sets)


def merged_numbering(numbering: Numbering, merged: np.ndarray) -> Numbering:
    """A joined group takes the lowest of its numbers, so that every other group keeps its own."""
    sets = [np.sort(numbering.numbers[merged == label]).tolist() for label in range(merged.max() + 1)]
    numbers, moves = np.array([joined[0] for joined in sets]), numbering.moves
    findings = [finding.regrouped(merged) for finding in numbering.findings]
    findings += [Finding("merged", numbers=joined) for joined in sets if len(joined) > 1]
    carried = {number: group for number, group in numbering.carried.items() if [number] in sets}
    if moves is not None:
        moves = moves.joined(np.argsort(np.argsort(numbers))[merged[numbering.order]])
    return replace(numbering, numbers=numbers, carried=carried, moves=moves, findings=tuple(findings))
