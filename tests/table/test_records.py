"""JSON and ARFF."""

import json

import pytest

from zentroid import InputError
from zentroid.table import open_table

RECORDS = [{"name": "Zürich", "n": 1, "x": 1.125}, {"name": "Bern", "x": 2, "n": None}]
COLUMNS = {"name": ["Zürich", "Bern"], "n": [1, None], "x": [1.125, 2]}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        "// exported\n```json\n" + json.dumps(RECORDS) + "\n```\n",
        json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
        json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
        "\r\n\r\n".join(map(json.dumps, RECORDS)),
        json.dumps({"count": 2, "links": [{"next": None}], "result": {"records": RECORDS}}),
        json.dumps(RECORDS).replace("null", "NaN"),
        json.dumps(RECORDS).replace(', "n": null', ""),
        json.dumps(RECORDS).replace("null", '"n/a"').replace("1.125", '"1.125"').replace(": 1,", ': "1",'),
    ],
    ids=range(9),
)
def test_json_records(read, content):
    assert read(content) == COLUMNS


def test_a_single_nested_record(read):
    assert read('{"id": 7, "home": {"zip": "01067"}, "tags": ["a"]}') == {
        "id": [7],
        "home.zip": ["01067"],
        "tags": ['["a"]'],
    }


def test_an_odd_json_cell_is_a_stray(saved):
    with open_table(saved('{"a": 1, "b": 1}\n{"a": 2.5, "b": 2}\n{"a": "ca. 3", "b": 3}')) as table:
        assert "Line 3, column a: “ca. 3”" in str(table.strays["a"].error)
        assert table.parts[0].read()["b"].to_list() == [1, 2, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": }', "JSON.*line 2"),
        ("[[1, 2], [3, 4]]", "no list of records"),
        ('{"a": {"0": 1, "1": 2}}', "no list of records"),
        ("[" * 100_000, "JSON"),
    ],
    ids=range(4),
)
def test_other_json_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


ARFF = (
    "% a comment\n" * 50 + "@RELATION shops\n@attribute 'floor area' real\n@attribute kind {1,b}\n@data\n1.5,1\n?,?\n"
)


def test_arff(read):
    assert read(ARFF) == {"floor area": [1.5, None], "kind": ["1", None]}
    with pytest.raises(InputError, match="ARFF"):
        read(ARFF.replace("{1,b}", "string"))
