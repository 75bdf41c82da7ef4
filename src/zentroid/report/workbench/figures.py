"""The report's tables and figures, where no sheet of paper limits them."""

from collections.abc import Iterator

from zentroid.report.page import pictures, profiles
from zentroid.report.page.blocks import Block, Figures, Fold, Heading
from zentroid.report.subject import Subject

_LINES = 20  # of the table of profiles


def exhibit(subject: Subject) -> Iterator[Block]:
    """What the groups are like. The dots to point at follow it, so it has no scatter plot."""
    _ = subject.language.gettext
    yield Figures(pictures.figures(subject, "curves"))
    yield Heading(_("What sets the groups apart") if subject.result.k > 1 else _("The table as a whole"))
    yield profiles.leading_table(subject, _LINES)


def gallery(subject: Subject) -> Iterator[Block]:
    for block in pictures.gallery(subject, has_opened=False):
        yield from block.blocks if isinstance(block, Fold) else [block]
