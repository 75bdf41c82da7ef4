"""The samples hold one small table with a total, written by xlwt and odfpy."""

from pathlib import Path

import pytest

from zentroid import read_table


@pytest.mark.parametrize("name", ["towns.xls", "towns.ods"])
def test_native_numbers_are_read_as_they_are(name):
    table = read_table(Path(__file__).with_name("samples") / name)
    assert table.to_dict(as_series=False) == {"Ort": ["Köln", "Bonn"], "Größe": [1.125, 3.75], "Anzahl": [3, 4]}
