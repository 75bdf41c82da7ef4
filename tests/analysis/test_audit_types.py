"""Ratings, flags, categories and cycles, and which of them form the groups."""

import numpy as np
import polars as pl
import pyreadstat
import pytest
from analysis.audited import N, audit, beside_measurements, clustered, finding, variable

import zentroid
from zentroid.model.variables import Category, Cycle, Flag, Number, Rating

rng = np.random.default_rng(3)

SCALES = [
    "Strongly disagree|Disagree|Neutral|Agree|Strongly agree",
    "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
    "Disagree strongly|Disagree a little|Not sure|Agree a little|Agree strongly",
    "Very dissatisfied|Dissatisfied|Satisfied|Very satisfied",
    "Extremely unlikely|Somewhat unlikely|Neither likely nor unlikely|Somewhat likely|Extremely likely",
    "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
    "Not at all worried|Not very worried|Fairly worried|Very worried",
    "Not like me at all|Not like me|A little like me|Somewhat like me|Like me|Very much like me",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Very difficult|Difficult|Neutral|Easy|Very easy",
    "Never|Rarely|Sometimes|Often|Always",
    "Poor|Fair|Good|Very good|Excellent",
    "Not at all|A little|Moderately|Quite a bit|Extremely",
    "Never|Once a year|Every three months|Once a month|Once a week|More than once a week|Daily",
    "stimme überhaupt nicht zu|stimme eher nicht zu|teils/teils|stimme eher zu|stimme voll und ganz zu",
    "Stimme gar nicht zu|Stimme nicht zu|Weder noch|Stimme zu|Stimme voll zu",
    "lehne stark ab|lehne ab|neutral|stimme zu|stimme stark zu",
    "trifft gar nicht zu|trifft wenig zu|trifft teilweise zu|trifft ziemlich zu|trifft völlig zu",
    "trifft nicht zu|trifft eher nicht zu|trifft eher zu|trifft zu",
    "sehr unzufrieden|eher unzufrieden|teils, teils|eher zufrieden|sehr zufrieden",
    "unwichtig|weniger wichtig|wichtig|sehr wichtig",
    "nein|eher nein|eher ja|ja",
    "nie|selten|gelegentlich|oft|immer",
    "ungenügend|mangelhaft|ausreichend|befriedigend|gut|sehr gut",
    "nie|seltener|einmal im Monat|mehrmals im Monat|einmal pro Woche|mehrmals pro Woche|täglich",
    "1 - gar nicht|2|3|4|5 - sehr",
    "1 Extremely well|2 Quite well|3 Not too well|4 Not well at all",
]


def items(answers, count=6, stem="q"):
    return {f"{stem}{j}": rng.choice(np.array(answers), N) for j in range(count)}


def person():
    return {
        "Alter": rng.integers(18, 80, N),
        "height": rng.normal(172, 9, N).round(),
        "gender": rng.integers(1, 3, N),
        "education": rng.integers(1, 6, N),
        "region": rng.integers(1, 6, N),
    }


@pytest.mark.parametrize("scale", SCALES)
def test_worded_answers_are_put_in_order(scale):
    answers = scale.split("|")
    survey = pl.DataFrame(items([*answers, "Don't know", "weiß nicht"]))
    for item in audit(survey).variables:
        assert isinstance(item, Rating) and item.level_names == tuple(answers)
        values = item.read(pl.Series([*answers, "Don't know", "weiß nicht"]))
        assert np.array_equal(values, [*range(1, len(answers) + 1), np.nan, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    "levels",
    [
        "red|green|blue",
        "monthly|quarterly|yearly",
        "No|Yes|No internet service",
        "1 Bayern|2 Berlin|3 Bremen",
        "EU|NA|AS",
    ],
)
def test_other_words_are_a_category(levels):
    described = variable(audit(beside_measurements("x", rng.choice(levels.split("|"), N))), "x")
    assert isinstance(described, Category) and set(described.levels) == set(levels.split("|"))


def test_a_word_has_one_number_in_all_items():
    answers = SCALES[0].split("|")
    survey = items(answers[:4], 2, "a") | items(answers[1:], 2, "b") | items([text.upper() for text in answers[3:]], 1)
    assert {item.read(pl.Series(["Agree"]))[0] for item in audit(pl.DataFrame(survey)).variables} == {4}


def test_digits_beside_dont_know_are_analysed_and_assigned(tmp_path):
    survey = pl.DataFrame(items([*"12345" * 5, "Don't know"]))
    survey.write_csv(tmp_path / "survey.csv")
    analysis = zentroid.analyse(tmp_path / "survey.csv", k=2)
    assert set(analysis.to_dict()["types"].values()) == {"rating"}
    unanswered = survey.select(pl.any_horizontal(pl.all() == "Don't know")).to_series()
    assert analysis.model.assign(tmp_path / "survey.csv")["incomplete"].to_list() == unanswered.to_list()


@pytest.mark.parametrize(
    ("yes", "no"),
    [(1, 0), (True, False), ("Ja", "Nein"), ("Checked", "Unchecked"), ("Bus", None), ("x", None), (1, None)],
)
def test_a_multiple_choice_in_each_spelling(yes, no):
    ticks = rng.random((N, 8)) < 0.3
    survey = pl.DataFrame({f"q{j}": [yes if tick else no for tick in column] for j, column in enumerate(ticks.T)})
    columns = audit(survey.with_columns(age=rng.integers(18, 80, N), country=pl.Series([None, *["DE"] * (N - 1)])))
    assert columns.set_aside == {"age": "beside_battery", "country": "constant"}
    assert all(isinstance(each, Flag) for each in columns.variables)
    assert np.array_equal(np.transpose([each.read(survey[each.name]) for each in columns.variables]), ticks)


def test_a_statistics_file_says_what_its_codes_are(tmp_path):
    french = dict(enumerate(["jamais", "parfois", "souvent", "toujours"], 1)) | {9: "Ne sais pas"}
    labels = dict.fromkeys(items([0]), french) | {"v1": dict(enumerate(["Nord", "Sud", "Est", "Ouest"], 1))}
    survey = pl.DataFrame(items([1, 2, 3, 4, 9]) | {"v1": rng.integers(1, 5, N), "v2": rng.integers(1, 900, N)})
    pyreadstat.write_sav(
        survey,
        tmp_path / "survey.sav",
        column_labels={"v2": "Customer number"},
        variable_value_labels=labels,
        variable_measure=dict.fromkeys(labels, "nominal"),
    )
    columns = audit(tmp_path / "survey.sav")
    assert columns.set_aside == {"v1": "beside_battery", "v2": "key"}
    assert (columns.variables[0].level_names, columns.variables[0].missing_codes) == ((*french.values(),)[:4], (9,))
    assert columns.described["v1"].level_names == ("Nord", "Sud", "Est", "Ouest")


def test_a_battery_beats_who_answered_and_how():
    form = {"Dauer": rng.lognormal(6, 1, N), "lat": rng.normal(50, 2, N), "lon": rng.normal(9, 2, N)}
    form |= {f"TIME00{j}": rng.lognormal(3, 1, N).round() for j in range(9)}
    battery = {name: rng.integers(1, 6, N) for name in ("Folk", "Country", "Opera", "Pop", "Rock", "Punk", "Price")}
    columns = audit(pl.DataFrame(form | person() | battery))
    assert clustered(columns) == list(battery)
    assert finding(columns, "chosen_columns") == {"basis": "battery", "columns": list(battery)}
    assert columns.types["region"] == "category"


def test_categories_join_where_they_outnumber_the_measurements():
    table = beside_measurements("churn", rng.integers(0, 2, N)).with_columns(fault=rng.random(N) < 0.02)
    categories = {f"c{j}": rng.choice([f"{level}{j}x" for level in "abc"], N) for j in range(4)}
    assert len(clustered(audit(table.with_columns(**dict(list(categories.items())[:3]))))) == 3
    assert audit(table.with_columns(**categories)).set_aside == {"churn": "target", "fault": "nearly_constant"}
    assert finding(audit(pl.DataFrame(categories)), "chosen_columns")["basis"] == "categories"


@pytest.mark.parametrize("levels", [12, 35])
def test_dummy_columns_count_as_one_category(levels):
    table = beside_measurements("land", rng.integers(0, levels, N)).to_dummies("land")
    assert clustered(audit(table)) == ["visits", "revenue", "age"]


def test_rare_levels_point_at_nobody():
    jobs = ["clerk"] * 150 + ["Clerk "] * 46 + ["nurse"] * 100 + ["bishop", "mayor", "mayor", "mayor"]
    job = variable(audit(beside_measurements("job", jobs), columns=["job"]), "job")
    assert (job.levels, job.has_other) == (("clerk", "nurse"), True)


def test_bands_stand_in_their_order():
    bands = ("under 18", "18-24", "25-99", "100+")
    assert variable(audit(beside_measurements("x", rng.choice(bands, N))), "x").levels == bands


def test_hundreds_of_levels_get_an_answer():
    table = beside_measurements("town", [f"t{number}" for number in rng.zipf(1.2, N)])
    assert audit(table).set_aside == {"town": "many_levels"}
    assert finding(audit(table, columns=["town", "age"]), "many_levels")["count"] == table["town"].n_unique()
    with pytest.raises(zentroid.InputError, match="cannot form groups"):
        audit(beside_measurements("name", [f"n{number}" for number in range(N)]), columns=["name", "age"])


@pytest.mark.parametrize(
    ("name", "values", "period"),
    [("hour", rng.integers(0, 24, N), 24), ("Windrichtung", rng.uniform(0, 360, N), 360)],
)
def test_circular_columns_are_guessed(name, values, period):
    assert variable(audit(beside_measurements(name, values)), name) == Cycle(name=name, period=period)
    assert isinstance(variable(audit(beside_measurements("hours", values)), "hours"), Number)


def test_types_overrule_the_guess():
    table = pl.DataFrame(
        person() | {"size": rng.choice(["tall", "grande", "venti"], N), "zip": rng.integers(1, 999, N)}
    )
    types = {
        "*": "number",
        "height": "category",
        "size": "rating:tall|grande|venti",
        "alter": "key",
        "region": "cycle:5",
    }
    columns = audit(table, types=types)
    assert (columns.key, columns.set_aside["Alter"]) == ("Alter", "key")
    assert [each.type for each in columns.variables] == ["number", "number", "cycle", "rating", "number"]
    assert variable(columns, "size").level_names == ("tall", "grande", "venti")


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"x": "number"}, "does not hold numbers"),
        ({"x": "rating"}, "order is not known"),
        ({"x": "rating:red|green"}, "order is not known"),
        ({"age": "cycle"}, "does not know the type"),
        ({"y": "key"}, "no column y"),
    ],
)
def test_impossible_types_are_refused(types, message):
    with pytest.raises(zentroid.InputError, match=message):
        audit(beside_measurements("x", rng.choice(["red", "green", "blue"], N)), types=types)


def test_a_refit_keeps_types_levels_and_key():
    def month(plans):
        table = beside_measurements("plan", rng.permutation(plans))
        return table.with_columns(rooms=rng.integers(1, 6, N), ref=rng.permutation(N) * 3.5)

    types = {"rooms": "category", "ref": "key"}
    first = zentroid.analyse(month(["a"] * 200 + ["b"] * 100), columns=["plan", "rooms", "age"], types=types, k=2)
    again = zentroid.analyse(month(["c"] * 150 + ["b"] * 100 + ["a"] * 50), previous=first)
    plan, rooms, _ = again.model.saved.preparation.variables
    assert (plan.levels, rooms.type, again.to_dict()["key"]) == (("a", "b", "c"), "category", "ref")


def test_a_mistyped_answer_is_missing_and_leaves_the_battery_whole():
    scale = SCALES[0].split("|")
    table = pl.DataFrame({f"q{item}": rng.choice(scale[1:], N) for item in range(4)})
    table[0, "q0"], table[1, "q0"] = "Agre", scale[0]
    columns = audit(table)
    assert [each.labels for each in columns.variables] == [tuple(scale)] * 4
    assert finding(columns, "off_scale_texts") == {"column": "q0", "count": 1, "texts": ["Agre"]}
