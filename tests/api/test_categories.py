"""Tables with categories, from the analysis to the saved model and its SQL."""

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import zentroid

pytestmark = pytest.mark.filterwarnings("ignore::zentroid.DriftWarning")
WORDS = np.array(["red", "green", "blue", "grey"])
AGREEMENT = np.array(["strongly disagree", "disagree", "neutral", "agree", "strongly agree"])


def classes(n=900, seed=0, related=False):
    """Three classes that show in every type of column. If `related`, two numbers go together within each."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, n, p=[0.5, 0.3, 0.2])

    def noisy(values, levels):
        return np.where(rng.random(n) < 0.75, values, rng.integers(levels, size=n))

    size = rng.normal(3 * truth)
    columns = {f"q{j}": WORDS[noisy((truth + j) % 4, 4)] for j in range(6)}
    columns |= {"member": np.where(noisy(truth > 0, 2), "yes", "no"), "happy": AGREEMENT[noisy(2 * truth, 5)]}
    columns |= {
        "size": size,
        "cost": rng.normal(size - 3 * truth, 0.2) if related else rng.normal(-2 * truth, 0.3 + truth),
    }
    return pl.DataFrame(columns | {"refund": rng.lognormal(size=n) * (rng.random(n) < 0.15 * (1 + truth))}), truth


def with_missing(table, names, share=0.1):
    rng = np.random.default_rng(1)
    return table.with_columns(pl.when(pl.Series(rng.random(table.height) > share)).then(name) for name in names)


def analysed(table, **options):
    return zentroid.analyse(table, columns=table.columns, **options)


def test_classes_are_found_with_missing_values_and_each_row_has_its_probability(tmp_path):
    table, truth = classes()
    table = with_missing(table, table.columns)
    analysis = analysed(table)
    result, rows = analysis.to_dict(), analysis.rows
    assert (result["method"], result["k"], result["verdict"]) == ("mixture", 3, "separated")
    assert adjusted_rand_score(truth, rows["group"]) > 0.95 and "latent class" in analysis.sentence("en")
    assert rows["fitted"].mean() > 0.99 and rows["probability"].min() > 1 / 3
    assigned = zentroid.load(analysis.save(tmp_path)).assign(table)
    assert assigned.select("group", "probability").equals(rows.select("group", "probability"))


def test_one_trait_cut_into_answers_is_not_called_separated():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(1500, 1)) + 0.7 * rng.normal(size=(1500, 10))
    result = analysed(pl.DataFrame(WORDS[np.digitize(scores, [-1, 0, 1])])).to_dict()
    assert result["verdict"] != "separated" and result["k_reason"] == "likelihood"


@pytest.mark.parametrize("related", [False, True])
@pytest.mark.parametrize("options", [{}, {"k": 4, "merge": "1+4"}, {"k": 3, "min_size": 0.3}], ids=str)
def test_the_database_agrees(related, options):
    table = with_missing(classes(related=related)[0], ["q0", "member", "happy", "refund", "size"])
    model = analysed(table, **options).model
    database = duckdb.connect()
    database.register("rows", table)
    groups = database.sql(model.to_sql("rows", dialect="duckdb")).pl()["group"]
    # Under a shared covariance, a query cannot leave a missing number out of the likelihood.
    undecided = table["size"].is_null() & (model.saved.assigner.covariance_type == "tied")
    assert groups.is_null().equals(undecided) and (groups == model.assign(table)["group"]).all()


def test_the_order_of_rows_and_columns_and_the_names_of_levels_do_not_matter():
    table = classes(400)[0]
    order = np.random.default_rng(0).permutation(400)
    other = table[order].select(table.columns[::-1]).with_columns(pl.col("^q.$").str.reverse())
    assert (
        adjusted_rand_score(analysed(table, k=5).rows["group"].gather(order), analysed(other, k=5).rows["group"]) == 1
    )


def test_an_unseen_level_is_named_and_the_row_is_assigned_by_the_rest():
    table = classes()[0]
    analysis = analysed(table)
    new = table.head(5).with_columns(q0=pl.lit("gold"))
    with pytest.warns(zentroid.DriftWarning, match="gold"):
        assigned = analysis.model.assign(new)
    assert assigned["group"].equals(analysis.rows["group"].head(5)) and assigned["incomplete"].all()


def test_a_refit_keeps_numbers_and_names():
    first = analysed(classes()[0], k=4)
    again = zentroid.analyse(classes(seed=1)[0], previous=first)
    assert again.names == first.names and again.to_dict()["method"] == "mixture"


def test_whole_weights_count_as_rows():
    table = classes(300)[0]
    times = np.random.default_rng(0).integers(1, 4, 300)
    weighted = zentroid.analyse(table.with_columns(times=times), columns=table.columns, weights="times", k=4)
    repeated = analysed(table[np.repeat(np.arange(300), times)], k=4)
    assert adjusted_rand_score(np.repeat(weighted.rows["group"], times), repeated.rows["group"]) > 0.99


@pytest.mark.parametrize("method", ["kmeans", "medoids", "average", "spectral"])
def test_other_methods_take_categories_too(method):
    table, truth = classes()
    assert adjusted_rand_score(truth, analysed(table, method=method, k=3).rows["group"]) > 0.9


def test_a_table_with_too_many_levels_to_hold_is_fitted_on_a_sample(monkeypatch):
    monkeypatch.setattr("zentroid.analysis.audit.table._MOST_CELLS", 80_000)
    table, truth = classes(6000)
    analysis = analysed(table)
    assert analysis.to_dict()["sampled"] < 3000 and analysis.groups["size"].sum() > 5900
    assert adjusted_rand_score(truth, analysis.rows["group"]) > 0.95


def test_an_answer_that_only_repeats_another_column_is_read_as_no():
    rng = np.random.default_rng(0)
    line = rng.choice(["fibre", "copper", "offline"], 600)
    extras = {f"extra {j}": np.where(line == "offline", "ohne Netz", rng.choice(["ja", "nein"], 600)) for j in range(3)}
    table = pl.DataFrame({"line": line, "again": rng.choice(["ja", "nein", "vielleicht"], 600), **extras})
    analysis = analysed(table, k=2)
    (finding,) = (finding for finding in analysis.to_dict()["findings"] if finding["code"] == "read_as_no")
    assert (finding["answers"], finding["columns"]) == (["ohne Netz"], list(extras))
    assert not analysis.model.assign(table)["incomplete"].any()
    assert not zentroid.analyse(table, previous=analysis).rows["incomplete"].any()


@pytest.mark.parametrize("weights", [None, "w"])
def test_rows_that_all_repeat_count_as_rows(weights):
    rng = np.random.default_rng(0)
    kind = rng.choice(3, 30_000, p=[0.5, 0.3, 0.2])
    answers = {name: np.where(rng.random(30_000) < 0.7, kind, rng.integers(3, size=30_000)) for name in "abcd"}
    table = pl.DataFrame({name: np.array(["red", "green", "blue"])[codes] for name, codes in answers.items()})
    analysis = zentroid.analyse(table.with_columns(w=rng.uniform(0.5, 2, 30_000)), columns="a:d", weights=weights)
    assert analysis.result.k == 3 and np.mean(analysis.rows["group"].to_numpy() == kind + 1) > 0.9
