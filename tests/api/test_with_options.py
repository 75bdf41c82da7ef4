import numpy as np
import polars as pl
import pytest

import zentroid
from zentroid.api.progress import Progress


@pytest.fixture(scope="module")
def first():
    return zentroid.analyse(zentroid.PENGUINS)


class Stages(Progress, list):
    def stage(self, code):
        self.append(code)


@pytest.mark.parametrize(
    ("changes", "first_stage"),
    [
        ({"k": 5}, "selection"),
        ({"k": 14}, "selection"),
        ({"method": "ward", "k": 4}, "selection"),
        ({"method": "dbscan"}, "selection"),
        ({"scale": "robust"}, "audit"),
        ({"exclude": "body_mass_g"}, "audit"),
        ({"seed": 3}, "sample"),
        ({"names": ["a", "b", "c"], "lang": "de"}, "profile"),
        ({"na": ["3750", "NA"]}, "read"),
    ],
    ids=str,
)
def test_a_change_gives_the_fresh_result_from_the_first_stage_that_it_touches(first, changes, first_stage):
    stages = Stages()
    changed, fresh = first.changed(changes, stages), zentroid.analyse(zentroid.PENGUINS, **changes)
    assert stages[0] == first_stage
    assert changed.to_dict() == fresh.to_dict()
    assert changed.rows.equals(fresh.rows)
    assert changed.model.saved == fresh.model.saved


def test_none_takes_an_option_away_and_the_first_analysis_stays(first):
    before = first.to_dict()
    assert first.with_options(k=6).with_options(k=None).to_dict() == before == first.to_dict()


def test_a_streamed_table_stays_open_until_its_last_analysis_is_closed(tmp_path):
    rng = np.random.default_rng(0)
    for part in range(2):
        pl.DataFrame(rng.normal(size=(300, 2))).write_parquet(tmp_path / f"{part}.parquet")
    with zentroid.analyse(tmp_path, k=2) as first:
        second = first.with_options(k=3)
    assert second.rows["group"].max() == 3
    with pytest.raises(zentroid.InputError, match="closed"):
        first.with_options(k=4)
