import shutil
from pathlib import Path

import numpy as np
import pytest
from kernels.processes import python

import zentroid
from zentroid.kernels import cache, simd, tiles
from zentroid.kernels.jit import kernel, on_compile

SMALL_KERNEL = """
    import sys
    import numpy as np
    from zentroid.algorithms.kmeans.prediction import distances
    from zentroid.kernels.jit import on_compile

    with on_compile(lambda: print("compiling")):
        print(distances(np.array([[3.0, 4.0]]), np.zeros((1, 2)))[0, 0], "numba.np.linalg" in sys.modules)
"""


def halve(value):
    return value / 2


def compiles(value=3):
    """Whether a new dispatcher, as a new process would have it, has to compile."""
    compiled = []
    with on_compile(lambda: compiled.append(True)):
        assert kernel(allocates=False)(halve)(value) == value / 2
    return bool(compiled)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache._config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def test_a_second_run_loads_the_kernel_without_the_compiler(tmp_path):
    assert python(SMALL_KERNEL, NUMBA_CACHE_DIR=tmp_path)[:2] == ["compiling", "5.0"]
    assert python(SMALL_KERNEL, NUMBA_CACHE_DIR=tmp_path) == ["5.0", "False"]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda code: code[:-9], lambda code: code[:900] + b"x" + code[901:]])
def test_a_damaged_file_mends_itself(folder, damage):
    assert compiles()
    (file,) = folder.rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_code_for_other_types_is_never_taken(folder):
    assert [compiles(3), compiles(3.5)] == [True, True]
    first, second = folder.rglob("*.nbc")
    shutil.copy(first, second)
    assert sorted([compiles(3), compiles(3.5)]) == [False, True]


def test_new_source_replaces_the_old_code(folder, monkeypatch):
    assert compiles()
    monkeypatch.setattr(cache, "_source_digest", lambda _: "upgraded")
    assert [compiles(), compiles()] == [True, False]
    assert ["upgraded" in file.name for file in folder.rglob("*.nbc")] == [True]


@pytest.mark.parametrize("changed", ["simd.py", "compiler.py"])
def test_a_change_in_an_imported_file_counts(tmp_path, monkeypatch, changed):
    before = cache._source_digest(Path(tiles.__file__))
    copy = shutil.copytree(Path(simd.__file__).parent, tmp_path / "kernels", ignore=shutil.ignore_patterns("__*"))
    with (copy / changed).open("a") as file:
        file.write("# upgraded\n")
    monkeypatch.setattr(cache, "_KERNELS", copy)
    assert cache._source_digest(copy / "tiles.py") != before


def test_kernels_import_each_other_in_the_one_way_that_the_cache_follows():
    sources = [path.read_text("utf-8") for path in Path(zentroid.__file__).parent.glob("kernels/**/*.py")]
    others = ("from .", "import zentroid", "from zentroid.kernels import")
    assert [line for source in sources for line in source.splitlines() if line.strip().startswith(others)] == []


def test_works_where_no_cache_can_be_written(folder):
    folder.rmdir()
    folder.touch()
    assert [compiles(np.float32(3)), compiles(np.float32(3))] == [True, True]
