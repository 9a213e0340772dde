"""Runs .tflite networks on LiteRT, and edits their graphs in memory."""

from __future__ import annotations

import math
import os
import struct
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from attentiond.arrays import Array, Image, kernel
from attentiond.models import ModelStore

T = TypeVar("T")

# Where a table's fields are listed in its flatbuffer, from TensorFlow Lite's schema.fbs.
SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_OPERATORS, MODEL_SIGNATURES = 6, 8, 10, 18

_STDERR_LOCK = threading.Lock()


def cut(model: bytes, outputs: Sequence[int], inputs: Sequence[int] | None = None) -> bytes:
    """The part of a model that computes these tensors, from its own inputs or from others.

    The flatbuffer is patched where it lies, since unpacking and repacking one takes a fifth of a second.
    """
    content = bytearray(model)
    root = schema.Model.GetRootAs(content)
    graph = root.Subgraphs(0)
    given = graph.InputsAsNumpy().tolist() if inputs is None else list(inputs)
    needed = set(outputs)
    kept: list[int] = []
    for index in reversed(range(graph.OperatorsLength())):
        operator = graph.Operators(index)
        if needed.intersection(operator.OutputsAsNumpy().tolist()).difference(given):
            kept.insert(0, operator._tab.Pos)
            needed.update(operator.InputsAsNumpy().tolist())

    # A vector is its length and then its items, and a reference counts bytes forward from where it stands.
    first = graph._tab.Vector(graph._tab.Offset(SUBGRAPH_OPERATORS))
    references = [position - (first + 4 * slot) for slot, position in enumerate(kept)]
    struct.pack_into(f"<{len(kept) + 1}I", content, first - 4, len(kept), *references)
    _replace_vector(content, graph, SUBGRAPH_INPUTS, given)
    _replace_vector(content, graph, SUBGRAPH_OUTPUTS, outputs)
    if not root.SignatureDefsIsNone():
        _replace_vector(content, root, MODEL_SIGNATURES, [])
    return bytes(content)


def _replace_vector(content: bytearray, table: Any, field: int, items: Sequence[int]) -> None:
    content.extend(bytes(-len(content) % 4))
    reference = table._tab.Pos + table._tab.Offset(field)
    struct.pack_into("<I", content, reference, len(content) - reference)
    content.extend(struct.pack(f"<{len(items) + 1}i", len(items), *items))


def rescale(model: bytes, factor: float | Array) -> bytes:
    """A fully convolutional model for pictures `factor` times as large, or as high and as wide.

    Cut off any final reshaping first.
    """
    content = bytearray(model)
    root, original = schema.Model.GetRootAs(content), schema.Model.GetRootAs(model)
    graph = root.Subgraphs(0)
    picture = graph.Inputs(0)
    graph.Tensors(picture).ShapeAsNumpy()[1:3] = original.Subgraphs(0).Tensors(picture).ShapeAsNumpy()[1:3] * factor
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        if root.OperatorCodes(operator.OpcodeIndex()).BuiltinCode() == schema.BuiltinOperator.RESIZE_BILINEAR:
            size = graph.Tensors(operator.Inputs(1)).Buffer()
            root.Buffers(size).DataAsNumpy().view("<i4")[:] = original.Buffers(size).DataAsNumpy().view("<i4") * factor
    return bytes(content)


@contextmanager
def _without_notices() -> Iterator[None]:
    """Drop the INFO lines that LiteRT's C++ writes to stderr, for which it has no switch, and pass on the rest."""
    with _STDERR_LOCK, tempfile.TemporaryFile() as caught:
        stderr = os.dup(2)
        os.dup2(caught.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
            caught.seek(0)
            os.write(2, b"".join(line for line in caught if not line.startswith(b"INFO: ")))


class Network:
    """A model, loaded and warm. It runs on the caller's thread without the GIL, and callers take turns."""

    def __init__(self, model: bytes, black: float = 0.0) -> None:
        """`black` is the level, up to white's 1, at which the model wants a black pixel."""
        self._lock, self._black = threading.Lock(), black
        with _without_notices():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            self._interpreter.allocate_tensors()
        inputs = self._interpreter.get_input_details()
        self._inputs = [tensor["index"] for tensor in inputs]
        self._outputs = [tensor["index"] for tensor in self._interpreter.get_output_details()]
        self.shape = tuple(inputs[0]["shape"][1:])
        self(*(np.zeros(tensor["shape"][1:], tensor["dtype"]) for tensor in inputs))
        _to_rgb(np.zeros(3, np.uint8), black, np.zeros(3, np.float32))

    def __call__(self, *inputs: Array) -> list[Array]:
        """Neither the inputs nor the outputs have a batch axis."""
        with self._lock:
            for index, tensor in zip(self._inputs, inputs, strict=True):
                self._interpreter.set_tensor(index, tensor[None])
            return self._run()

    def see(self, image: Image) -> list[Array]:
        """Run on a picture. A model with nothing but convolutions takes one of any size."""
        with self._lock:
            if image.shape != self.shape:
                self.shape = image.shape
                self._interpreter.resize_tensor_input(self._inputs[0], (1, *image.shape))
                self._interpreter.allocate_tensors()
            _to_rgb(image.reshape(-1), self._black, self._interpreter.tensor(self._inputs[0])().reshape(-1))
            return self._run()

    def _run(self) -> list[Array]:
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@kernel
def _to_rgb(bgr: Array, black: float, rgb: Array) -> None:
    gain, offset = np.float32((1 - black) / 255), np.float32(black)
    for pixel in range(len(bgr) // 3):
        for channel in range(3):
            rgb[3 * pixel + channel] = np.float32(bgr[3 * pixel + 2 - channel]) * gain + offset


def load(kind: Callable[[ModelStore], T], models: ModelStore) -> T:
    """A stateless holder of networks, built once in a process: building costs as much as a second of video."""
    return cast(T, _built(kind, models))


@cache
def _built(kind: Callable[[ModelStore], object], models: ModelStore) -> object:
    return kind(models)


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
