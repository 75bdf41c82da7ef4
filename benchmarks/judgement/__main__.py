"""The judgement's error rates: on generated tables, or on a folder of labelled sets."""

import argparse
from pathlib import Path

from benchmarks.judgement import labelled_sets, real_tables, run

parser = argparse.ArgumentParser("python -m benchmarks.judgement", description=__doc__)
parser.add_argument(
    "folder", nargs="?", type=Path, help="holds name.data.gz and name.labels0.gz for each set, or CSV files"
)
parser.add_argument("--seed", type=int, default=0, help="of the generated tables")
parser.add_argument("--draws", type=int, default=10, help="tables of each kind with known groups")
arguments = parser.parse_args()
if arguments.folder is None:
    run(arguments.seed, arguments.draws)
elif any(arguments.folder.glob("*.data.gz")):
    labelled_sets(arguments.folder)
elif any(arguments.folder.glob("*.csv")):
    real_tables(arguments.folder)
else:
    parser.error(f"{arguments.folder} holds no file named *.data.gz or *.csv")
