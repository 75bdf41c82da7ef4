"""Words of a command line, quoted so that a shell passes them on as they are."""

import os
import re
import shlex
from collections.abc import Sequence

from zentroid.report.labels import one_line

_BARE = re.compile(r"--?[a-z-]+|(?!-)[\w.:/=+-]+", re.ASCII)
_READ_IN_DOUBLE_QUOTES = re.compile(r'[$`"“”„\\!%\x00-\x1f]')  # by one shell or another


def by_shell(words: Sequence[str]) -> dict[str, str]:
    """The line under the shell that it is for, or under "" where one serves all."""
    if not any(map(_READ_IN_DOUBLE_QUOTES.search, words)):
        return {"": " ".join(word if _BARE.fullmatch(word) else f'"{word}"' for word in words)}
    return {"bash, zsh": shlex.join(words), "PowerShell": " ".join(map(_for_powershell, words))}


def hint(*words: str) -> str:
    """One line: for every shell if that can be, and otherwise for this machine's."""
    lines = by_shell([one_line(word) for word in words])
    return lines.get("") or lines["PowerShell" if os.name == "nt" else "bash, zsh"]


def option_words(flag: str, *values: str) -> list[str]:
    # An empty word is dropped by Windows PowerShell, and one with a dash would be taken for an option.
    joined = any(value.startswith("-") or not value for value in values)
    return [f"{flag}={value}" for value in values] if joined else [flag, *values]


def option_hint(flag: str, *values: str) -> str:
    return hint(*option_words(flag, *values))


def path_word(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _for_powershell(word: str) -> str:
    """It takes typographic single quotes for quotes too."""
    return word if _BARE.fullmatch(word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
