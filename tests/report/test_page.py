import re
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from examples import customers, three_groups

import zentroid
from zentroid.report.language import Language
from zentroid.report.page import evidence, html, notebook_summary, opening, render
from zentroid.report.subject import Subject

ENGLISH, GERMAN = Language("en"), Language("de")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
RESULTS = ["customer_result", "penguin_result", "ring_result", "marked_up_result", "large_result"]
RESULTS += ["subscriber_result", "curve_result", "town_result"]


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def text_of(html):
    return " ".join(re.sub(r"<style>.*?</style>|<pre>.*?</pre>|<[^>]*>", " ", html, flags=re.S).split())


@pytest.mark.parametrize("name", RESULTS)
def test_in_a_browser(request, browser, tmp_path, name):
    file = tmp_path / "report.html"
    file.write_bytes(render(request.getfixturevalue(name), GERMAN).html.encode())
    assert file.stat().st_size < 1_500_000
    page, requests, complaints = browser.new_page(viewport={"width": 360, "height": 740}), [], []
    page.on("request", lambda sent: requests.append(sent.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(file.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    drawn = page.evaluate("[...document.images].map(image => image.complete && image.naturalWidth > 0)")
    assert len(drawn) >= 6
    assert all(drawn)
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert complaints == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("script, #x").count() == 0
    # On paper nothing scrolls, so everything has to fit.
    page.set_viewport_size({"width": 680, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    assert page.locator(".opening").bounding_box()["height"] <= 1000  # A4 within its margins
    page.close()


def test_the_first_table_fits_a_desktop_with_long_words_for_names(browser):
    table = three_groups()[0].with_columns(a=pl.col("age") + pl.col("visits"))
    table.columns = ["MntMeatProducts", "NumCatalogPurchases", "NumWebVisitsMonth", "Jahresumsatzvolumen"]
    page = browser.new_page(viewport={"width": 1200, "height": 800})
    page.set_content(render(zentroid.analyse(table).result, GERMAN).html)
    assert page.locator(".opening .scroll").evaluate_all("boxes => boxes.every(b => b.scrollWidth <= b.clientWidth)")
    page.close()


def test_each_language_keeps_to_itself(customer_result):
    english, german = render(customer_result, ENGLISH).html, render(customer_result, GERMAN).html
    assert 'lang="en"' in english and "83.6%" in english and "Gruppen" not in text_of(english)
    assert 'lang="de"' in german and "83,6" in german and " the " not in text_of(german)


def test_users_text_stays_text(marked_up_result):
    for page in (render(marked_up_result, ENGLISH).html, notebook_summary(marked_up_result, ENGLISH)):
        assert "id=x>" not in page
        assert "&lt;b id=x&gt;$a_{$" in page


def test_every_figure_in_the_page_is_a_file(penguin_result):
    page = render(penguin_result, ENGLISH)
    assert len(set(re.findall(r'src="(data:image[^"]*)"', page.html))) == len(page.figures) >= 10


def test_comparisons_appear_where_they_apply(customer_result, penguin_result, ring_result):
    compared, projected, rings = (
        text_of(render(r, ENGLISH).html) for r in (customer_result, penguin_result, ring_result)
    )
    assert "263 of 270 rows" in compared
    assert "cannot be compared between the two" in projected
    assert "What k-means would have done" in rings
    assert "What k-means would have done" not in compared


def test_moves_from_the_previous_groups():
    table, truth = three_groups()
    model = zentroid.analyse(table, names=["loyal", "young", "wealthy"]).model
    text = text_of(render(zentroid.analyse(table.filter(truth != 2), previous=model).result, ENGLISH).html)
    assert "Against the previous model" in text
    assert "(“wealthy”) of the previous model is gone" in text


@pytest.mark.parametrize(
    "options",
    [
        {"k": 1},
        {"columns": ["umsatz"]},
        {"columns": ["gruppe_wahr"], "k": 2},
        {"k": 14, "outcomes": "gruppe_wahr"},
        {"method": "ward"},
        {"method": "hdbscan"},
        {"transform": "log", "pca": 1},
    ],
    ids=str,
)
def test_unusual_results_have_no_holes(options):
    text = text_of(render(zentroid.analyse(customers(), **options).result, ENGLISH).html)
    assert not re.search(r"\b(nan|None|inf)\b|[{}]", text)
    assert "mere labels" in text


def first_screen(result, language=ENGLISH):
    return text_of(re.search(r'<header class="opening">.*?</header>', render(result, language).html, re.S)[0])


def test_the_first_screen_leads_with_groups_and_outcomes_and_the_verdict_follows(subscriber_result):
    text, (churn, revenue) = first_screen(subscriber_result), subscriber_result.outcomes
    low, high = churn.intervals[1]
    places = [
        text.index(part)
        for part in (
            "600 customers fall into 3 groups",
            f"{churn.measure.values[1]:.0%} {100 * low:.0f}–{high:.0%}",
            f" {revenue.shares[2]:.0%} 3 ",
            "separated.",
            "contract: Monthly",
        )
    ]
    assert places == sorted(places)
    assert "k-means" not in text


def test_a_size_is_one_number():
    table = three_groups()[0].with_columns(age=pl.when(pl.row_index() > 2).then("age"))
    result = zentroid.analyse(table, missing="drop").result
    text = first_screen(result)
    assert sum(group.assigned for group in result.groups) == 3 and "+" not in text
    assert all(f" {group.size + group.assigned} " in text for group in result.groups)


def test_named_rows_are_all_listed(town_result):
    text = text_of(render(town_result, ENGLISH).html)
    assert sum(len(group.members) for group in town_result.groups) == 60
    assert all(", ".join(group.members) in text for group in town_result.groups)


def test_what_is_left_out_is_counted(large_result):
    text = first_screen(large_result)
    assert "33 smaller groups" in text
    assert "largest groups are shown; profile.xlsx has all 45" in text_of(render(large_result, ENGLISH).html)
    few = zentroid.analyse(np.random.default_rng(0).normal(size=(100, 18)), k=2).result
    assert " of 18 columns; profile.xlsx has all" in first_screen(few)


def test_variable_labels_take_the_place_of_names(tmp_path):
    import pyreadstat

    table = three_groups()[0].rename({"visits": "v1", "revenue": "v2", "age": "v3"}).to_pandas()
    pyreadstat.write_sav(table, tmp_path / "t.sav", column_labels=["Shop visits", "Yearly spend", "Years with us"])
    analysis = zentroid.analyse(tmp_path / "t.sav", lang="en")
    assert "many Shop visits" in analysis.names[1]
    assert not re.search(r"\bv\d\b", first_screen(analysis.result))


def test_the_parts_render_alone_and_without_matplotlib(curve_result):
    subject = Subject(curve_result, ENGLISH)
    page = render(curve_result, ENGLISH).html
    for part in (opening.headline, opening.groups, opening.verdict, opening.exhibit, evidence.choice_of_k):
        assert len(piece := html(part(subject)).strip()) > 40 and piece in page
    program = "import sys, zentroid.report.page; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_colour_never_contradicts_the_figures():
    rng = np.random.default_rng(0)
    table = pl.DataFrame({name: np.exp(np.repeat([0, 4, 9], [200, 80, 20]) + rng.normal(0, 0.3, 300)) for name in "ab"})
    subject = zentroid.analyse(table, k=3, transform="log", outliers="keep").subject
    (measure,) = subject.profiles["a"].measures
    assert measure.effects[2] > 0.5 and measure.values[2] < measure.overall  # high on the log scale only
    assert np.sign([subject.lean(measure, number) for number in (1, 2, 3)]).tolist() == [-1, 0, 1]
