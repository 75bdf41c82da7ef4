import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from examples import customers, three_groups

from zentroid.cli import main

COMMAND = [sys.executable, "-m", "zentroid"]
FILES = {
    "report.html",
    "rows.csv",
    "profile.xlsx",
    "groups.csv",
    "result.json",
    "model.json",
    "figures",
    ".zentroid.json",
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGUAGE", "en")
    customers().write_csv("Kunden März.csv")
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


def listed(folder):
    return {path.name for path in Path(folder).iterdir()}


def test_demo(capsys, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert main(["demo", "--open"]) == 0
    assert listed("penguins-groups") == FILES
    assert str(Path("penguins-groups/report.html")) in capsys.readouterr().out
    assert opened == [Path("penguins-groups/report.html").absolute().as_uri()]


@pytest.mark.parametrize("name", ["result.xlsx", "result.html"])
def test_out_can_be_one_file_which_is_never_overwritten(name, capsys):
    assert main(["analyse", "Kunden März.csv", "--out", name]) == 0
    assert Path(name).is_file() and listed(".") == {"Kunden März.csv", name}
    assert capsys.readouterr().out.endswith(f"{name}\n")
    before = Path(name).read_bytes()
    assert main(["analyse", "Kunden März.csv", "-k", "2", "--out", name]) == 2
    assert Path(name).read_bytes() == before


def test_analyse_then_assign_then_sql(capsys):
    options = [
        "-k",
        "3",
        "--columns",
        "besuche",
        "umsatz",
        "--column-weights",
        "umsatz=1,5",
        "--names",
        "[a]",
        "b",
        "c",
    ]
    assert main(["analyze", "Kunden März.csv", "--json", *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads(Path("Kunden März-groups/result.json").read_text("utf-8"))
    assert printed["options"]["column_weights"] == {"umsatz": 1.5}

    assert main(["assign", "Kunden März-groups", "Kunden März.csv"]) == 0
    assert "[a]" in capsys.readouterr().out
    assert pl.read_csv("Kunden März-assigned/rows.csv")["group"].equals(
        pl.read_csv("Kunden März-groups/rows.csv")["group"]
    )

    customers().with_columns(pl.col("umsatz") * 100).write_csv("cents.csv")
    assert main(["assign", "Kunden März-groups/model.json", "cents.csv", "--out", "new.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["findings"][0]["column"] == "umsatz"
    assert pl.read_csv("new.csv").height == 270

    assert main(["sql", "Kunden März-groups", "kunden", "--schema", "crm"]) == 0
    assert 'FROM "crm"."kunden"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["analyse", "nowhere.csv"], "nowhere.csv"),
        (["analyse"], "TABLE needs a value"),
        (["cluster"], "cannot use the word cluster"),
        (["analyse", "Kunden März.csv", "--colums", "a"], "Did you mean --columns?"),
        (["analyse", "Kunden März.csv", "--columns"], "--columns needs a value"),
        (["analyse", "Kunden März.csv", "--columns", "a\x1b[31m"], "no column a [31m"),
        (["analyse", "Kunden März.csv", "-k", "many"], "-k cannot be many"),
        (["analyse", "Kunden März.csv", "-k", "500"], "too many groups"),
        (["analyse", "Kunden März.csv", "--scale", "x"], "z, z-sample, robust, common, none"),
        (["analyse", "Kunden März.csv", "--column-weights", "umsatz"], "such as revenue=2"),
        (["analyse", "Kunden März.csv", "--out", "Kunden März.csv/in"], "cannot be written"),
        (["analyse", "Kunden März.csv", "--out", "result.csv"], "looks like a file"),
        (["analyse", "Kunden März.csv", "--columns", "a", "--lang", "de"], "Spalte"),
        (["assign", "Kunden März.csv", "Kunden März.csv"], "is no model"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_nothing(words, message, capsys):
    assert main(words) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and printed.out == ""
    assert listed(".") == {"Kunden März.csv"}


def test_standard_input_an_ascii_console_and_no_heavy_imports():
    script = (
        "import sys; from zentroid.cli import main; status = main(['analyse', '-', '--lang', 'de', '--out', 'out']);"
        "sys.exit(status or ' '.join({'sklearn', 'pandas', 'dask', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=Path("Kunden März.csv").read_bytes(),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Gruppen" in done.stdout.decode("ascii") and listed("out") == FILES


def test_help_loads_no_numerical_library():
    script = "import sys; from zentroid.cli import main; main(['analyse', '--help']); sys.exit('numpy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert done.returncode == 0 and b"--k-max" in done.stdout


@posix_only
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_no_error_and_loses_nothing(options):
    with subprocess.Popen(
        [*COMMAND, "analyse", "Kunden März.csv", *options, "--out", "out"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141 and listed("out") == FILES


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stop_while_writing_leaves_earlier_results_intact(name):
    assert main(["analyse", "Kunden März.csv", "--out", "out"]) == 0
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*") if path.is_file()}
    three_groups()[0].write_csv("other.csv")
    with subprocess.Popen([*COMMAND, "analyse", "other.csv", "--out", "out"], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(Path("out").glob(".zentroid-*/stage/model.json")):
            time.sleep(0.005)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.stderr.read()
    assert {path: path.read_bytes() for path in before} == before
    if name == "SIGKILL":
        assert main(["analyse", "other.csv", "--out", "out"]) == 0
    else:
        assert process.returncode == 130
    assert listed("out") == FILES
