"""The solutions with fewer and more groups, in words."""

from collections.abc import Iterator

from zentroid.analysis.profile.records import OtherGroup
from zentroid.report.findings import Note
from zentroid.report.labels import clipped
from zentroid.report.subject import Subject

_MOST_NAMED = 4


def named(subject: Subject, k: int) -> list[tuple[str, OtherGroup]]:
    groups = subject.result.other_solutions[k]
    names = subject.worded({number: group.name for number, group in enumerate(groups, 1)})
    return [(clipped(name, 160), group) for name, group in zip(names.values(), groups, strict=True)]


def next_solutions(subject: Subject) -> Iterator[Note]:
    """What would change with one group fewer and with one more."""
    result, language = subject.result, subject.language
    for k in sorted({result.k - 1, result.k + 1} & result.other_solutions.keys()):
        groups = named(subject, k)
        new = [name for name, group in groups if group.same_as is None]
        gone = sorted(subject.names.keys() - {group.same_as for _, group in groups})
        if len(new) > _MOST_NAMED or not new:
            continue
        if gone:
            old = language.ngettext("group {groups}", "groups {groups}", len(gone), groups=gone)
            text = language.gettext("With {k} groups there would be {new:q} in place of {old}.", k=k, new=new, old=old)
        else:
            text = language.gettext("With {k} groups there would also be {new:q}.", k=k, new=new)
        yield Note(text)
