"""Files in released/ were written by a release. They are never edited: every later release must open them."""

import json
from pathlib import Path
from typing import get_args

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zentroid
from zentroid.methods import METHODS
from zentroid.model.assigners import AnyAssigner
from zentroid.model.storage import to_json
from zentroid.model.variables import AnyVariable

RELEASED = Path(__file__).with_name("released")
MODELS = sorted(RELEASED.glob("*.json"))

pytestmark = pytest.mark.filterwarnings("ignore::zentroid.DriftWarning")


def leaves(node):
    if isinstance(node, dict | list):
        return [leaf for child in (node.values() if isinstance(node, dict) else node) for leaf in leaves(child)]
    return [node]


def test_each_kind_is_kept():
    models = [zentroid.load(path).saved for path in MODELS]
    assert {model.method for model in models} == set(METHODS)
    assert {type(model.assigner) for model in models} == set(get_args(AnyAssigner))
    assert {type(each) for model in models for each in model.preparation.variables} == set(get_args(AnyVariable))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_released_model_opens_whole_and_assigns_as_it_did(path):
    model, expected = zentroid.load(path), pl.read_csv(path.with_suffix(".csv"))
    content = json.loads(path.read_text("utf-8"))
    del content["format_version"]
    assert set(leaves(content)) <= set(leaves(json.loads(to_json(model.saved))))
    assigned = model.assign(expected.select(model.columns))
    assert (
        assigned.select("group", "group_name", "outlier").rows()
        == expected.select("group", "group_name", "outlier").rows()
    )
    for figure in {"distance", "probability"} & set(expected.columns):
        assert assigned[figure].to_list() == pytest.approx(expected[figure].to_list())


def test_a_released_recipe_rolls_up_as_it_did():
    assigned = zentroid.load(RELEASED / "v2-log.json").assign(RELEASED / "v2-log-lines.csv")
    expected = pl.read_csv(RELEASED / "v2-log.csv").drop("distance")
    assert assigned[expected.columns].rows() == expected.rows()


def test_a_group_is_renamed_in_an_editor(tmp_path):
    content = json.loads(MODELS[0].read_text("utf-8"))
    content["groups"][0]["name"] = "Stammgäste"
    (tmp_path / "model.json").write_text(json.dumps(content, ensure_ascii=False), "utf-8-sig", newline="\r\n")
    assert zentroid.load(tmp_path).names[1] == "Stammgäste"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b'{"format_version": 1, "method": "kme', "damaged"),
        (b"[1, 2]", "damaged"),
        (b"[" * 100_000, "damaged"),
        (b'{"format_version": 3, "anything": 1}', "newer zentroid"),
        (b"\x80\x04\x95", "UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_a_clear_message(content, message, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(zentroid.InputError, match=message):
        zentroid.load(tmp_path / "model.json")


ODD = st.sampled_from([None, 0, -1, 3, 2**70, 0.5, 1e308, -1e308, 1e-320, "", "x", "\0", True, [], [[]], [1.0], {}])


@settings(max_examples=300)
@given(st.data())
def test_any_damage_gives_a_result_or_an_input_error(tmp_path_factory, data):
    source = data.draw(st.sampled_from(MODELS))
    node = content = json.loads(source.read_text("utf-8"))
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4))):
            break
        node = node[key]
    if data.draw(st.integers(0, 4)):
        node[key] = data.draw(ODD)
    else:
        del node[key]
    path, rows = tmp_path_factory.getbasetemp() / "damaged.json", pl.read_csv(source.with_suffix(".csv"))
    path.write_text(json.dumps(content), "utf-8")
    try:
        model = zentroid.load(path)
        assert model.assign(rows).height == rows.height
        assert "SELECT" in model.to_sql("t")
    except zentroid.InputError as error:
        assert str(error).endswith(".")
