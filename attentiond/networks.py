"""Runs .tflite networks on LiteRT: editing their graphs in memory, and cutting their inputs out of a picture."""

from __future__ import annotations

import math
import os
import struct
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

import cv2
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from attentiond.arrays import Array, Image
from attentiond.models import ModelStore

T = TypeVar("T")

# Where a table's fields are listed in its flatbuffer, from TensorFlow Lite's schema.fbs.
SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_OPERATORS, MODEL_SIGNATURES = 6, 8, 10, 18

MAX_STRIDE_PX = 1.7
"""Bilinear samples that lie much further apart than this skip pixels, and so alias."""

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

    def __init__(self, model: bytes) -> None:
        self._lock = threading.Lock()
        with _without_notices():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            self._interpreter.allocate_tensors()
        inputs = self._interpreter.get_input_details()
        self._inputs = [tensor["index"] for tensor in inputs]
        self._outputs = [tensor["index"] for tensor in self._interpreter.get_output_details()]
        self(*(np.zeros(tensor["shape"][1:], tensor["dtype"]) for tensor in inputs))

    def __call__(self, *inputs: Array) -> list[Array]:
        """Neither the inputs nor the outputs have a batch axis."""
        with self._lock:
            for index, tensor in zip(self._inputs, inputs, strict=True):
                self._interpreter.set_tensor(index, tensor[None])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def load(kind: Callable[[ModelStore], T], models: ModelStore) -> T:
    """A stateless holder of networks, built once in a process: building costs as much as a second of video."""
    return cast(T, _built(kind, models))


@cache
def _built(kind: Callable[[ModelStore], object], models: ModelStore) -> object:
    return kind(models)


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


class Crop(NamedTuple):
    """A square of a picture: its centre and side in pixels, and how far it is turned clockwise."""

    x: float
    y: float
    side: float
    roll_deg: float = 0.0
    mirrored: bool = False

    def matrix(self, size: int) -> Array:
        """The 2x3 map to the picture's pixels from those of this crop, when it is sampled `size` pixels wide."""
        stride, roll = self.side / size, math.radians(self.roll_deg)
        cos, sin, flip, half = stride * math.cos(roll), stride * math.sin(roll), -1 if self.mirrored else 1, size / 2
        return np.array(
            (
                (flip * cos, -sin, self.x - (flip * cos - sin) * half),
                (flip * sin, cos, self.y - (flip * sin + cos) * half),
            )
        )

    def to_picture(self, points: Array, size: int) -> Array:
        """Where a network's points, with x and y on the last axis, lie in the picture."""
        matrix = self.matrix(size)
        placed: Array = points @ matrix[:, :2].T + matrix[:, 2]
        return placed

    def from_picture(self, points: Array, size: int) -> Array:
        """The inverse of `to_picture`."""
        matrix = self.matrix(size)
        placed: Array = (points - matrix[:, 2]) @ matrix[:, :2] * (size / self.side) ** 2
        return placed


class Pyramid:
    """A picture and its halvings, each made when a crop first needs it."""

    def __init__(self, image: Image) -> None:
        self.height, self.width = image.shape[:2]
        self._levels = [np.ascontiguousarray(image)]

    def sample(self, crop: Crop, size: int, border: int = cv2.BORDER_CONSTANT) -> Image:
        """The crop as a picture `size` pixels wide. Beyond the picture's edge it is black, unless `border` differs."""
        level = 0
        while crop.side / size / 2**level > MAX_STRIDE_PX and min(self.height, self.width) >> level > 1:
            level += 1
        (xx, xy, x), (yx, yy, y) = (crop.matrix(size) / 2**level).tolist()
        # OpenCV counts from the centre of the first pixel, and we from its corner.
        matrix = np.array(((xx, xy, x + (xx + xy - 1) / 2), (yx, yy, y + (yx + yy - 1) / 2)))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self._level(level), matrix, (size, size), flags=flags, borderMode=border)

    def tensor(self, crop: Crop, size: int, black: float = 0.0, border: int = cv2.BORDER_CONSTANT) -> Array:
        """The crop as a network takes it: RGB float32, from `black` up to 1."""
        tensor = cv2.cvtColor(self.sample(crop, size, border), cv2.COLOR_BGR2RGB).astype(np.float32)
        tensor *= (1 - black) / 255
        if black:
            tensor += black
        return tensor

    def _level(self, level: int) -> Image:
        while len(self._levels) <= level:
            finer = self._levels[-1]
            height, width = finer.shape[0] // 2, finer.shape[1] // 2
            even = finer[: 2 * height, : 2 * width]
            self._levels.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        return self._levels[level]
