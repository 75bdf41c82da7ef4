"""The workbench's jobs, done in a real browser. No test may leave an error in the console."""

import base64
import json
import re
import shlex
import shutil
import signal

import polars as pl
import pytest
import xlsxwriter
from axe_playwright_python.sync_playwright import Axe
from examples import subscribers, three_groups
from playwright.sync_api import expect, sync_playwright
from rollup.logs import invoice_lines
from web.served import served

import zentroid
from zentroid.cli import main

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 90_000  # milliseconds; the first analysis may have to compile
SHOP = three_groups()[0].with_columns(customer=pl.format("C{}", pl.int_range(1000, 1300)))

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("workbench")) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    complaints, requests = [], []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE)
        context.on("console", lambda message: complaints.append(message.text))
        context.on("weberror", lambda error: complaints.append(error.error))
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        page.goto(server.address)
        yield page
    assert complaints == []
    assert [url for url in requests if not url.startswith((server.address, "data:"))] == []


@pytest.fixture
def shop(page):
    """The page with three groups of customers."""
    pick(page, "shop.csv", SHOP.write_csv().encode())
    expect(names(page)).to_have_count(3)
    return page


def pick(page, name, content):
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def drop(page, name, content):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, base64.b64encode(content).decode()])


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def view(page, name):
    page.get_by_role("navigation").get_by_role("button", name=name, exact=True).click()
    settled(page)


def names(page):
    return page.locator("#groups .name")


def card(page, column):
    return page.locator("#columns li").filter(has=page.get_by_label(f"Role: {column}", exact=True))


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def settled(page):
    expect(page.locator("#busy")).to_have_attribute("hidden", "")


def downloaded(page, control, folder):
    with page.expect_download() as download:
        control.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def assert_accessible(page):
    settled(page)
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def test_the_penguins_and_a_workbook_give_groups_without_a_question(page, tmp_path):
    assert_accessible(page)
    button(page, "Try it on the penguins").click()
    expect(names(page)).to_have_text(list(zentroid.analyse(zentroid.PENGUINS, lang="en").names.values()))
    assert_accessible(page)

    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        SHOP.write_excel(book, "May")
        SHOP.head(120).write_excel(book, "June")
    drop(page, "book.xlsx", (tmp_path / "book.xlsx").read_bytes())
    expect(page.locator("#view h1")).to_contain_text("300")
    expect(page.locator("#settings").get_by_label("Sheet")).to_have_value('"May"')
    page.locator("#settings").get_by_label("Sheet").select_option(label="June")
    expect(page.locator("#view h1")).to_contain_text("120")
    expect(page.locator("#settings").get_by_label("Sheet").locator("option")).to_have_text(["May", "June"])


def test_a_file_that_cannot_be_read_can_be_tried_again(page):
    pick(page, "odd.csv", SHOP.write_csv(separator="~").encode())
    expect(page.get_by_role("alert")).not_to_be_empty()
    page.locator("#trouble").get_by_text("Reading the file").click()
    assert_accessible(page)
    page.get_by_label("Separator").fill("~")
    button(page, "Read it again").click()
    expect(names(page)).to_have_count(3)
    expect(page.locator("#trouble")).to_be_hidden()


def test_roles_and_types_of_columns(shop):
    expect(card(shop, "customer").locator(".reason")).to_have_text("identifier")
    expect(card(shop, "age").locator(".outline i")).to_have_count(16)
    shop.get_by_label("Role: age").select_option(label="outcome")
    expect(shop.locator("#groups thead")).to_contain_text("age")
    expect(shop.locator("#columns h2")).to_contain_text("2 of 4 used")
    expect(card(shop, "customer").locator(".reason")).to_have_text("identifier")

    shop.get_by_label("Type: customer").select_option(label="numeric")
    expect(card(shop, "customer").get_by_role("alert")).to_contain_text("does not hold numbers")
    expect(shop.get_by_label("Type: customer")).to_have_value('"key"')
    assert_accessible(shop)
    shop.get_by_label("Type: visits").select_option(label="identifier")
    expect(shop.locator("#columns h2")).to_contain_text("1 of 4 used")
    expect(shop.get_by_role("alert")).to_have_count(0)

    button(shop, "Choose automatically").click()
    expect(shop.locator("#columns h2")).to_contain_text("3 of 4 used")
    shop.get_by_label("Find a column").fill("REV, vis")
    expect(shop.locator("#columns li b")).to_have_text(["visits", "revenue"])
    for action, used in ("Leave these out", 1), ("Add these", 3), ("Use only these", 2):
        button(shop, action).click()
        expect(shop.locator("#columns h2")).to_contain_text(f"{used} of 4 used")


def test_a_log_is_rolled_up(page):
    log = invoice_lines()[0]
    pick(page, "log.csv", log.write_csv().encode())
    page.get_by_role("button", name="Roll up by").click()
    expect(card(page, "recency_days")).to_be_visible()
    expect(page.locator("#view h1")).to_contain_text(str(log["CustomerID"].drop_nulls().n_unique()))


def test_k_method_scaling_and_sizes(shop):
    button(shop, "One group more").click()
    expect(names(shop)).to_have_count(4)
    expect(shop.locator("#moves tbody tr")).to_have_count(3)
    shop.get_by_role("button", name=re.compile("^2 groups: silhouette")).click()
    expect(names(shop)).to_have_count(2)

    shop.get_by_text("Method, scaling and sizes").click()
    shop.get_by_label("Scaling").select_option(label="by quartiles")
    enter(shop.get_by_label("Largest group"), "50%")
    expect(shop.locator("#groups tbody td.barred")).to_have_text(["50%", "50%"])
    enter(shop.get_by_label("Largest group"), "10")
    expect(shop.locator(".field:has(#option-max_size)").get_by_role("alert")).to_contain_text("--max-size")
    expect(shop.get_by_label("Largest group")).to_have_value("50%")
    expect(names(shop)).to_have_count(2)

    enter(shop.get_by_label("Largest group"), "")
    shop.get_by_label("Method").select_option(label="DBSCAN")
    expect(button(shop, "One group more")).to_be_disabled()
    expect(names(shop)).to_have_count(3)
    for name in "Evidence", "Figures", "Notes":
        view(shop, name)
        assert_accessible(shop)
    view(shop, "Download")
    expect(shop.locator("pre")).to_have_text("zentroid analyse shop.csv --method dbscan --scale robust --lang en")


def test_renaming_and_merging(shop):
    generated = names(shop).all_inner_texts()
    enter(names(shop).nth(2), "Big spenders")
    expect(shop.locator("article h3").nth(2)).to_contain_text("Big spenders")
    enter(names(shop).nth(0), "Big spenders")
    expect(shop.locator("#groups").get_by_role("alert")).to_contain_text("a name of its own")
    expect(names(shop)).to_have_text([*generated[:2], "Big spenders"])

    for number in 1, 2:
        shop.get_by_label(f"Select to merge: Group {number}").check()
    button(shop, "Merge the selected groups").click()
    expect(names(shop)).to_have_count(2)
    expect(names(shop).last).to_have_text("Big spenders")
    expect(shop.locator(".steps [aria-pressed=true]")).to_have_count(0)
    button(shop, "Separate the merged groups").click()
    expect(names(shop)).to_have_count(3)
    enter(names(shop).last, "")
    expect(names(shop)).to_have_text(generated)


def test_the_rows_of_a_group_and_of_a_dot(shop):
    rows = zentroid.analyse(SHOP).rows.with_row_index("row", 1)
    chart = shop.locator("#map")
    places, box = json.loads(chart.get_attribute("data-places")), chart.bounding_box()
    x, y = max(places)  # the farthest along the first component
    chart.hover(position={"x": x * box["width"], "y": y * box["height"]})
    shown = shop.locator("#dot dd").first
    row = rows.row(by_predicate=pl.col("customer") == shown.inner_text(), named=True)
    expect(shop.locator("#dot h3")).to_have_text(f"{row['group']}Row {row['row']}")
    chart.press("ArrowLeft")
    expect(shown).not_to_have_text(row["customer"])

    button(shop, "Show rows: Group 3").click()
    members = rows.filter(group=3).sort("revenue", descending=True)
    expect(shop.locator("#extent")).to_have_text(f"Rows 1 to 50 of {members.height}.")
    button(shop, "revenue").click()
    expect(shop.locator("[aria-sort=ascending]")).to_be_visible()
    shop.locator("[aria-sort] button").click()
    expect(shop.locator("#members tbody tr").first).to_contain_text(members["customer"][0])
    button(shop, "Next page").click()
    expect(shop.locator("#members tbody tr").first).to_contain_text(members["customer"][50])
    assert_accessible(shop)
    shop.get_by_label("Search the rows").fill(members["customer"][7].lower())
    expect(shop.locator("#members tbody th")).to_have_text([str(members["row"][7])])


def test_pinning_comparing_undoing_and_reloading(shop):
    button(shop, "Pin").click()
    enter(shop.get_by_label("Number of groups"), "5")
    expect(names(shop)).to_have_count(5)
    button(shop, "Undo").click()
    expect(names(shop)).to_have_count(3)
    shop.reload()
    expect(button(shop, "Pinned")).to_be_visible()
    shop.keyboard.press("Control+y")
    expect(names(shop)).to_have_count(5)

    view(shop, "Compare")
    expect(shop.locator(".versus tr", has_text="Groups").locator("td")).to_have_text(["3", "5"])
    expect(shop.locator("table.narrow tbody tr")).to_have_count(3)
    assert_accessible(shop)
    button(shop, "Go back to it").click()
    expect(names(shop)).to_have_count(3)


def test_downloads_and_the_copied_command_give_the_same_groups(page, tmp_path, monkeypatch):
    """With text that a page, a header or a shell could take for something else."""
    column, name = "<i>months</i>, $(x) 'y'", '-<img src=x> & "co" $HOME'
    table = subscribers()[0].rename({"months": column})
    table = table.with_columns(pl.col("coin").replace("heads", "<img src=y>"))
    table.write_csv(source := tmp_path / "<b>Q1 & 'ü' $x.csv")
    pick(page, source.name, source.read_bytes())
    page.get_by_label("Role: revenue").select_option(label="outcome")
    page.get_by_label("Role: hour").select_option(label="describes")
    enter(page.get_by_label("Number of groups"), "4")
    expect(names(page)).to_have_count(4)
    settled(page)
    for number in 2, 4:
        page.get_by_label(f"Select to merge: Group {number}").check()
    button(page, "Merge the selected groups").click()
    expect(names(page)).to_have_count(3)
    enter(names(page).first, name)
    expect(page.locator("article h3").first).to_contain_text(name)
    expect(page.locator("#source")).to_have_text(source.name)
    expect(card(page, column).locator("b")).to_have_text(column)
    view(page, "Rows")
    expect(page.locator("#members")).to_contain_text("<img src=y>")

    view(page, "Download")
    assert_accessible(page)
    report, workbook, rows, model = (downloaded(page, each, tmp_path) for each in page.locator(".files button").all())
    button(page, "Copy the command").first.click()
    expect(button(page, "Copied")).to_be_visible()
    program, *arguments = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert program == "zentroid" and main([*arguments, "--out", "again"]) == 0
    assert rows.name.endswith("Q1 & 'ü' $x-rows.csv") and zentroid.load(model).names[1] == name
    for file, again in (rows, "rows.csv"), (model, "model.json"), (report, "report.html"):
        assert file.read_bytes() == (tmp_path / "again" / again).read_bytes()
    assert workbook.read_bytes().startswith(b"PK")


def test_next_months_rows_are_assigned(shop, tmp_path):
    view(shop, "New rows")
    pick(shop, "other.csv", SHOP.drop("age").write_csv().encode())
    expect(shop.get_by_role("alert")).to_contain_text("age")
    drop(shop, "same.csv", SHOP.write_csv().encode())
    expect(shop.locator(".callout")).to_contain_text("No drift")
    later = SHOP.with_columns(pl.col("age") + 15)
    drop(shop, "june.csv", later.write_csv().encode())
    expect(shop.locator("#view .notes").first).to_contain_text("“age” has shifted")
    assert_accessible(shop)
    rows = downloaded(shop, button(shop, "Download the assigned rows"), tmp_path)
    with pytest.warns(zentroid.DriftWarning):
        assert pl.read_csv(rows)["group"].to_list() == zentroid.analyse(SHOP).model.assign(later)["group"].to_list()


def test_work_can_be_cancelled_superseded_and_taken_up_after_a_reload(shop):
    held = []
    shop.route("**/change?*", lambda route: held.append(route))
    button(shop, "One group more").click()
    button(shop, "Cancel").click()
    expect(shop.get_by_label("Number of groups")).to_have_value("3")

    shop.get_by_label("Role: age").select_option(label="describes")
    button(shop, "One group more").click()
    with shop.expect_request(lambda request: '"5"' in (request.post_data or "")):
        button(shop, "One group more").click()
    expect(button(shop, "Cancel")).to_be_visible()
    for route in reversed(held):
        route.continue_()
    expect(names(shop)).to_have_count(5)
    expect(shop.locator("#columns h2")).to_contain_text("2 of 4 used")
    button(shop, "Undo").click()
    expect(names(shop)).to_have_count(3)
    expect(shop.get_by_label("Number of groups")).to_have_value("3")

    button(shop, "One group fewer").click()
    expect(button(shop, "Cancel")).to_be_visible()
    with shop.expect_request("**/change?*"):
        shop.reload()
    shop.unroute_all(behavior="ignoreErrors")
    expect(names(shop)).to_have_count(2)


def test_a_click_that_ends_the_typing_means_the_changed_result(shop):
    held = []
    shop.route("**/change?*", lambda route: held.append(route))

    def click_during_work(control):
        with shop.expect_request("**/change?*"):
            control.click()
        expect(button(shop, "Cancel")).to_be_visible()
        held.pop().continue_()

    names(shop).first.fill("Regulars")
    click_during_work(button(shop, "Pin"))
    expect(shop.locator("article h3").first).to_contain_text("Regulars")
    expect(button(shop, "Pinned")).to_be_visible()

    view(shop, "Download")
    shop.get_by_label("Number of groups").fill("1")
    click_during_work(button(shop, "Copy the command").first)
    expect(button(shop, "Copied")).to_be_visible()
    assert "-k 1" in shop.evaluate("navigator.clipboard.readText()")
    shop.get_by_label("Number of groups").fill("3")
    with shop.expect_download() as download:
        click_during_work(shop.locator("#download-model"))
    saved = zentroid.load(download.value.path()).names
    assert len(saved) == 3 and saved[1] == "Regulars"

    shop.get_by_label("Number of groups").fill("7")
    button(shop, "Undo").click()
    expect(shop.get_by_label("Number of groups")).to_have_value("3")


def test_two_tabs_do_not_disturb_each_other(shop):
    with shop.expect_popup() as popup:
        shop.evaluate("open(location.href)")  # like a duplicated tab, it begins with a copy of the history
    button(popup.value, "One group more").click()
    expect(names(popup.value)).to_have_count(4)
    shop.reload()
    expect(names(shop)).to_have_count(3)
    expect(button(shop, "Redo")).to_be_disabled()


def test_in_german_and_in_a_narrow_window(shop):
    enter(names(shop).first, "Regulars")
    expect(shop.locator("article h3").first).to_contain_text("Regulars")
    shop.set_viewport_size({"width": 380, "height": 740})
    shop.get_by_role("link", name="Deutsch").click()
    expect(names(shop)).to_have_text(["Regulars", *list(zentroid.analyse(SHOP, lang="de").names.values())[1:]])
    button(shop, "Spalten, Verfahren und weitere Einstellungen").click()
    expect(shop.get_by_label("Rolle: age")).to_be_visible()
    assert_accessible(shop)
    for tab in shop.get_by_role("navigation").get_by_role("button").all():
        tab.click()
        settled(shop)
        assert shop.evaluate("document.documentElement.scrollWidth") <= 380
