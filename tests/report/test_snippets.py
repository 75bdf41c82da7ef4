import json
import shlex
import shutil

import numpy as np
import pytest
from examples import customers, rings
from report.r_answers import ANSWERS, CASES, analysed, answer

import zentroid
from zentroid.report import snippets
from zentroid.report.command import commands
from zentroid.report.language import Language

ENGLISH = Language("en")


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    return analysed(request.param, folder), folder, json.loads(ANSWERS.read_text())[request.param]


def run_python(result, folder, monkeypatch):
    monkeypatch.chdir(folder)
    exec(snippets.python(result, ENGLISH), names := {})
    return names


def test_scikit_learn_gets_the_same_groups_and_sums(case, monkeypatch):
    result, folder, _ = case
    names = run_python(result, folder, monkeypatch)
    assert names["fit"].inertia_ == pytest.approx(result.withinss)
    assert np.array_equal(names["fit"].labels_ + 1, names["rows"]["group"])


def test_r_got_the_same_groups_and_sums(case):
    result, _, kept = case
    as_r_scales = result.scale == "z" and snippets.scales_by_formula(result)
    assert kept["withinss"] == pytest.approx(result.withinss * (1 - as_r_scales / result.rows_used))
    assert kept["sizes"] == [group.weight for group in result.groups]
    assert float(snippets.r(result, ENGLISH).split("tot.withinss)  # ")[1].split()[0]) == pytest.approx(
        kept["withinss"], 1e-4
    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="no Rscript on PATH")
def test_r_still_gives_the_kept_answers(case):
    result, folder, kept = case
    assert answer(result, folder) == kept | {"withinss": pytest.approx(kept["withinss"])}


def test_another_method_is_set_against_k_means(tmp_path, monkeypatch):
    rings().write_csv(tmp_path / "rings.csv")
    analysis = zentroid.analyse(tmp_path / "rings.csv", method="single", k=2)
    assert len(set(run_python(analysis.result, analysis.save(tmp_path / "out"), monkeypatch)["fit"].labels_)) == 2


def test_the_command_repeats_the_options_in_any_shell_and_gives_no_folder_away(tmp_path):
    customers().write_csv(path := tmp_path / "my customers.csv")
    options = {"k": 2, "names": ["a b", "it's"], "na": ["-1"], "column_weights": {"umsatz": 2}, "keep_rows": True}
    (shell, command), *others = commands(zentroid.analyse(path, **options).result, ENGLISH).items()
    assert not shell and not others
    assert command.startswith('zentroid analyse "my customers.csv" "--na=-1" --keep-rows -k 2')
    assert shlex.split(command)[-7:] == ["--column-weights", "umsatz=2", "--names", "a b", "it's", "--lang", "en"]


def test_a_dollar_needs_a_command_for_each_shell(tmp_path):
    customers().write_csv(path := tmp_path / "t.csv")
    found = commands(zentroid.analyse(path, k=2, names=["$big", "it's"]).result, ENGLISH)
    assert shlex.split(found["bash, zsh"])[-4:-2] == ["$big", "it's"]
    assert "--names '$big' 'it''s' --lang" in found["PowerShell"]


def test_swiss_thousands_in_a_comma_file(tmp_path, monkeypatch):
    swiss = customers().with_columns(
        umsatz=np.array([f"{value:,}".replace(",", "'") for value in customers()["umsatz"]])
    )
    swiss.write_csv(tmp_path / "swiss.csv")
    analysis = zentroid.analyse(tmp_path / "swiss.csv", k=3)
    fit = run_python(analysis.result, analysis.save(tmp_path / "out"), monkeypatch)["fit"]
    assert fit.inertia_ == pytest.approx(88.594, abs=0.05)
