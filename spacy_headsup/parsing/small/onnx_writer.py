"""Writing a graph in ONNX's format. The package onnx would add 24 MB to the light install.

The format is a protocol buffer, and the numbers of the fields here are those of onnx.proto.
"""

import struct
from collections.abc import Sequence

import numpy as np

_IR_VERSION, _OPSET = 9, 20
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
_FLOAT, _INT, _STRING, _INTS = 1, 2, 3, 7
# ONNX Runtime adds these to the standard operators, in a domain of its own.
_RUNTIME, _RUNTIMES_OPERATORS = "com.microsoft", ("DynamicQuantizeLSTM", "MatMulIntegerToFloat")

Attribute = int | float | str | list[int]


class Graph:
    """A value in the graph is known by its name."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._inputs: list[bytes] = []

    def input(self, name: str, dtype: str, shape: Sequence[int | None]) -> str:
        """A size of None may differ from run to run."""
        sizes = b"".join(_field(1, b"" if size is None else _field(1, size)) for size in shape)
        tensor_type = _field(1, _ELEMENT_TYPES[dtype]) + _field(2, sizes)
        self._inputs.append(_field(1, name) + _field(2, _field(1, tensor_type)))
        return name

    def op(self, operator: str, *operands: str | np.ndarray, **attributes: Attribute) -> str:
        """Add a node, and return its first output. An array among the operands is a constant.

        An empty name leaves an operand out.
        """
        names = [item if isinstance(item, str) else self._constant(item) for item in operands]
        output = f"{operator}_{len(self._nodes)}"
        settings = _repeated(5, [_attribute(*pair) for pair in attributes.items()])
        kind = _field(4, operator) + _field(7, _RUNTIME if operator in _RUNTIMES_OPERATORS else "")
        self._nodes.append(_repeated(1, names) + _field(2, output) + kind + settings)
        return output

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        kind = _repeated(1, array.shape) + _field(2, _ELEMENT_TYPES[array.dtype.name])
        content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
        self._constants.append(kind + _field(8, name) + _field(9, content))
        return name

    def serialised(self, outputs: Sequence[str]) -> bytes:
        """Return the model. The runtime infers the outputs' types."""
        parts = [
            _repeated(1, self._nodes),
            _field(2, "graph"),
            _repeated(5, self._constants),
            _repeated(11, self._inputs),
            _repeated(12, [_field(1, name) for name in outputs]),
        ]
        opsets = _repeated(8, [_field(2, _OPSET), _field(1, _RUNTIME) + _field(2, 1)])
        return _field(1, _IR_VERSION) + opsets + _field(7, b"".join(parts))


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + _repeated(8, value) + _field(20, _INTS)
    if isinstance(value, float):
        return _field(1, name) + _varint(2 << 3 | 5) + struct.pack("<f", value) + _field(20, _FLOAT)
    if isinstance(value, str):
        return _field(1, name) + _field(4, value) + _field(20, _STRING)
    return _field(1, name) + _field(3, value) + _field(20, _INT)


def _repeated(number: int, values: Sequence[int | str | bytes]) -> bytes:
    return b"".join(_field(number, value) for value in values)


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    """Seven bits to a byte, the lowest first. The high bit says that another byte follows."""
    rest, low = divmod(number, 128)
    return bytes([low + 128]) + _varint(rest) if rest else bytes([low])
