"""The option `merge`: groups that the user joins."""

from dataclasses import replace

import numpy as np

from zentroid.analysis.grouping.numbering import Numbering
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.metrics.partition import linked_sets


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
