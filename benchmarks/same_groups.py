"""Whether a change moves any fitted row to another group.

    python -m benchmarks.same_groups FOLDER RECORD.npz

The first run analyses every table below FOLDER with default options and records the groups. Later runs compare.
"""

import sys
from pathlib import Path

import numpy as np

import zentroid

SUFFIXES = (".csv", ".xlsx", ".parquet", ".sav", ".data.gz")


def fitted_groups(path: Path) -> np.ndarray:
    """A group number per row: 0 for a row that was not fitted, and none at all for a table that is refused."""
    try:
        rows = zentroid.analyse(np.loadtxt(path) if path.name.endswith(".data.gz") else path).rows
    except zentroid.InputError:
        return np.empty(0, int)
    return rows["group"].fill_null(0).to_numpy() * rows["fitted"].to_numpy()


def main(folder: Path, record: Path) -> int:
    paths = sorted(path for path in folder.rglob("*") if path.name.endswith(SUFFIXES))
    groups = {path.relative_to(folder).as_posix(): fitted_groups(path) for path in paths}
    if not record.exists():
        np.savez_compressed(record, **groups)
        print(f"Recorded {len(groups)} tables.")
        return 0
    before = np.load(record)
    changed = [name for name in groups if not np.array_equal(before[name], groups[name])]
    for name in changed:
        print(name, f"{np.sum(before[name] != groups[name])} rows" if len(before[name]) == len(groups[name]) else "")
    print(f"{len(groups) - len(changed)} of {len(groups)} tables have the same groups.")
    return int(bool(changed))


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
