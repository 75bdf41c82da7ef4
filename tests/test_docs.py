"""The manual's examples run as they stand, and its lists are complete."""

import re
import shlex
import signal
from dataclasses import fields
from pathlib import Path

import pytest

import zentroid
from zentroid.analysis.options import Options, flag
from zentroid.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Python blocks, and the zentroid commands of `sh` blocks. Those that need the reader's own data are `text`."""
    blocks = re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [(kind, code) for kind, code in blocks if kind == "python" or re.search("^zentroid ", code, re.M)]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    names = {}
    for kind, code in examples(page):
        if kind == "python":
            exec(code, names)
        for command in re.findall("^zentroid (.*)", code, re.M) if kind == "sh" else []:
            assert main(shlex.split(command, comments=True)) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_option_and_result_key_is_described():
    page = (ROOT / "docs" / "options.md").read_text("utf-8")
    result = zentroid.analyse(zentroid.PENGUINS).to_dict()
    names = [*(flag(option.name) for option in fields(Options)), *result, *result["groups"][0]]
    assert [name for name in names if f"`{name}`" not in page] == []
