"""The types of column that can be clustered. A new type is one file here, and one entry in `AnyVariable`."""

from zentroid.model.variables.base import Summary, Variable
from zentroid.model.variables.number import Number

AnyVariable = Number

__all__ = ["AnyVariable", "Number", "Summary", "Variable"]
