"""Every literal in the source has its German, and every finding its words."""

import ast
from functools import cache
from pathlib import Path
from string import Formatter

from babel.messages.pofile import read_po
from report.test_findings import EXAMPLES

import zentroid
from zentroid.report.findings.wording import WORDINGS
from zentroid.report.language import CATALOGUES

SOURCE = Path(zentroid.__file__).parent
LITERAL_ARGUMENTS = {"InputError": 1, "gettext": 1, "_": 1, "later": 1, "ngettext": 2}


@cache
def calls():
    return [
        (path.relative_to(SOURCE), getattr(node.func, "id", None) or getattr(node.func, "attr", None), node)
        for path in sorted(SOURCE.rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
    ]


def strings(node):
    """Those that an expression can be, as far as they are written out."""
    if isinstance(node, ast.IfExp):
        return strings(node.body) + strings(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def literals():
    return {
        literal: path
        for path, name, call in calls()
        for argument in call.args[: LITERAL_ARGUMENTS.get(name, 0)]
        for literal in strings(argument)
    }


def german():
    entries = []
    for path in CATALOGUES.glob("de/*.po"):
        with path.open("rb") as file:
            entries += [(entry.id, entry.string) for entry in read_po(file) if entry.id]
    assert len(entries) == len(dict(entries)), "a literal stands in two catalogues"
    return dict(entries)


def placeholders(text):
    return {(name, spec, conversion) for _, name, spec, conversion in Formatter().parse(text) if name is not None}


def test_every_literal_is_translated():
    translated = german()
    assert [f"{path}: {literal}" for literal, path in literals().items() if not translated.get(literal)] == []


def test_no_translation_is_stale():
    assert german().keys() - literals().keys() == set()


def test_translations_keep_their_placeholders():
    assert [english for english, text in german().items() if placeholders(english) != placeholders(text)] == []


def test_no_sentence_is_assembled_before_it_is_translated():
    assembled = [
        f"{path}:{call.lineno}"
        for path, name, call in calls()
        for argument in call.args[: LITERAL_ARGUMENTS.get(name, 0)]
        if isinstance(argument, ast.JoinedStr | ast.BinOp)
    ]
    assert assembled == []


def test_findings_and_wordings_match():
    codes = {code for _, name, call in calls() if name == "Finding" and call.args for code in strings(call.args[0])}
    assert codes == WORDINGS.keys()


def test_findings_have_the_values_that_their_examples_have():
    examples = {finding.code: finding.values.keys() for finding, _ in EXAMPLES}
    for path, name, call in calls():
        given = {keyword.arg for keyword in call.keywords}
        if name == "Finding" and call.args and None not in given:
            for code in strings(call.args[0]):
                assert examples[code] <= given, f"{path}:{call.lineno}"
