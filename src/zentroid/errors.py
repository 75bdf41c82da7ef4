"""The one exception for input that the user can mend, and the warnings."""

from typing import Any


class InputError(ValueError):
    """Bad input or options: a sentence with the cause and the remedy.

    The template is a literal English sentence, and also the key of its translation, so values go in by name:
    ``InputError("There is no file {path}. Check the spelling.", path=path)``.
    """

    def __init__(self, template: str, /, **values: Any) -> None:
        super().__init__(template)
        self.template, self.values = template, values

    def __str__(self) -> str:
        return self.template.format(**self.values)


class DriftWarning(UserWarning):
    """Rows that are assigned no longer look like those that the groups were fitted on."""


class LeftOutWarning(UserWarning):
    """Lines of a file were taken for totals or notes, and are not among the rows that were assigned."""
