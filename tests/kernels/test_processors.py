"""Processes that compile for another vector width, as on a cluster of unlike machines."""

import pickle

import numpy as np
import pytest
from kernels.processes import python
from kmeans import naive
from llvmlite import binding

from zentroid.algorithms.kmeans import search
from zentroid.algorithms.kmeans.assignment import Block
from zentroid.kernels.simd import WIDE

HOST = binding.get_host_cpu_features()
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
X = naive.blobs(5001, 11, 6, 3)


def test_a_block_made_for_one_vector_width_is_used_under_another(tmp_path):
    steps, file = [X[None, :70] * shrink for shrink in (1, 0.99, 0.98)], tmp_path / "block"
    block = Block.of((X, None), steps[0].shape)
    block.assign(steps[0])
    file.write_bytes(pickle.dumps((block, steps)))
    code = f"""
        import pathlib, pickle
        from zentroid.algorithms.kmeans.assignment import Block
        file = pathlib.Path({str(file)!r})
        block, steps = pickle.loads(file.read_bytes())
        blocks = block, Block.of((block.X, None), steps[0].shape)
        for block in blocks:
            block.assign(steps[1])
        file.write_bytes(pickle.dumps(blocks))
    """
    python(code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="", NUMBA_BOUNDSCHECK=1)
    for block in pickle.loads(file.read_bytes()):
        for centers in steps[1:]:
            sizes, labels = block.assign(centers)[0, :, -2], naive.squares(X, centers[0]).argmin(axis=1)
            np.testing.assert_array_equal(block.labels(0), labels)
            np.testing.assert_array_equal(sizes, np.bincount(labels, minlength=70))


@pytest.mark.skipif(not WIDE, reason="needs a processor that has both AVX-512 and AVX2")
def test_avx2_gives_the_bits_of_avx512(tmp_path):
    np.save(tmp_path / "rows.npy", X)
    code = f"""
        import numpy as np
        from zentroid.algorithms.kmeans import search
        for k in 12, 300:
            print(search(np.load({str(tmp_path / "rows.npy")!r}), k, starts=2, seed=0).best.centers.tobytes().hex())
    """
    there = python(code, **AVX2, NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR")
    assert there == [search(X, k, starts=2, seed=0).best.centers.tobytes().hex() for k in (12, 300)]


@pytest.mark.skipif(not HOST.get("avx"), reason="no AVX to switch off")
def test_switching_avx_off_is_noticed(monkeypatch):
    monkeypatch.delenv("NUMBA_CPU_FEATURES", raising=False)
    assert python("from zentroid.kernels.simd import WIDE; print(WIDE)", NUMBA_ENABLE_AVX=0) == ["False"]
