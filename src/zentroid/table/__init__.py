"""Tables in and out: files as people save them, frames and arrays, whole or in parts.

The names in `exports` are loaded on first use, so that the command line can import `options` without Polars.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zentroid.table.exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        return getattr(import_module("zentroid.table.exports"), name)
