"""What `compiler.py`, `cache.py` and `jit.py` assume of Numba. Run these before raising the bound on its version."""

import gc

import numba
import numpy as np
import pytest
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary

from zentroid.kernels.cache import KernelCache
from zentroid.kernels.compiler import KernelLibrary, StepLibrary
from zentroid.kernels.jit import kernel, step


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


@step
def twice(value):
    return 2 * value


def add_twice(values):
    return twice(values[0]) + twice(len(values))


def ones(count):
    return np.ones(count)


def test_every_method_that_is_replaced_exists():
    replaced = {name for library in KernelLibrary.__base__.__subclasses__() for name in vars(library)}
    replaced |= set(vars(StepLibrary.__base__))
    assert [name for name in replaced if not hasattr(JITCodeLibrary, name)] == []
    assert isinstance(numba.njit(add_twice)._cache, NullCache)
    assert {"load_overload", "save_overload"} <= vars(NullCache).keys() & vars(KernelCache).keys()


def test_steps_are_inlined_and_nothing_is_counted():
    compiled = kernel(allocates=False)(add_twice)
    assert compiled(np.array([1.5, 0])) == 7
    (result,) = compiled.overloads.values()
    assert isinstance(result.library, KernelLibrary)
    body = str(result.library.get_function(result.fndesc.llvm_func_name))
    assert "fmul" in body
    assert not [line for line in body.splitlines() if " call " in line and ("twice" in line or "NRT_" in line)]
    assert gc.isenabled()


def test_a_kernel_may_allocate_also_from_the_cache():
    assert [kernel(allocates=True)(ones)(2).tolist() for _ in range(2)] == [[1, 1]] * 2
