"""The column by which people know a row."""

from collections.abc import Sequence

from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.analysis.audit.roles import Column, Role


def key_column(candidates: Sequence[Column], previous: str | None) -> str | None:
    """The one that the user typed as a key, else a previous model's, else a name, else a number.

    Addresses, phone numbers and free text have other roles, so they name no row unless the user types them so.
    """
    keys = [column for column in candidates if column.role == Role.KEY and column.varies]
    typed = [column for column in keys if Sign.TYPED in column.signs]
    if not typed and any(c.name == previous and c.role not in (Role.CONTACT, Role.FREE_TEXT) for c in candidates):
        return previous
    keys = typed or [column for column in keys if 2 * column.contents.source.cells.n_unique() > column.contents.filled]
    return min(keys, key=_rank).name if keys else None


def _rank(column: Column) -> tuple[bool, int, float, bool, str]:
    texts, cells = column.contents.texts, column.contents.source.cells
    kind = 2 if texts is None else 0 if all(not text[-1].isdigit() for text in list(texts.counts)[:20]) else 1
    is_poor = column.contents.filled < 0.9 * len(cells) or Sign.NAMED_POSTCODE in column.signs
    return is_poor, kind, -cells.n_unique(), Sign.NAMED_PERSONAL_ID not in column.signs, column.name
