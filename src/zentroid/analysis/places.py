"""The option `--metric haversine`: places, which are clustered as they lie on the globe."""

import re
from collections.abc import Sequence
from dataclasses import replace

from zentroid.analysis.options import Options

_LATITUDE = re.compile(r"(?<![a-z])(lat|latitude|breite|breitengrad)(?![a-z])", re.IGNORECASE)
_LONGITUDE = re.compile(r"(?<![a-z])(lon|lng|long|longitude|l(ä|ae)nge|l(ä|ae)ngengrad)(?![a-z])", re.IGNORECASE)


def for_places(options: Options, columns: Sequence[str]) -> Options:
    """With latitude and longitude in that order where their names tell, and with nothing done to their degrees."""
    if options.metric != "haversine":
        return options
    offered = options.columns or [name for name in columns if name not in (options.exclude or ())]
    found = [[name for name in offered if pattern.search(name)] for pattern in (_LATITUDE, _LONGITUDE)]
    is_plain = [len(names) for names in found] == [1, 1] and len(options.columns or found) == 2
    pair = [*found[0], *found[1]] if is_plain else options.columns
    return replace(options, columns=pair, scale="none", transform="none", outliers="keep")
