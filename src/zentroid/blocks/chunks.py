"""Row ranges small enough for NumPy's temporaries to stay in the cache."""

from collections.abc import Callable

from zentroid.blocks.threads import Outcome, map_threads

_CELLS = 2**18


def map_chunks(function: Callable[[slice], Outcome], rows: int, width: int) -> list[Outcome]:
    """The outcomes in row order, and at least one. The ranges do not depend on the thread count."""
    step = min(max(_CELLS // max(width, 1), 2048), 2**15)
    return map_threads(function, [slice(start, start + step) for start in range(0, max(rows, 1), step)])
