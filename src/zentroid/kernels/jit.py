"""The one way to compile a kernel, and the one way to hand it an array."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import ArrayLike, DTypeLike

_njit: Any = numba.njit  # its annotations omit some options


def kernel(*, allocates: bool) -> Callable[[Callable[..., Any]], Any]:
    """Compile on first call, without the GIL or fast math, and keep the machine code where something is writable.

    A kernel that makes no arrays is spared reference counting: it compiles, loads and runs faster.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = _njit(
            function, nogil=True, fastmath=False, error_model="numpy", no_cfunc_wrapper=True, _nrt=allocates
        )
        with suppress(RuntimeError):  # Numba's word for "no writable cache folder"
            compiled._cache = _CacheAcrossFiles(function, allocates)
        return compiled

    return decorate


def step(function: Callable[..., Any]) -> Any:
    """A part of a kernel that makes no arrays. It is inlined by LLVM, and not callable from Python.

    It is compiled anew for each constant and each width of integer that it is given, so callers pass `np.intp`.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True, "_nrt": False}
    return _njit(function, fastmath=False, error_model="numpy", **options)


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


class _CacheAcrossFiles(FunctionCache):
    """Numba's own cache misses a change to a helper in another file, and a change of bounds checking."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy's BLAS; finished code needs the allocator at most.
        if self._allocates:
            rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk must not cost the result
            self._save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        sources = _digest(self._py_func.__module__)
        return (*super()._index_key(sig, codegen), sources, numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]


@cache
def _digest(module_name: str) -> str:
    """A hash of a kernel module and of the kernel modules that it imports functions from."""
    module = sys.modules[module_name]
    homes = {str(getattr(value, "__module__", "")) for value in vars(module).values()}
    imported = sorted(home for home in homes - {module_name} if home.startswith(f"{__package__}."))
    source = Path(str(module.__file__)).read_bytes()
    return hashlib.sha256(source + "".join(map(_digest, imported)).encode()).hexdigest()
