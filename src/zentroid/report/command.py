"""The command that repeats an analysis."""

from zentroid.analysis.options import flag
from zentroid.analysis.result import Result
from zentroid.report.language import Language
from zentroid.report.shell import by_shell, option_words, path_word

_ELSEWHERE = ("scheduler", "lang")  # they change no figure, and an address is nobody else's business


def commands(result: Result, language: Language, path: str | None = None) -> dict[str, str]:
    """By the shell that each is for, or under "" where one serves all. For a frame or an array, the call in Python.

    The table goes by its name, unless its `path` is given.
    """
    given = {name: value for name, value in result.options.changed().items() if name not in _ELSEWHERE}
    given["lang"] = language.code
    if not result.source:
        return {"": f"zentroid.analyse(table, {', '.join(f'{name}={value!r}' for name, value in given.items())})"}
    words = ["zentroid", "analyse", path_word(path or result.source)]
    for name, value in given.items():
        values = [f"{column}={item}" for column, item in value.items()] if isinstance(value, dict) else value
        values = [] if value is True else list(map(str, values)) or [""] if isinstance(values, list) else [str(values)]
        words += option_words(flag(name), *values)
    return by_shell(words)
