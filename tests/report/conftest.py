import numpy as np
import polars as pl
import pytest
from examples import SUBSCRIBER_OPTIONS, customers, load_curves, rings, subscribers, towns

import zentroid
from zentroid.api.demo import PENGUINS


@pytest.fixture(scope="session")
def customer_result():
    return zentroid.analyse(customers().rename({"umsatz": "Umsatz [CHF]"}), compare="gruppe_wahr").result


@pytest.fixture(scope="session")
def penguin_result():
    return zentroid.analyse(PENGUINS, k=3, pca=2).result


@pytest.fixture(scope="session")
def ring_result():
    return zentroid.analyse(rings()).result


@pytest.fixture(scope="session")
def noise_result():
    return zentroid.analyse(np.random.default_rng(0).normal(size=(300, 4))).result


@pytest.fixture(scope="session")
def marked_up_result():
    """Every text that a user can give looks like HTML, mathematics or Rich's markup."""
    table = customers().rename({"besuche": "<b id=x>$a_{$", "umsatz": "[bold]u[/x] {0}", "gruppe_wahr": "<i id=x>"})
    table = table.with_columns("<u id=x>$" + pl.col("<i id=x>") + "^^$", key=pl.format("<s id=x>{}", pl.row_index()))
    names = ["<script id=x>", "$\\frac{$", "[red]\x1b[31m顧客"]
    return zentroid.analyse(table, k=3, compare="<i id=x>", names=names).result


@pytest.fixture(scope="session")
def large_result():
    """Many groups, and many columns with long names."""
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(45, 120)) * 2, 70, axis=0) + rng.normal(size=(3150, 120))
    names = [f"Sozialversicherungspflichtig Beschäftigte am 30.06.2020 - Wirtschaftszweig {i} (%)" for i in range(120)]
    return zentroid.analyse(pl.DataFrame(values, schema=names), k=45, method="kmeans", starts=1).result


@pytest.fixture(scope="session")
def subscriber_result():
    """Every type of column, and outcomes."""
    return zentroid.analyse(subscribers()[0], **SUBSCRIBER_OPTIONS).result


@pytest.fixture(scope="session")
def curve_result():
    return zentroid.analyse(load_curves(), row_scale="share", k=3).result


@pytest.fixture(scope="session")
def town_result():
    return zentroid.analyse(towns(), k=3).result
