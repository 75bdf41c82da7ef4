"""The types of column that can be clustered. A new type is one file here, and one entry in `AnyVariable`."""

from zentroid.model.variables.base import Summary, Variable
from zentroid.model.variables.category import OTHER, Category
from zentroid.model.variables.cycle import Cycle
from zentroid.model.variables.flag import Flag
from zentroid.model.variables.number import Number
from zentroid.model.variables.rating import Rating

AnyVariable = Number | Rating | Flag | Category | Cycle

__all__ = ["OTHER", "AnyVariable", "Category", "Cycle", "Flag", "Number", "Rating", "Summary", "Variable"]
