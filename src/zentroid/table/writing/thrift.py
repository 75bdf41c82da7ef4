"""Thrift's compact protocol, as far as a Parquet footer needs it. Fields that we do not know pass through."""

from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


@dataclass(slots=True)
class Field:
    kind: int
    value: Any


class List(NamedTuple):
    kind: int
    items: list[Any]


Struct = dict[int, Field]


def decode(data: bytes) -> Struct:
    return _read(BytesIO(data), _STRUCT)


def encode(struct: Struct) -> bytes:
    out = bytearray()
    _write(out, _STRUCT, struct)
    return bytes(out)


def _read(source: BytesIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        zigzag = _read_varint(source)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _BINARY:
        return source.read(_read_varint(source))
    if kind in (_LIST, _SET):
        size, item = divmod(source.read(1)[0], 16)
        return List(item, [_read(source, item) for _ in range(_read_varint(source) if size == 15 else size)])
    if kind == _STRUCT:
        struct, number = {}, 0
        while byte := source.read(1)[0]:
            step, item = divmod(byte, 16)
            number = number + step if step else _read(source, _I16)
            struct[number] = Field(item, None if item in (_TRUE, _FALSE) else _read(source, item))
        return struct
    assert kind != _MAP
    return source.read(8 if kind == _DOUBLE else 1)


def _write(out: bytearray, kind: int, value: Any) -> None:
    if kind in (_I16, _I32, _I64):
        _write_varint(out, (value << 1) ^ (value >> 63))
    elif kind == _BINARY:
        _write_varint(out, len(value))
        out += value
    elif kind in (_LIST, _SET):
        out.append(min(len(value.items), 15) << 4 | value.kind)
        if len(value.items) >= 15:
            _write_varint(out, len(value.items))
        for item in value.items:
            _write(out, value.kind, item)
    elif kind == _STRUCT:
        previous = 0
        for number, field in value.items():
            if 0 < number - previous < 16:
                out.append((number - previous) << 4 | field.kind)
            else:
                out.append(field.kind)
                _write(out, _I16, number)
            if field.kind not in (_TRUE, _FALSE):
                _write(out, field.kind, field.value)
            previous = number
        out.append(0)
    else:
        out += value


def _read_varint(source: BytesIO) -> int:
    value = shift = 0
    while (byte := source.read(1)[0]) >= 128:
        value, shift = value | (byte - 128) << shift, shift + 7
    return value | byte << shift


def _write_varint(out: bytearray, value: int) -> None:
    while value >= 128:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
