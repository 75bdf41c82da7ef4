"""Vector instructions on the 32 rows of a leaf, one row a lane. A set of lanes is the bits of an integer.

LLVM maps these vectors onto whatever registers the processor has. Distances are *reduced*: Euclidean ones stay squared.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 32
CHEBYSHEV, MANHATTAN, EUCLIDEAN = 0, 1, 2

_WORD, _HALF_WORD = ir.IntType(64), ir.IntType(32)
_FUSE = ("contract",)
_STRIDE = 16  # narrower rows are summed in column order, which rounds as SciPy and scikit-learn do


def _instruction(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make `write(code, *arguments)` callable from kernels. Arrays arrive as `_Array`, scalars as LLVM values."""

    def decorate(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            code = _Code(context, builder)
            return write(code, *map(code.adopt, signature.args[0], cgutils.unpack_tuple(builder, packed[0])))

        def declare(typing_context: Any, *arguments: Any) -> Any:
            return result(types.StarArgTuple.from_types(arguments)), generate

        declare.__name__, declare.__doc__ = write.__name__, write.__doc__
        return intrinsic(declare)

    return decorate


@_instruction(types.int64)
def near_box(code: "_Code", tiles: Any, leaf: Any, boxes: Any, node: Any, limits: Any, rarity: Any, norm: Any) -> Any:
    """The lanes of a leaf whose distance to a node's box is at most `limits[0] + limits[1] * rarity`."""

    def gaps(column: Any) -> list[Any]:
        rows = tiles.vector(leaf, column, 0)
        low, high = (code.spread(boxes.item(node, side, column)) for side in (0, 1))
        return [code.fsub(rows, code.larger(low, code.smaller(high, rows)))]

    (total,) = code.by_norm(norm, lambda kind: code.fold(kind, 0, tiles.shape[1], gaps, [tiles.zeros()], _FUSE))
    allowance = code.fmul(limits.vector(1, 0), code.spread(rarity))
    return code.within(total, code.fadd(limits.vector(0, 0), allowance))


@_instruction(types.UniTuple(types.int64, 2))
def near_rows(
    code: "_Code", tiles: Any, leaf: Any, others: Any, home: Any, a: Any, b: Any, limits: Any, rarity: Any, norm: Any
) -> Any:
    """The lanes of a leaf within the limit of lane `a` of `others[home]`, and of lane `b`: two keep the core busy."""

    def gaps(column: Any) -> list[Any]:
        rows = tiles.vector(leaf, column, 0)
        return [code.fsub(rows, code.spread(others.item(home, column, lane))) for lane in (a, b)]

    totals = code.by_norm(norm, lambda kind: code.fold(kind, 0, tiles.shape[1], gaps, [tiles.zeros()] * 2, _FUSE))
    reach = [code.fadd(limits.item(0, lane), code.fmul(limits.item(1, lane), rarity)) for lane in (a, b)]
    return cgutils.pack_array(code.builder, list(map(code.within, totals, map(code.spread, reach))))


@_instruction(types.float64)
def distance(code: "_Code", rows: Any, i: Any, others: Any, j: Any, norm: Any) -> Any:
    """The exact reduced distance from `rows[i]` to `others[j]`."""
    strides = code.udiv(rows.shape[1], _WORD(_STRIDE))

    def wide_gaps(stride: Any) -> list[Any]:
        column = code.mul(stride, _WORD(_STRIDE))
        return [code.fsub(rows.vector(i, column, width=_STRIDE), others.vector(j, column, width=_STRIDE))]

    def gaps(column: Any) -> list[Any]:
        return [code.fsub(rows.item(i, column), others.item(j, column))]

    def measure(kind: int) -> list[Any]:
        head = cgutils.alloca_once_value(code.builder, ir.DoubleType()(0))
        with code.if_then(code.icmp_signed(">", strides, _WORD(0))):
            (parts,) = code.fold(kind, 0, strides, wide_gaps, [rows.zeros(_STRIDE)], _FUSE)
            code.store(code.across(parts, code.larger if kind == CHEBYSHEV else code.fadd), head)
        return code.fold(kind, code.mul(strides, _WORD(_STRIDE)), rows.shape[1], gaps, [code.load(head)], ())

    return code.by_norm(norm, measure)[0]


@_instruction(types.int64)
def lanes_equal(code: "_Code", values: Any, start: Any, value: Any) -> Any:
    """Which of the 32 integers from `values[start]` on equal `value`."""
    return code.bits(code.icmp_signed("==", values.vector(start), code.spread(value)))


@_instruction(types.int64)
def first_lane(code: "_Code", lanes: Any) -> Any:
    """The lowest lane of a set that is not empty; `lanes &= lanes - 1` removes it."""
    return code.cttz(lanes, cgutils.true_bit)


@_instruction(types.boolean)
def replace_if(code: "_Code", values: Any, index: Any, expected: Any, new: Any) -> Any:
    """Atomically set `values[index]` if it still is `expected`, and say whether it was."""
    return code.extract_value(code.cmpxchg(values.address(index), expected, new, "seq_cst"), 1)


class _Code:
    """LLVM's instruction builder, with the few compound steps that the instructions above share."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.builder, name)

    def adopt(self, kind: Any, value: Any) -> Any:
        return _Array(self, kind, value) if isinstance(kind, types.Array) else value

    def spread(self, scalar: Any) -> Any:
        empty = ir.VectorType(scalar.type, LANES)(None)
        first = self.insert_element(empty, scalar, _HALF_WORD(0))
        return self.shuffle_vector(first, empty, ir.VectorType(_HALF_WORD, LANES)(None))

    def larger(self, a: Any, b: Any) -> Any:
        return self.select(self.fcmp_ordered(">", a, b), a, b)

    def smaller(self, a: Any, b: Any) -> Any:
        return self.select(self.fcmp_ordered("<", a, b), a, b)

    def bits(self, flags: Any) -> Any:
        return self.zext(self.bitcast(flags, ir.IntType(LANES)), _WORD)

    def within(self, totals: Any, limits: Any) -> Any:
        """NaN, the trace of an overflow, counts as within: the exact distance then decides."""
        return self.bits(self.fcmp_unordered("<=", totals, limits))

    def across(self, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
        while (half := vector.type.count // 2) > 0:
            picks = [ir.VectorType(_HALF_WORD, half)(list(range(start, start + half))) for start in (0, half)]
            vector = combine(*(self.shuffle_vector(vector, vector, pick) for pick in picks))
        return self.extract_element(vector, _HALF_WORD(0))

    def fold(self, norm: int, start: Any, stop: Any, gaps: Any, totals: list[Any], flags: Any) -> list[Any]:
        """Add `gaps(column)` to the totals for each column, as the norm prescribes."""
        slots = [cgutils.alloca_once_value(self.builder, total) for total in totals]
        with cgutils.for_range(self.builder, stop, start=_word(start)) as loop:
            for slot, gap in zip(slots, gaps(loop.index), strict=True):
                if norm == EUCLIDEAN:
                    total = self.fadd(self.load(slot), self.fmul(gap, gap, flags=flags), flags=flags)
                else:
                    combine = self.fadd if norm == MANHATTAN else self.larger
                    total = combine(self.load(slot), self.larger(gap, self.fneg(gap)))
                self.store(total, slot)
        return [self.load(slot) for slot in slots]

    def by_norm(self, norm: Any, measure: Callable[[int], list[Any]]) -> list[Any]:
        """Write `measure` once for each norm, and choose among them at run time."""
        blocks = {kind: self.append_basic_block() for kind in (EUCLIDEAN, MANHATTAN, CHEBYSHEV)}
        end, switch, outcomes = self.append_basic_block(), self.switch(norm, blocks[EUCLIDEAN]), []
        for kind, block in blocks.items():
            switch.add_case(kind, block)
            self.position_at_end(block)
            outcomes.append((measure(kind), self.block))
            self.branch(end)
        self.position_at_end(end)
        merged = [self.phi(value.type) for value in outcomes[0][0]]
        for values, block in outcomes:
            for phi, value in zip(merged, values, strict=True):
                phi.add_incoming(value, block)
        return merged


class _Array:
    """Loads from a C-contiguous array; they obey NUMBA_BOUNDSCHECK."""

    def __init__(self, code: _Code, kind: Any, value: Any) -> None:
        self.code, self.kind = code, kind
        self.array = code.context.make_array(kind)(code.context, code.builder, value)
        self.shape = cgutils.unpack_tuple(code.builder, self.array.shape)
        self.element = code.context.get_data_type(kind.dtype)

    def address(self, *index: Any) -> Any:
        context, builder = self.code.context, self.code.builder
        words = list(map(_word, index))
        return cgutils.get_item_pointer(
            context, builder, self.kind, self.array, words, boundscheck=context.enable_boundscheck
        )

    def item(self, *index: Any) -> Any:
        return self.code.load(self.address(*index), typ=self.element)

    def vector(self, *index: Any, width: int = LANES) -> Any:
        self.address(*index[:-1], self.code.add(_word(index[-1]), _WORD(width - 1)))  # bounds-checks the last lane
        kind = ir.VectorType(self.element, width)
        return self.code.load(self.code.bitcast(self.address(*index), kind.as_pointer()), align=4, typ=kind)

    def zeros(self, width: int = LANES) -> Any:
        return ir.VectorType(self.element, width)(None)


def _word(index: Any) -> Any:
    return _WORD(index) if isinstance(index, int) else index
