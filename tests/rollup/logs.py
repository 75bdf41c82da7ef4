"""A generated log, and its roll-up written the obvious way."""

from collections import defaultdict

import numpy as np
import polars as pl


def invoice_lines(customers=300, seed=0):
    """Loyal, lapsed and new customers, with credit notes and lines that name no customer; and each one's kind."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=customers)
    who = np.repeat(np.arange(customers), rng.poisson(np.array([30, 8, 1])[kind]) + 1)
    day = rng.uniform(np.array([0, 0, 690])[kind[who]], np.array([730, 300, 730])[kind[who]]).astype(int)
    sign = np.where((rng.random(len(who)) < 0.03) & (kind[who] < 2), -1, 1)
    invoice = np.repeat(np.arange(len(who)), rng.integers(2, 5, len(who)))
    log = pl.DataFrame(
        {
            "InvoiceNo": [f"{'C' * int(sign[i] < 0)}{5000 + i}" for i in invoice],
            "CustomerID": 100 + who[invoice],
            "InvoiceDate": np.datetime64("2024-01-01") + day[invoice],
            "Product": [f"article {number}" for number in rng.integers(400, size=len(invoice))],
            "Quantity": rng.integers(1, 6, len(invoice)) * sign[invoice],
            "UnitPrice": rng.lognormal(2, 0.4, len(invoice)).round(2),
            "Channel": rng.choice(["shop", "web", "phone"], len(invoice)),
        }
    )
    anonymous = log.head(40).with_columns(CustomerID=pl.lit(None, pl.Int64), InvoiceNo="A" + pl.col("InvoiceNo"))
    return pl.concat([log, anonymous]), kind


def naive(log):
    """Per customer, in their order: recency, orders, amount, tenure, commonest channel."""
    lines, start, end = defaultdict(list), log["InvoiceDate"].min(), log["InvoiceDate"].max()
    for line in log.drop_nulls("CustomerID").iter_rows(named=True):
        lines[line["CustomerID"]].append(line)
    for customer, own in sorted(lines.items()):
        orders = {line["InvoiceNo"]: line["InvoiceDate"] for line in own if line["Quantity"] > 0}
        channels = [line["Channel"] for line in own]
        yield (
            customer,
            (end - max(orders.values(), default=start)).days,
            len(orders),
            round(sum(line["Quantity"] * line["UnitPrice"] for line in own), 2) + 0.0,
            (end - min(orders.values(), default=start)).days,
            max(sorted(set(channels)), key=channels.count),
        )
