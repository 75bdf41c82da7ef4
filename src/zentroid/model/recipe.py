"""How a table with several rows for each unit becomes one with a row per unit. These fields are part of model.json."""

import msgspec


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """All names are those of the table before it is rolled up."""

    by: str
    date: str | None = None
    day_first: bool = True  # in dates that are written as text
    invoice: str | None = None
    amount: tuple[str, ...] = ()  # a row's amount is the product of these
    quantity: str | None = None
    has_returns: bool = True  # false where most amounts are negative, as on a bank statement
    means: dict[str, tuple[float, ...]] = {}  # the columns that are averaged, each with its missing-value codes
    commonest: tuple[str, ...] = ()  # the columns of which a unit gets its commonest value
    days: int | None = None  # that the log covered

    @property
    def is_log(self) -> bool:
        """Whether orders are counted. Otherwise the table is a panel, and rolls up to means."""
        return bool(self.date or self.amount)

    @property
    def needed(self) -> list[str]:
        """The columns without which a table cannot be rolled up."""
        return [name for name in (self.by, self.date, self.invoice, *self.amount) if name]
