import pytest

from zentroid.errors import InputError
from zentroid.report.labels import clipped, labels
from zentroid.report.language import Language

ENGLISH, GERMAN = Language("en"), Language("de")


@pytest.mark.parametrize(
    ("value", "decimals", "english", "german"),
    [
        (1358.24, 1, "1,358.2", "1.358,2"),
        (-2.5, 2, "−2.50", "−2,50"),
        (-0.001, 1, "0.0", "0,0"),
        (3e20, 0, "3.000e+20", "3,000e+20"),
        (float("nan"), 1, "–", "–"),
    ],
)
def test_numbers(value, decimals, english, german):
    assert (ENGLISH.number(value, decimals), GERMAN.number(value, decimals)) == (english, german)


def test_a_share_is_never_rounded_to_nothing_or_everything():
    assert [ENGLISH.percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<\u00a01%", ">\u00a099%", "100%"]
    assert GERMAN.percent(0.836, 1) == "83,6\u00a0%"


def test_lists():
    assert GERMAN.listed("abc") == "a, b und c"
    assert ENGLISH.listed("abcdef", 4) == "a, b, c and 3 more"
    assert ENGLISH.listed("ab", total=30) == "a, b and 28 more"


def test_errors_come_in_german():
    error = InputError("Row {line} is empty, so it holds no column names. Check --header-row.", line=12000)
    assert GERMAN.error(error).startswith("Zeile 12000 ist leer")
    assert ENGLISH.error(error) == str(error)


def test_german_errors_have_german_numbers_except_where_they_are_typed():
    error = InputError("{rows}: {size} GB, --eps {eps}", rows=50000, size=1.5, eps=0.25)
    assert GERMAN.error(error) == "50.000: 1,5 GB, --eps 0.25"


@pytest.mark.parametrize(("locale", "code"), [("de_CH.UTF-8", "de"), ("fr_FR.UTF-8", "en"), ("C", "en")])
def test_the_locale_chooses_the_language(monkeypatch, locale, code):
    monkeypatch.delenv("LANGUAGE", raising=False)
    monkeypatch.setenv("LC_ALL", locale)
    assert Language().code == code


@pytest.mark.parametrize(
    ("column", "text", "unit"),
    [
        ("Umsatz [CHF]", "Umsatz", "CHF"),
        ("bill_length_mm", "bill length", "mm"),
        ("Fläche (km²)", "Fläche", "km²"),
        ("CO(GT)", "CO(GT)", ""),
    ],
)
def test_units_come_from_the_header(column, text, unit):
    label = labels([column])[column]
    assert (label.short, label.unit) == (text, unit)


def test_shortened_labels_stay_distinct():
    stem = "Sozialversicherungspflichtig Beschäftigte am 30.06.2020 in den Gemeinden des Landes"
    columns = [f"{stem} - Handel", f"{stem} - Verkehr", f"{stem} 1 {stem}", f"{stem} 2 {stem}", "a [m]", "a [s]"]
    shorts = [label.short for label in labels(columns).values()]
    assert len(set(shorts)) == len(columns)
    assert max(map(len, shorts)) <= 76


def test_control_characters_are_dropped():
    assert clipped("a\x1b[31m\nb", 20) == "a [31m b"
