"""Measure zentroid beside its peers (the `bench` extra; those not installed are left out), and print Markdown."""

import argparse
import pkgutil
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from zentroid.blocks.threads import thread_count


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    topics = [module.name for module in modules if module.name not in ("__main__", "frame", "real")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="topic", help=f"{', '.join(topics)}, or how they begin")
    asked = tuple(parser.parse_args().topics or topics)
    chosen = [topic for topic in topics if topic.startswith(asked)]
    if unknown := [word for word in asked if not any(topic.startswith(word) for topic in topics)]:
        parser.error(f"no such topic: {', '.join(sorted(unknown))}; there are {', '.join(topics)}")
    versions = ", ".join(f"{name} {version(name)}" for name in ("zentroid", "numba", "scikit-learn"))
    print(f"{thread_count()} threads on {platform.machine()}; {versions}")
    for topic in chosen:
        import_module(f"benchmarks.{topic}").run()


if __name__ == "__main__":
    main()
