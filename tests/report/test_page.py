import re
import shutil

import polars as pl
import pytest
from examples import customers, three_groups

import zentroid
from zentroid.report.language import Language
from zentroid.report.page import notebook_summary, render

ENGLISH, GERMAN = Language("en"), Language("de")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
RESULTS = ["customer_result", "penguin_result", "ring_result", "marked_up_result", "large_result"]


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def text_of(html):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]*>", " ", html, flags=re.S).split())


@pytest.mark.parametrize("name", RESULTS)
def test_in_a_browser(request, browser, tmp_path, name):
    file = tmp_path / "report.html"
    file.write_bytes(render(request.getfixturevalue(name), GERMAN).html.encode())
    assert file.stat().st_size < 1_500_000
    page, requests, complaints = browser.new_page(viewport={"width": 360, "height": 740}), [], []
    page.on("request", lambda sent: requests.append(sent.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(file.as_uri())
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
    page.close()


def test_the_first_table_fits_a_desktop_with_long_words_for_names(browser):
    table = three_groups()[0].with_columns(a=pl.col("age") + pl.col("visits"))
    table.columns = ["MntMeatProducts", "NumCatalogPurchases", "NumWebVisitsMonth", "Jahresumsatzvolumen"]
    page = browser.new_page(viewport={"width": 1200, "height": 800})
    page.set_content(render(zentroid.analyse(table).result, GERMAN).html)
    assert page.locator(".scroll").first.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.close()


def test_each_language_keeps_to_itself(customer_result):
    english, german = render(customer_result, ENGLISH).html, render(customer_result, GERMAN).html
    assert 'lang="en"' in english and "83.6%" in english and "Gruppen" not in text_of(english)
    assert 'lang="de"' in german and "83,6" in german and " the " not in text_of(german)


def test_users_text_stays_text(marked_up_result):
    for html in (render(marked_up_result, ENGLISH).html, notebook_summary(marked_up_result, ENGLISH)):
        assert "id=x>" not in html
        assert "&lt;b id=x&gt;$a_{$" in html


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
    [{"k": 1}, {"columns": ["umsatz"]}, {"method": "ward"}, {"method": "hdbscan"}, {"transform": "log", "pca": 1}],
    ids=str,
)
def test_unusual_results_have_no_holes(options):
    text = text_of(render(zentroid.analyse(customers(), **options).result, ENGLISH).html)
    assert not re.search(r"\b(nan|None|inf)\b|[{}]", text)
    assert "mere labels" in text
