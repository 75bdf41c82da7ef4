"""Edits, jobs and the solutions that they give, without a server."""

import threading

import pytest
from examples import three_groups

import zentroid
from zentroid.report.language import Language
from zentroid.report.workbench.changes import facts, in_brief
from zentroid.report.workbench.rows import as_stored
from zentroid.web import solutions as module
from zentroid.web.edits import Draft, Merge, Rename, SetOption, SetRole
from zentroid.web.jobs import JobProgress, Jobs
from zentroid.web.solutions import Solutions
from zentroid.web.storage import TableFile

ENGLISH = Language("en")


def as_job(work):
    return Jobs().start(work, ENGLISH).outcome.result()


@pytest.fixture
def table(tmp_path):
    three_groups()[0].write_csv(tmp_path / "shop.csv")
    return TableFile(tmp_path / "shop.csv", None)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("min_size", "7,5 %", 0.075),
        ("min_size", "0.125", 0.125),
        ("max_size", "1.500", 1500),
        ("max_size", "1,500", 1500),
        ("eps", "1,500", 1.5),
        ("k", "many", "many"),
        ("na", "-99; q7=9", ["-99", "q7=9"]),
        ("header_row", "0", 0),
        ("sep", " ", " "),
    ],
)
def test_typed_values(name, text, value):
    draft = Draft({}, {}, None)
    draft.apply([SetOption(name, text)])
    assert draft.options == {name: value}


def test_options_go_when_they_lose_their_meaning():
    draft = Draft({"k": 4, "merge": ["1+2"], "columns": ["a"], "scale": "z"}, {}, None)
    draft.apply([SetRole("b", "outcome")])
    assert "merge" in draft.options
    draft.apply([SetOption("method", "dbscan"), SetOption("eps", "1")])
    assert draft.options == {"columns": ["a"], "outcomes": ["b"], "scale": "z", "method": "dbscan", "eps": 1}
    draft.apply(
        [SetOption("method", "ward"), SetOption("by", "id"), SetOption("amount", "p"), SetOption("factor", "q")]
    )
    assert draft.options == {"scale": "z", "method": "ward", "by": "id", "amount": ["p", "q"]}


def test_a_name_follows_its_group_to_another_number(table):
    solutions = Solutions()

    def derived(start, *edits):
        return solutions.by_key[as_job(lambda: solutions.derive(start, edits, "en"))["result"]]

    named = derived(derived(table), Rename(1, "Split soon"), Rename(2, " Kept\n"))
    assert named.names == {1: "Split soon", 2: "Kept"}
    assert derived(named, SetOption("k", "4")).names == {1: "Kept"}
    assert derived(named, Merge([1, 3])).names == {2: "Kept"}


def test_a_name_comes_back_with_its_group_unless_the_user_took_it_away(table):
    solutions, history = Solutions(), []

    def step(*edits):
        key = as_job(lambda: solutions.derive(history[-1] if history else table, edits, "en", history[:-1]))["result"]
        history.append(solutions.by_key[key])
        return history[-1].names

    step()
    named = step(Rename(1, "A"), Rename(2, "B"), Rename(3, "C"))
    assert "A" not in step(SetOption("k", "4")).values()
    assert step(SetOption("k", "1")) == {}
    assert step(SetOption("k", "3")) == named
    assert step(Merge([1, 3])) == {2: "B"}
    assert step(Merge([])) == named
    assert step(Rename(1, "")) == step(SetOption("k", "")) == {2: "B", 3: "C"}


def test_another_encoding_keeps_the_choices_that_it_cannot_respell():
    for column, kept in ("age", {"k": 4, "columns": ["age"]}), ("GrÃ¶ÃŸe", {}):
        draft = Draft({"k": 4, "columns": [column]}, {}, None)
        draft.apply([SetOption("encoding", "utf-8")])
        assert draft.options == kept | {"encoding": "utf-8"}


@pytest.mark.parametrize(
    ("typed", "lang", "stored"),
    [
        ("1.159,02", "de", "1159,02"),
        ("−1,159.20", "en", "-1159.2"),
        ("100", "en", "100"),
        ("1.10.2020", "de", "1.10.2020"),
    ],
)
def test_a_number_is_searched_for_as_the_list_shows_it(typed, lang, stored):
    assert as_stored(typed, Language(lang)) == stored


def test_a_comparison_shows_what_was_changed(table):
    pinned = zentroid.analyse(table.path, columns=["visits", "age"], k=6, lang="en")
    now = pinned.with_options(columns=["visits", "age", "revenue"], scale="robust", types={"age": "number"})
    theirs, ours = facts(pinned.subject, now.subject), facts(now.subject, pinned.subject)
    assert (theirs["Changed settings"], ours["Changed settings"]) == ("–", "Scaling: by quartiles; age: numeric")
    assert ours["Columns"].startswith("revenue")
    assert in_brief(pinned.subject)[1].endswith("more")


def test_an_analysis_that_was_let_go_is_computed_again(table, monkeypatch):
    monkeypatch.setattr(module, "_MOST_KEPT", 1)
    solutions = Solutions()

    def work():
        first = solutions.by_key[solutions.derive(table, [SetOption("k", "4"), Merge([3, 4])], "en")]
        solutions.derive(first, [SetRole("age", "describe"), SetOption("scale", "robust")], "en")
        return solutions.analysis(first, "en").to_dict()

    assert as_job(work)["result"] == zentroid.analyse(table.path, k=4, merge="3+4", lang="en").to_dict()


def test_cancelled_work_ends_at_its_next_stage():
    began, may_go_on, reached = threading.Event(), threading.Event(), []

    def work():
        JobProgress().stage("read")
        JobProgress().rows(1000, 4000)
        began.set()
        may_go_on.wait()
        JobProgress().stage("audit")
        reached.append("audit")

    with Jobs() as jobs:
        job = jobs.start(work, ENGLISH)
        began.wait()
        assert job.doing == "Reading the table: 1,000 of 4,000 rows"
        jobs.cancel_all()
        may_go_on.set()
    assert job.outcome.result() == {} and reached == []


def test_a_fault_is_told_to_the_page_and_detailed_in_the_terminal(capsys):
    assert "fault in zentroid" in as_job(lambda: 1 / 0)["error"]
    assert "ZeroDivisionError" in capsys.readouterr().err
