"""The column by which people know a row."""

from collections.abc import Mapping

import polars as pl

from zentroid.model.values import is_textual

_LOOKED_AT = 20_000
_LONGEST = 50  # characters on average; longer text is a comment


def key_column(frame: pl.DataFrame, set_aside: Mapping[str, str]) -> str | None:
    """A name if the table has one, else a number."""
    head = frame.head(_LOOKED_AT)
    texts = [head[name].cast(pl.String) for name in set_aside if is_textual(head[name]) and set_aside[name] != "date"]
    texts = [text for text in texts if text.n_unique() >= 0.9 * len(text)]
    texts = [text for text in texts if text.str.len_chars().sum() <= _LONGEST * len(text)]
    names = [text.name for text in texts if text.str.contains(r"\p{L}").sum() > len(text) / 2]
    numbered = [name for name, reason in set_aside.items() if reason in ("key", "running_number")]
    numbered.sort(key=lambda name: -head[name].n_unique())
    return next(iter([*names, *(text.name for text in texts), *numbered]), None)
