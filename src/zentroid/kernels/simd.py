"""Vectors of numbers as values in kernels, so that accumulators stay in registers.

They are plain LLVM vectors, which every processor's back end splits into what it has. Arithmetic and comparisons
work lane by lane, and a number beside a vector is repeated in every lane. Offsets count elements of a C-contiguous
array from its start, whatever its shape.

LANES and SPAN are the same on every processor, and with them every layout and every order of summation. WIDE and STRIP
are not: they may choose instructions, but never the size of an array or the order of a sum.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_FEATURES = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
WIDE = "+avx512f" in (get_host_cpu_features() if _FEATURES is None else _FEATURES)

LANES = 32  # rows handled at once
STRIP = LANES if WIDE else LANES // 2  # for a loop that keeps four vectors of float32, which have to fit the registers
SPAN = 8  # columns of one row handled at once

_INT = ir.IntType(32)


def padded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes))


class _Code:
    """One call being compiled: its arguments, and the few pieces of LLVM that the operations share."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def number(self, position: int, dtype: Any) -> Any:
        return self.context.cast(self.builder, self.values[position], self.types[position], dtype)

    def vector(self, position: int, like: Vector) -> Any:
        if isinstance(self.types[position], Vector):
            return self.values[position]
        single = self.builder.insert_element(self.zeros(like), self.number(position, like.dtype), _INT(0))
        return self.shuffle(single, [0] * like.lanes)

    def zeros(self, like: Vector) -> Any:
        return self.context.get_value_type(like)(None)

    def shuffle(self, value: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(value, value, ir.VectorType(_INT, len(order))(order))

    def address(self, length: Any = None, further: Any = None) -> Any:
        """Of the array in the first argument at the offset in the second, checked when Numba checks bounds."""
        array = self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])
        offset = self.builder.add(self.number(1, types.intp), further or cgutils.intp_t(0))
        if length is not None and self.context.enable_boundscheck:
            last = self.builder.add(offset, self.builder.sub(length, length.type(1)))
            for index in (offset, last):
                cgutils.do_boundscheck(self.context, self.builder, index, array.nitems)
        return self.builder.gep(array.data, [offset])

    def read(self, like: Vector, further: int = 0) -> Any:
        kind = self.context.get_value_type(like)
        address = self.address(cgutils.intp_t(like.lanes), cgutils.intp_t(further))
        return self.builder.load(self.builder.bitcast(address, kind.as_pointer()), align=1, typ=kind)

    def write(self, value: Any, further: Any = None) -> None:
        address = self.address(cgutils.intp_t(value.type.count), further)
        self.builder.store(value, self.builder.bitcast(address, value.type.as_pointer()), align=1)

    def span(self) -> tuple[Any, Any]:
        """The address, and a mask of as many lanes as the third argument counts."""
        builder, count = self.builder, self.number(2, types.intp)
        length = builder.select(builder.icmp_signed("<", count, count.type(SPAN)), count, count.type(SPAN))
        counts = self.vector(2, Vector(types.int32, SPAN))
        return self.address(length), builder.icmp_signed("<", counts.type(list(range(SPAN))), counts)

    def gather(self, steps: Any) -> Any:
        builder, zeros, lanes = self.builder, self.zeros(self.result), self.result.lanes
        for lane in range(lanes if self.context.enable_boundscheck else 0):
            self.address(cgutils.intp_t(1), builder.sext(builder.extract_element(steps, _INT(lane)), cgutils.intp_t))
        addresses = builder.gep(self.address(), [steps], source_etype=zeros.type.element)
        addresses.type = ir.VectorType(addresses.type, lanes)  # llvmlite expects one address
        every = ir.VectorType(cgutils.bool_t, lanes)([1] * lanes)
        name = f"llvm.masked.gather.{_suffix(self.result)}.v{lanes}p0"
        return self.call(name, zeros.type, addresses, _INT(1), every, zeros)

    def call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), values)

    def fused(self, a: Any, b: Any, c: Any) -> Any:
        """a * b + c on vectors of float64."""
        return self.call(f"llvm.fmuladd.v{c.type.count}f64", c.type, a, b, c)

    def polynomial(self, x: Any, coefficients: list[float]) -> Any:
        """By Horner's rule; the constant term comes first."""
        value = _constant(x.type, coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            value = self.fused(value, x, _constant(x.type, coefficient))
        return value


def _constant(kind: Any, value: float) -> Any:
    return kind([value] * kind.count)


def _suffix(vector: Vector) -> str:
    return f"v{vector.lanes}{'f' if isinstance(vector.dtype, types.Float) else 'i'}{vector.dtype.bitwidth}"


def _operation(result: Callable[..., Any]) -> Callable[[Callable[[_Code], Any]], Any]:
    """Make a function for kernels from a rule for its result type and a function that emits its code."""

    def decorate(emit: Callable[[_Code], Any]) -> Any:
        def define(_: Any, *arguments: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                unpacked = cgutils.unpack_tuple(builder, values[0])
                value = emit(_Code(context, builder, signature.return_type(*arguments), unpacked))
                return context.get_dummy_value() if signature.return_type == types.none else value

            return result(*arguments)(types.StarArgTuple.from_types(arguments)), generate

        define.__name__, define.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(prefer_literal=True)(define)

    return decorate


@_operation(lambda array, offset, lanes: Vector(array.dtype, lanes.literal_value))
def load(code: _Code) -> Any:
    """load(array, offset, lanes)"""
    return code.read(code.result)


@_operation(lambda array, offset, stride, lanes: Vector(array.dtype, lanes.literal_value))
def load_strided(code: _Code) -> Any:
    """load_strided(array, offset, stride, lanes): values that lie a constant stride apart."""
    value = code.zeros(code.result)
    for lane in range(code.result.lanes):
        address = code.address(cgutils.intp_t(1), cgutils.intp_t(lane * code.types[2].literal_value))
        value = code.builder.insert_element(value, code.builder.load(address), _INT(lane))
    return value


@_operation(lambda array, offset: array.dtype)
def item(code: _Code) -> Any:
    """item(array, offset): one value, without the test for a negative index."""
    return code.builder.load(code.address(cgutils.intp_t(1)))


@_operation(lambda array, offset, value: types.none)
def put(code: _Code) -> None:
    """put(array, offset, value)"""
    code.builder.store(code.number(2, code.types[0].dtype), code.address(cgutils.intp_t(1)))


@_operation(lambda array, offset, count: Vector(array.dtype, SPAN))
def load_span(code: _Code) -> Any:
    """load_span(array, offset, count): at most SPAN values, then zeros."""
    zeros, (address, mask) = code.zeros(code.result), code.span()
    return code.call(f"llvm.masked.load.{_suffix(code.result)}.p0", zeros.type, address, _INT(1), mask, zeros)


@_operation(lambda array, offset, count, vector: types.none if vector == Vector(array.dtype, SPAN) else None)
def store_span(code: _Code) -> None:
    """store_span(array, offset, count, vector): at most SPAN values."""
    address, mask = code.span()
    code.call(f"llvm.masked.store.{_suffix(code.types[3])}.p0", ir.VoidType(), code.values[3], address, _INT(1), mask)


@_operation(lambda array, offset, vector: types.none if vector.dtype == array.dtype else None)
def store(code: _Code) -> None:
    """store(array, offset, vector)"""
    code.write(code.values[2])


@_operation(lambda array, offset, vector, mask: types.intp)
def store_chosen(code: _Code) -> Any:
    """store_chosen(array, offset, vector, mask): the chosen lanes side by side, then any; returns their number."""
    builder, count, size = code.builder, cgutils.intp_t(0), LANES // 2 if WIDE else 1
    for first in range(0, LANES, size):
        values, mask = (code.shuffle(value, list(range(first, first + size))) for value in code.values[2:])
        if WIDE:
            values = code.call("llvm.x86.avx512.mask.compress.v16i32", values.type, values, values, mask)
        code.write(values, count)
        count = builder.add(count, builder.zext(builder.ctpop(builder.bitcast(mask, ir.IntType(size))), count.type))
    return count


@_operation(lambda array, offset: types.none)
def transpose(code: _Code) -> None:
    """transpose(array, offset): turn LANES rows of SPAN values into SPAN rows of LANES values, in place."""
    kind = Vector(code.types[0].dtype, LANES)
    rows = [code.read(kind, row * LANES) for row in range(SPAN)]
    halves = [ir.VectorType(_INT, LANES)(list(range(first, 2 * LANES, 2))) for first in (0, 1)]
    for _ in range(SPAN.bit_length() - 1):
        rows = [code.builder.shuffle_vector(*rows[at : at + 2], half) for half in halves for at in range(0, SPAN, 2)]
    for row, vector in enumerate(rows):
        code.write(vector, cgutils.intp_t(row * LANES))


@_operation(lambda array, offset, steps: Vector(array.dtype, LANES))
def pick(code: _Code) -> Any:
    """pick(array, offset, steps): the values at offset + steps % LANES. Where WIDE, far faster than a gather."""
    builder, table, steps = code.builder, code.read(code.result), code.values[2]
    if WIDE and code.result.dtype == types.float32:
        halves = list(range(LANES // 2)), list(range(LANES // 2, LANES))
        low, high = (code.shuffle(table, half) for half in halves)
        name = "llvm.x86.avx512.vpermi2var.ps.512"
        picked = [code.call(name, low.type, low, code.shuffle(steps, half), high) for half in halves]
        return builder.shuffle_vector(*picked, steps.type(list(range(LANES))))
    return code.gather(builder.and_(steps, steps.type([LANES - 1] * LANES)))


@_operation(lambda array, offset, steps: Vector(array.dtype, steps.lanes))
def gather(code: _Code) -> Any:
    """gather(array, offset, steps): the values at offset + steps."""
    return code.gather(code.values[2])


@_operation(lambda array, offset: types.none)
def prefetch(code: _Code) -> None:
    """prefetch(array, offset): start reading memory that will be needed soon."""
    address = code.builder.bitcast(code.address(), cgutils.voidptr_t)
    code.call("llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(2), _INT(1))


@_operation(lambda value, dtype, lanes: Vector(dtype.dtype, lanes.literal_value))
def repeat(code: _Code) -> Any:
    """repeat(value, dtype, lanes)"""
    return code.vector(0, code.result)


@_operation(lambda: Vector(types.int32, LANES))
def lane_numbers(code: _Code) -> Any:
    return ir.VectorType(_INT, LANES)(list(range(LANES)))


@_operation(lambda low, high: Vector(low.dtype, 2 * low.lanes))
def join(code: _Code) -> Any:
    """join(low, high): two strips as one vector."""
    lanes = code.result.lanes
    return code.builder.shuffle_vector(*code.values, ir.VectorType(_INT, lanes)(list(range(lanes))))


@_operation(lambda vector, dtype: Vector(dtype.dtype, vector.lanes))
def convert(code: _Code) -> Any:
    """convert(vector, dtype): from one width of float to another."""
    widen = code.result.dtype.bitwidth > code.types[0].dtype.bitwidth
    return (code.builder.fpext if widen else code.builder.fptrunc)(code.values[0], code.zeros(code.result).type)


@_operation(lambda a, b, c: c)
def multiply_add(code: _Code) -> Any:
    """multiply_add(a, b, vector): a * b + vector, fused where the processor can."""
    operands = [code.vector(position, code.result) for position in range(3)]
    return code.call(f"llvm.fmuladd.{_suffix(code.result)}", operands[0].type, *operands)


@_operation(lambda vector: vector)
def sqrt(code: _Code) -> Any:
    return code.call(f"llvm.sqrt.{_suffix(code.result)}", code.values[0].type, code.values[0])


# Adding this number rounds a float64 to a whole one, which then stands in the lowest bits.
_ROUNDER = 1.5 * 2**52


@_operation(lambda vector: vector if vector.dtype == types.float64 else None)
def exp(code: _Code) -> Any:
    """Of float64 values from -700 to 700, to a relative 1e-13: a power of two times a Taylor series."""
    builder, x = code.builder, code.values[0]
    floats, words = x.type, ir.VectorType(ir.IntType(64), x.type.count)
    rounder = _constant(floats, _ROUNDER + 1023)  # with the exponent's bias
    rounded = code.fused(x, _constant(floats, 1 / math.log(2)), rounder)
    rest = code.fused(builder.fsub(rounded, rounder), _constant(floats, -math.log(2)), x)
    power = builder.bitcast(builder.shl(builder.bitcast(rounded, words), _constant(words, 52)), floats)
    return builder.fmul(power, code.polynomial(rest, [1 / math.factorial(order) for order in range(13)]))


@_operation(lambda vector: vector if vector.dtype == types.float64 else None)
def log(code: _Code) -> Any:
    """Of positive, finite float64 values: the exponent, and the mantissa's area tangent series. 0 gives -709."""
    builder, floats = code.builder, code.values[0].type
    words = ir.VectorType(ir.IntType(64), floats.count)
    word, one, rounder = builder.bitcast(code.values[0], words), _constant(floats, 1), _constant(floats, _ROUNDER)
    root_of_half = builder.bitcast(_constant(floats, math.sqrt(0.5)), words)  # the lowest mantissa
    exponent = builder.ashr(builder.sub(word, root_of_half), _constant(words, 52))
    mantissa = builder.bitcast(builder.sub(word, builder.shl(exponent, _constant(words, 52))), floats)
    ratio = builder.fdiv(builder.fsub(mantissa, one), builder.fadd(mantissa, one))
    series = builder.fmul(ratio, code.polynomial(builder.fmul(ratio, ratio), [2 / odd for odd in range(1, 21, 2)]))
    whole = builder.fsub(builder.bitcast(builder.add(builder.bitcast(rounder, words), exponent), floats), rounder)
    return code.fused(whole, _constant(floats, math.log(2)), series)


@_operation(lambda vector, other: types.float64 if vector.dtype == types.float64 else None)
def dot(code: _Code) -> Any:
    """dot(vector, other): the sum of the products of many float64 lanes, in the same order on every processor."""
    builder, vectors = code.builder, (code.values[0], code.vector(1, code.types[0]))
    spans = [list(range(first, first + SPAN)) for first in range(0, code.types[0].lanes, SPAN)]
    value = builder.fmul(*(code.shuffle(vector, spans[0]) for vector in vectors))
    for span in spans[1:]:
        a, b = (code.shuffle(vector, span) for vector in vectors)
        value = code.fused(a, b, value)
    while half := value.type.count // 2:
        value = builder.fadd(*(code.shuffle(value, list(range(first, first + half))) for first in (0, half)))
    return builder.extract_element(value, _INT(0))


@_operation(lambda mask, a, b: a if isinstance(a, Vector) else b)
def where(code: _Code) -> Any:
    """where(mask, a, b)"""
    return code.builder.select(code.values[0], code.vector(1, code.result), code.vector(2, code.result))


@_operation(lambda vector: vector.dtype)
def total(code: _Code) -> Any:
    """The sum of a vector of floats, neighbours first."""
    value, lanes = code.values[0], code.types[0].lanes
    for level in range(lanes.bit_length() - 1):
        value = code.builder.fadd(value, code.shuffle(value, [lane ^ (1 << level) for lane in range(lanes)]))
    return code.builder.extract_element(value, _INT(0))


@_operation(lambda vector, lane: vector.dtype)
def lane_of(code: _Code) -> Any:
    """lane_of(vector, lane)"""
    return code.builder.extract_element(*code.values)


@_operation(lambda mask: types.int64)
def bits(code: _Code) -> Any:
    """A mask as a number, lane 0 in the lowest bit."""
    word = code.builder.bitcast(code.values[0], ir.IntType(code.types[0].lanes))
    return code.builder.zext(word, ir.IntType(64))


@_operation(lambda word: types.int64)
def lowest_bit(code: _Code) -> Any:
    return code.builder.cttz(code.values[0], cgutils.true_bit)


def _define_operator(function: Any, on_floats: str, on_integers: str, *comparison: str) -> None:
    def operand_type(a: Any, b: Any) -> Any:
        vectors = {operand for operand in (a, b) if isinstance(operand, Vector)}
        return vectors.pop() if len(vectors) == 1 else None

    def result_type(a: Any, b: Any) -> Any:
        vector = operand_type(a, b)
        return Vector(types.boolean, vector.lanes) if vector and comparison else vector

    def generate(*call: Any) -> Any:
        code = _Code(*call)
        vector = operand_type(*code.types)
        instruction = getattr(code.builder, on_floats if isinstance(vector.dtype, types.Float) else on_integers)
        return instruction(*comparison, code.vector(0, vector), code.vector(1, vector))

    type_callable(function)(lambda _: result_type)
    for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(function, *operands)(generate)


_define_operator(operator.add, "fadd", "add")
_define_operator(operator.sub, "fsub", "sub")
_define_operator(operator.mul, "fmul", "mul")
_define_operator(operator.truediv, "fdiv", "sdiv")
_define_operator(operator.or_, "or_", "or_")
_define_operator(operator.and_, "and_", "and_")
for _function, _sign in {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ne: "!="}.items():
    _define_operator(_function, "fcmp_ordered", "icmp_signed", _sign)
