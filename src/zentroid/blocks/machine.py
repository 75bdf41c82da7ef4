"""The cores and the memory that this process may use. Containers, systemd and SLURM limit both by control groups."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count() or 1
    return math.ceil(min(cores, _cpu_quota()))


def available_memory() -> int:
    """In bytes: what is free, but no more than a control group allows beyond what this process holds."""
    limits = _settings("memory", "memory.max") + _settings("memory", "memory.high")
    limits += _settings("memory", "memory.limit_in_bytes")
    held = psutil.Process().memory_info().rss
    return min([psutil.virtual_memory().available, *(max(limit - held, 0) for (limit,) in limits)])


@cache
def _cpu_quota() -> float:
    """In cores. Version 2 of control groups keeps quota and period in one file, version 1 in two."""
    quotas = _settings("cpu", "cpu.max") + _settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min((quota / period for quota, period in quotas if quota > 0), default=math.inf)


def _settings(controller: str, *files: str) -> list[list[int]]:
    """The numbers in these files, for each control group around this process that sets them."""
    settings = []
    with suppress(OSError):  # not Linux
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(path.lstrip("/"))
                for folder in (_GROUPS / controllers / enclosing for enclosing in (group, *group.parents)):
                    with suppress(OSError, ValueError):  # no such file, or "max" in it
                        settings.append([int(word) for file in files for word in (folder / file).read_text().split()])
    return settings
