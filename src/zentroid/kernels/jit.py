"""The one way to compile a kernel, and the one way to hand it an array."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
import numpy as np
from numba.core import event
from numpy.typing import ArrayLike, DTypeLike

from zentroid.kernels.cache import KernelCache
from zentroid.kernels.compiler import KernelCompiler, StepCompiler

_njit: Any = numba.njit  # its annotations omit some options
_OPTIONS = {"fastmath": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(*, allocates: bool) -> Callable[[Callable[..., Any]], Any]:
    """Compile on first call, without the GIL or fast math, and keep the machine code where something is writable.

    A kernel that makes no arrays is spared reference counting: it compiles, loads and runs faster.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = _njit(function, nogil=True, _nrt=allocates, pipeline_class=KernelCompiler, **_OPTIONS)
        with suppress(OSError):  # without its source file, nothing could tell when the code is stale
            compiled._cache = KernelCache(function, allocates)
        return compiled

    return decorate


def step(function: Callable[..., Any]) -> Any:
    """A part of a kernel that makes no arrays. It is inlined by LLVM, and not callable from Python.

    It is compiled anew for each constant and each width of integer that it is given, so callers pass `np.intp`.
    """
    options = {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}
    return _njit(function, pipeline_class=StepCompiler, **options, **_OPTIONS)


def readonly(array: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
    """A C-contiguous read-only view, because every other layout would compile the kernel again."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Call back once, from any thread, when a kernel starts to compile. Loading one from the cache does not count."""
    with event.install_listener("numba:compile", _FirstCompile(callback)):
        yield


class _FirstCompile(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self.waiting = [callback]

    def on_start(self, _: event.Event) -> None:
        if self.waiting:  # Numba holds its compiler lock
            self.waiting.pop()()

    def on_end(self, _: event.Event) -> None:
        pass
