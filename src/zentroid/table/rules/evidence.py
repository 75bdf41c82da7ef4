"""What the spellings in one column tell about it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from zentroid.table.rules.cells import FLAGS, NATIVE, UNIT, Shape, shape_of
from zentroid.table.rules.patterns import CODE, MISSING, TEXT, ColumnPatterns, Occurrence

INTEGER_DIGITS = 18  # that always fit 64 bits


def shows_flags(spellings: ColumnPatterns) -> bool:
    """Letters beside only some numbers of a column are flags, unless others have words, as in house number 12 a."""
    units = {shape.unit for seen in spellings.values() if (shape := shape_of(seen.cell))}
    return "" in units and len(units) > 1 and all(map(FLAGS.fullmatch, units - {""}))


@dataclass(frozen=True)
class Evidence:
    numbers: list[tuple[Shape, Occurrence]]
    texts: list[Occurrence]
    missing: list[Occurrence]
    codes: int  # texts such as C536379
    flags: frozenset[str] = frozenset()  # as in 41.0 b

    @classmethod
    def of(cls, spellings: ColumnPatterns, has_flags: bool = False) -> "Evidence":
        """`has_flags` says that the table marks values with letters, as Eurostat does."""
        numbers, texts, missing = [], [], []
        for key, seen in sorted(spellings.items(), key=lambda item: item[1]):
            if key.startswith(MISSING):
                missing.append(seen)
            elif key not in (TEXT, CODE) and (shape := shape_of(seen.cell)):
                numbers.append((shape, seen))
            else:
                texts.append(seen)
        flags = frozenset(shape.unit for shape, _ in numbers if has_flags and FLAGS.fullmatch(shape.unit))
        numbers = [(replace(shape, unit="") if shape.unit in flags else shape, seen) for shape, seen in numbers]
        # An unknown word is a unit only beside every number, and 2- among single digits is a school grade.
        one_unit = len({shape.unit for shape, _ in numbers}) == 1
        grades = all(shape.width == 1 for shape, _ in numbers)
        kept = []
        for shape, seen in numbers:
            if (shape.unit and not one_unit and not UNIT.fullmatch(shape.unit)) or (shape.late_minus and grades):
                texts.append(seen)
            else:
                kept.append((shape, seen))
        return cls(kept, texts, missing, spellings[CODE].cells if CODE in spellings else 0, flags)

    @property
    def is_numeric(self) -> bool:
        numbers, texts = sum(seen.cells for _, seen in self.numbers), sum(seen.cells for seen in self.texts)
        if not numbers:
            return not texts and not self.missing
        if any(all(shape.fractional.values()) or shape.unit for shape, _ in self.numbers):
            return numbers * 3 >= texts
        widths = {shape.width for shape, _ in self.numbers}
        padded = sum(seen.cells for shape, seen in self.numbers if shape.padded)
        is_code = (
            (padded > 0 and (len(widths) == 1 or padded >= numbers / 20))
            or (max(widths) > INTEGER_DIGITS and min(widths) > 12)
            or self.codes >= max(5, numbers / 100, texts / 2)
        )
        return numbers >= texts and not is_code

    @property
    def own_mark(self) -> str | None:
        """The mark under which most cells are numbers, if that makes a difference."""
        readable = {mark: sum(seen.cells for shape, seen in self.numbers if mark in shape.fractional) for mark in ".,"}
        if readable["."] != readable[","]:
            return max(readable, key=readable.__getitem__)
        return next((next(iter(shape.fractional)) for shape, _ in self.numbers if len(shape.fractional) == 1), None)

    @cached_property
    def says(self) -> str | None:
        """The decimal mark that it vouches for in other columns."""
        said = {shape.says for shape, _ in self.numbers} - {None}
        return self.own_mark if len(said) > 1 else next(iter(said), None)

    @cached_property
    def ambiguous(self) -> list[Occurrence]:
        """Cells such as 3.750."""
        return [seen for shape, seen in self.numbers if len(set(shape.fractional.values())) == 2]

    @property
    def ambiguous_mark(self) -> str | None:
        marks = (
            mark for shape, seen in self.numbers if seen in self.ambiguous for mark in ".," if shape.fractional[mark]
        )
        return next(marks, None)

    def groups_under(self, mark: str) -> bool:
        """Whether the other mark sets off thousands in it."""
        other = re.compile(f"[0-9](?![{mark}])[.,][0-9]")
        return any(mark in shape.fractional and other.search(seen.cell) for shape, seen in self.numbers if shape.says)

    def shows(self, mark: str) -> bool:
        return any(mark in seen.cell and not seen.cell.startswith(NATIVE) for _, seen in self.numbers)
