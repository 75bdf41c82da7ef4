"""What a figure is given: the result with its words, and the room that it may take."""

from zentroid.analysis.result import Column
from zentroid.report.plots.sheet import Sheet
from zentroid.report.subject import Subject

WIDE, NARROW = 675.0, 290.0  # of a wide figure on a page and on a phone, in points
MOST_GROUPS = 60  # that a figure numbers


class Canvas:
    def __init__(self, subject: Subject, width: float = WIDE) -> None:
        self.subject, self.result, self.language = subject, subject.result, subject.language
        self.width, self.narrow = width, width < 450

    def sheet(self, width: float, height: float) -> Sheet:
        return Sheet(self.language, width, height)

    def title(self, column: Column) -> str:
        """Of an axis, which is logarithmic where the column was clustered so."""
        label = self.subject.labels[column.name].short_titled()
        return self.language.gettext("{title}, log scale", title=label) if column.logged else label
