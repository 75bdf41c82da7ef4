"""The command line: arguments, progress and exit status."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import CycloptsError

from zentroid.cli.commands import app
from zentroid.cli.mistakes import as_input_error, asked_language
from zentroid.errors import InputError
from zentroid.report.language import Language

DONE, BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 0, 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    gc.set_threshold(100_000)  # the imports make many objects and no garbage
    language = Language(asked_language(words))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files go then too
    try:
        _run(words)
        sys.stdout.flush()
    except InputError as error:
        _complain(language.error(error))
        return BAD_INPUT
    except MemoryError:
        _complain(language.gettext("The memory ran out. Give a smaller --memory, so that the table is streamed."))
        return BAD_INPUT
    except KeyboardInterrupt:
        _complain(language.gettext("Interrupted."))
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
        return CLOSED_PIPE
    return DONE


def _run(words: list[str]) -> None:
    try:
        app(words, print_error=False, exit_on_error=False, result_action="return_value")
    except CycloptsError as error:
        raise as_input_error(error) from error


def _complain(sentence: str) -> None:
    # A cell or a column name in the sentence may hold the terminal's control characters.
    print("zentroid:", "".join(c if c.isprintable() else " " for c in sentence), file=sys.stderr)
