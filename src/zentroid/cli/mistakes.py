"""A command that cannot be parsed, as a sentence that can be translated."""

from collections.abc import Sequence
from difflib import get_close_matches

from cyclopts import CoercionError, CycloptsError, MissingArgumentError, UnknownOptionError, UnusedCliTokensError
from cyclopts.exceptions import UnknownCommandError

from zentroid.analysis.options import choices, not_a_choice
from zentroid.errors import InputError


def asked_language(words: Sequence[str]) -> str | None:
    """Read ahead of the parser, whose own complaints need it."""
    spelt = f" {' '.join(words)} ".replace("=", " ")
    return next((code for code in ("de", "en") if f" --lang {code} " in spelt), None)


def as_input_error(error: CycloptsError) -> InputError:
    command = " ".join(["zentroid", *(error.command_chain or ())])
    match error:
        case UnknownOptionError(token=token, argument_collection=arguments):
            typed = (token.keyword or token.value).partition("=")[0]
            if meant := get_close_matches(typed, [name for argument in arguments for name in argument.names], n=1):
                return InputError("There is no option {option}. Did you mean {meant}?", option=typed, meant=meant[0])
            return InputError("There is no option {option}. See {command} --help.", option=typed, command=command)
        case UnknownCommandError() | UnusedCliTokensError() if error.unused_tokens:
            return InputError(
                "{command} cannot use the word {word}. Put names with spaces in quotes, or see {command} --help.",
                command=command,
                word=error.unused_tokens[0],
            )
        case MissingArgumentError(argument=argument) if argument is not None:
            name = argument.name if argument.name.startswith("-") else argument.name.upper()
            return InputError("{name} needs a value. See {command} --help.", name=name, command=command)
        case CoercionError(__cause__=InputError() as cause):
            return cause
        case CoercionError(token=token, target_type=kind) if token is not None and token.keyword:
            if allowed := choices(kind):
                return not_a_choice(token.keyword, token.value, allowed)
            return InputError(
                "{option} cannot be {value}. See {command} --help.",
                option=token.keyword,
                value=token.value,
                command=command,
            )
    return InputError("{complaint} See {command} --help.", complaint=str(error), command=command)
