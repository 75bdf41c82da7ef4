"""Prints pip constraints with every direct dependency at its lower bound, and the rest as in constraints.txt."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PINNED_BY_OTHERS = {"distributed", "llvmlite", "polars-runtime-32"}
# pandas is no dependency, but users pass its frames. The other two come with the older versions.
OLDER = {"pandas": "2.2.3", "pytz": "2026.6", "urllib3": "2.8.1"}

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
tested = dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE))
for requirement in [*project["dependencies"], *extras["dask"], *extras["delta"], *extras["spss"]]:
    name, version = re.match(r"([\w-]+).*?>=([\d.]+)", requirement).groups()
    tested[name] = version
print(*(f"{name}=={version}" for name, version in (tested | OLDER).items() if name not in PINNED_BY_OTHERS), sep="\n")
