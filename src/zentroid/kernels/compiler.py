"""A shorter way through Numba's compiler, which saves a first run about a third of its wait.

Left alone, Numba optimises every function three times and turns it into machine code, even one that is only ever
inlined. Here a kernel is optimised once, together with its steps.

This file and `cache.py` lean on Numba's internals. `pyproject.toml` therefore bounds Numba's version, and
`tests/kernels/test_compiler.py` checks what they assume.
"""

import gc
from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes


class _Compiler(Compiler):
    def define_pipelines(self) -> Any:
        """Without the passes for nested functions and for fusing array expressions. Kernels have neither."""
        (pipeline,) = super().define_pipelines()
        pipeline.passes[:] = [
            entry for entry in pipeline.passes if entry[0] not in (InlineClosureLikes, NopythonRewrites)
        ]
        return [pipeline]


class KernelCompiler(_Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and frees hardly any before it ends
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class StepCompiler(_Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.library = StepLibrary(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        # Numba finds a callee by its entry point, a built-in function. A step has none, so any new one stands in.
        entry_point = object().__sizeof__
        context.insert_user_function(entry_point, result.fndesc, [result.library])
        return result._replace(entry_point=entry_point)


class _Library(JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._final_module.data_layout


class KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(2)
        options.loop_vectorization = True
        options.loop_unrolling = options.slp_vectorization = False  # kernels spell out their vectors
        builder = binding.create_pass_builder(self.codegen._tm, options)
        inlining = binding.create_new_module_pass_manager()
        inlining.add_always_inliner_pass()
        inlining.add_sroa_pass()
        inlining.add_simplify_cfg_pass()
        inlining.run(self._final_module, builder)
        builder.getModulePassManager().run(self._final_module, builder)


class StepLibrary(_Library):
    """Keeps a step's code as it was emitted, for kernels to link."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
