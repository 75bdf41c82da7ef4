"""Kernels' machine code, kept on disk for later runs.

Numba's own cache misses changes in other files, can pair a new index with old code, fails on a damaged file, and
ignores a folder that it may read but not write. Here a file is named after all that went into it, and has a checksum.
"""

import hashlib
import inspect
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

_config: Any = numba.config
_KERNELS = Path(__file__).parent
_CHECKSUM_BYTES = 32


class KernelCache(NullCache):
    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        self._source, self._allocates = Path(inspect.getfile(function)), allocates
        self._name = f"{self._source.stem}.{function.__name__}"
        self._version = _source_digest(self._source)  # now, since an upgrade may replace the files while we run

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy's BLAS; finished code needs the allocator at most.
        if self._allocates:
            rtsys.initialize(target_context)
        for path in self._paths(sig, target_context.codegen()):
            with suppress(OSError):
                content = path.read_bytes()
                checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == _checksum(path, code):
                    return CompileResult._rebuild(target_context, *pickle.loads(code))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Into the first folder that takes it. A full disk must not cost the result."""
        if cres.library.has_dynamic_globals:  # addresses in this process
            return
        code = dumps(cres._reduce())
        for path in self._paths(sig, cres.codegen):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_suffix(f".{uuid4().hex[:8]}.nbc")
                draft.write_bytes(_checksum(path, code) + code)
                draft.replace(path)
                for other in path.parent.glob(f"{self._name}.*.nbc"):
                    if self._version not in other.name:
                        other.unlink()
                return

    def _paths(self, sig: Any, codegen: Any) -> list[Path]:
        compiler = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, _config.BOUNDSCHECK
        name = f"{self._name}.{self._version}.{_digest(repr((sig, codegen.magic_tuple(), compiler)))}.nbc"
        installation = f"zentroid-{_digest(str(self._source.parent))}"
        if _config.CACHE_DIR:
            return [Path(_config.CACHE_DIR, installation, name)]
        return [self._source.parent / "__pycache__" / name, Path(user_cache_dir("numba", False), installation, name)]


@cache
def _source_digest(path: Path) -> str:
    """Of a file, and of the files in this package that it imports from, directly or not."""
    source = path.read_text("utf-8")
    imported = re.findall(rf"^from {__package__}\.([\w.]+) import", source, re.MULTILINE)
    files = [_KERNELS.joinpath(*module.split(".")).with_suffix(".py") for module in imported]
    return _digest(source + "".join(map(_source_digest, files)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()
