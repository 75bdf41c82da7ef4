"""The command that repeats an analysis."""

import re
import shlex

from zentroid.analysis.options import flag
from zentroid.analysis.result import Result
from zentroid.report.language import Language

_ELSEWHERE = ("scheduler", "lang")  # they change no figure, and an address is nobody else's business
_BARE = re.compile(r"--?[a-z-]+|(?!-)[\w.:/=+-]+", re.ASCII)
_READ_IN_DOUBLE_QUOTES = re.compile(r'[$`"“”„\\!%\x00-\x1f]')  # by one shell or another


def commands(result: Result, language: Language) -> dict[str, str]:
    """By the shell that each is for, or under "" where one serves all. For a frame or an array, the call in Python."""
    given = {name: value for name, value in result.options.changed().items() if name not in _ELSEWHERE}
    given["lang"] = language.code
    if not result.source:
        return {"": f"zentroid.analyse(table, {', '.join(f'{name}={value!r}' for name, value in given.items())})"}
    words = ["zentroid", "analyse", f"./{result.source}" if result.source.startswith("-") else result.source]
    for name, value in given.items():
        values = [f"{column}={item}" for column, item in value.items()] if isinstance(value, dict) else value
        values = [] if value is True else list(map(str, values)) or [""] if isinstance(values, list) else [str(values)]
        # An empty word is dropped by Windows PowerShell, and one with a dash would be taken for an option.
        joined = any(item.startswith("-") or not item for item in values)
        words += [f"{flag(name)}={item}" for item in values] if joined else [flag(name), *values]
    if not any(map(_READ_IN_DOUBLE_QUOTES.search, words)):
        return {"": " ".join(word if _BARE.fullmatch(word) else f'"{word}"' for word in words)}
    return {"bash, zsh": shlex.join(words), "PowerShell": " ".join(map(_for_powershell, words))}


def _for_powershell(word: str) -> str:
    """It takes typographic single quotes for quotes too."""
    return word if _BARE.fullmatch(word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
