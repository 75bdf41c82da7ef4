import re
from dataclasses import fields

import pytest

from zentroid.analysis.options import Options, flag
from zentroid.findings import Finding
from zentroid.report.findings import cautions, steps, word
from zentroid.report.findings.wording import WORDINGS
from zentroid.report.language import Language

FLAGS = {flag(option.name) for option in fields(Options)} | {"--name"}
# A finding of each code, and the option that its words must name.
EXAMPLES = [
    (Finding("dialect", sep=";", decimal=",", encoding="cp1252"), "--decimal"),
    (Finding("sheet", sheet="Daten", others=["Titel"]), "--sheet"),
    (Finding("header_row", line=4), "--header-row"),
    (Finding("no_header"), "--header-row"),
    (Finding("column_names", columns=["a_2"]), ""),
    (Finding("total_rows", count=30, lines=[12, 13], labels=["Summe", "Summe"]), "--keep-rows"),
    (Finding("note_rows", count=1, lines=[3]), "--keep-rows"),
    (Finding("hidden_rows", count=2, lines=[3, 4]), ""),
    (Finding("hidden_columns", columns=["a"]), "--exclude"),
    (Finding("merged_cells"), ""),
    (Finding("flags", flags=["b", "p"], columns=["2024"]), ""),
    (Finding("uncalculated", columns=["a"]), ""),
    (Finding("missing_spellings", spellings=["k.A."], columns=["a"], count=2), "--na"),
    (Finding("thousands", mark=".", columns=["a"]), "--decimal"),
    (Finding("number_units", units={"a": "€"}), ""),
    (Finding("looks_like_log", by="Kunden Nr", source="a.csv"), 'zentroid analyse a.csv --by "Kunden Nr"'),
    (Finding("looks_like_log", by="-id", source="-a.csv"), 'zentroid analyse ./-a.csv "--by=-id"'),
    (Finding("survey_weight", column="it's"), '--weights "it\'s"'),
    (Finding("survey_weight", column="$w"), "--weights '$w'"),
    (Finding("repeated_units", column="firm", rows=720, units=60, share=0.9), "--by firm"),
    (Finding("rolled_up", by="firm", rows=720, units=60), ""),
    (Finding("log_dates", column="day", first="2025-01-01", last="2025-12-31"), "--date"),
    (Finding("log_orders", invoice=None, date="day"), "--invoice"),
    (Finding("log_amounts", columns=["quantity", "price"]), "--amount"),
    (Finding("returns", count=3, share=0.02, only=1), ""),
    (Finding("blank_units", by="firm", count=3, share=0.02), ""),
    (Finding("undated_rows", count=3), ""),
    (Finding("unpriced_rows", count=1), ""),
    (
        Finding("other_columns", means=["a"], coded=["a"], codes=[-99.0], strays=["a"], commonest=["b"], dropped=["c"]),
        "",
    ),
    (Finding("other_period", days=31, before=365), ""),
    (Finding("sql_rolled_up", by="firm", columns=["orders"], days=365), ""),
    (Finding("sql_complete_rows"), ""),
    (Finding("sql_hours", columns=["a"]), ""),
    (Finding("sql_other_name", name="zentroid_group"), "--name"),
    (Finding("set_aside", reason="key", columns=["id"]), "--types"),
    (Finding("chosen_columns", basis="battery", columns=["q1", "q2"]), "--columns"),
    (Finding("survey_weight", column="wgt"), "--weights wgt"),
    (Finding("many_levels", column="town", count=400, kept=50, pooled=0.4), ""),
    (Finding("worded_ratings", columns=["a"], answers=["Never", "Often", "Always"]), "--types"),
    (Finding("no_answers", texts=["Don't know"], columns=["a"]), ""),
    (Finding("cycle", column="hour", period=24.0), "--types hour=number"),
    (Finding("rate_of_nothing", column="win_rate", base="offers"), "--na win_rate="),
    (Finding("aggregate_rows", names=["World"]), "--keep-rows"),
    (Finding("missing_codes", codes=[-200.0], columns=["a"], count=5), "--na"),
    (Finding("logged", columns=["a", "b"]), "--transform none"),
    (Finding("common_scale", count=24), "--scale z"),
    (Finding("minor_valleys"), ""),
    (Finding("off_scale_texts", column="q1", count=2, texts=["Agre", "Agree!!"]), ""),
    (Finding("merged_again", groups=[2], k=4), "-k 4"),
    (Finding("renamed_columns", columns={"group": "group_input"}), ""),
    (
        Finding("outliers", count=2, rows=["17", "20"], numbered=[True, True], columns=["a", "a"], key=None),
        "--outliers keep",
    ),
    (Finding("gaps_filled", count=50, per_column={"a": 50}), "--missing drop"),
    (Finding("gaps_left_out", count=3, assigned=2, per_column={"a": 3}, filling=False), "--missing fill"),
    (Finding("weightless_rows", count=1), ""),
    (Finding("streamed", rows=10**7, sample=10**5), "--memory"),
    (Finding("redundant_columns", sets=[["a", "b c"], ["d", "e"]], correlation=0.97), '--exclude "b c" e'),
    (Finding("one_column_decides", column="a", share=0.999), "--scale z"),
    (Finding("durations", columns=["a"]), ""),
    (Finding("inherited", options=["--scale robust"]), "--scale robust"),
    (Finding("groups_new", groups=[4]), ""),
    (Finding("groups_gone", numbers=[2, 3], names=["x", "y"]), ""),
    (Finding("prototype_agreement", share=0.97), ""),
    (Finding("other_unit", column="a", factor=0.01), ""),
    (Finding("read_as_no", answers=["No phone"], columns=["a", "b"]), "--types"),
    (Finding("merged", numbers=[2, 4]), ""),
    (Finding("size_limits", least=50, most=200, rows=600), ""),
    (Finding("metric", metric="gower"), ""),
    (Finding("drift_levels", column="plan", level="basic", before=0.2, now=0.5), ""),
    (Finding("unseen_levels", column="plan", count=3, levels=["gold"]), ""),
    (Finding("drift_column", column="a", before=10.0, now=12.5, shift=0.6, moved=0.2), ""),
    (Finding("drift_gaps", column="a", before=0.0, now=0.3), ""),
    (Finding("drift_shares", groups=[1, 2], before=[0.5, 0.5], now=[0.7, 0.3]), "--previous"),
    (Finding("drift_outliers", before=0.01, now=0.1), "--previous"),
    (Finding("shape", method="density", k=2, agreement=0.0, overruled=False), "--method auto"),
    (Finding("shape", method="mixture", k=3, agreement=0.5, overruled=True), "--method kmeans"),
    (Finding("partly_separated", groups=[2]), ""),
    (Finding("other_groups", k=4), "-k"),
    (Finding("unstable_groups", groups=[3, 4]), "-k"),
    (Finding("tiny_groups", groups=[5], sizes=[1]), "-k"),
    (Finding("even_sizes", groups=[1, 2]), "--method"),
    (Finding("many_columns", columns=200, contrast=0.9), "--pca"),
    (Finding("hangs_on_column", column="a", ari=0.1), "--exclude a"),
    (Finding("hangs_on_scaling", scale="robust", ari=0.4), "--scale robust"),
    (Finding("few_rows", rows=20, columns=3), ""),
    (Finding("not_converged", max_iter=2), "--max-iter"),
    (Finding("fitted_sample", method="complete", rows=5000, total=10**6), ""),
    (Finding("eps_chosen", eps=0.31234, min_samples=4), "--eps"),
    (Finding("noise", count=12, share=0.04), "--method"),
    (Finding("dbscan_poor_fit", cause="densities", alternative="hdbscan"), "--method hdbscan"),
    (Finding("lopsided_cut", method="single", share=0.99), "--method ward"),
]


def test_every_wording_has_an_example():
    assert {finding.code for finding, _ in EXAMPLES} == WORDINGS.keys()


@pytest.mark.parametrize(("finding", "option"), EXAMPLES, ids=[finding.code for finding, _ in EXAMPLES])
def test_a_finding_reads_in_both_languages_and_names_its_option(finding, option):
    english, german = word(finding, Language("en")), word(finding, Language("de"))
    assert english != german
    for words in (english, german):
        assert set(re.findall(r"--[\w-]+", words)) <= FLAGS
        assert option in words if option else len(words) > 20
        assert not set("{}[]") & set(words)


def test_a_flood_of_one_finding_is_cut_short():
    flood = [Finding("drift_gaps", column=str(column), before=0.0, now=0.5) for column in range(200)]
    notes = cautions(flood, Language("en"))
    assert len(notes) == 11
    assert "190 more" in notes[-1].text
    assert steps(flood, Language("en")) == []
