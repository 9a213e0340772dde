"""A camera whose pictures a client pushes with the `frame` command."""

import math
import struct
import threading
from collections.abc import Iterator

import cv2
import numpy as np

from attentiond.arrays import Image
from attentiond.commands import PushFrame
from attentiond.config import CameraConfig
from attentiond.devices import Clock, Frame
from attentiond.errors import AttentiondError
from drivers.footage import upright

MIN_SIDE_PX, MAX_SIDE_PX = 32, 8192
MAX_PIXELS = 4096 * 3072
"""Half as much again as 4K."""
PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
ENDS = {PNG: b"IEND", JPEG: b"\xff\xd9"}
PADDING_BYTES = 64 * 1024
"""Cameras may fill their buffer up after a picture's end."""
MAX_SEGMENTS = 256
"""Before a JPEG says its size. Cameras write about ten."""
SIZE_MARKERS = {0xC0, 0xC1, 0xC2}
SCAN, MAX_SCANS = b"\xff\xda", 100
"""Each scan of a progressive JPEG goes over the whole picture, and may be a few bytes long. Encoders write ten."""
FAULT_SHOWN_S = 10.0


class BusCamera:
    """The bus's thread only looks at a picture's header. The camera's own thread decodes the newest one.

    A large picture is a view of its message, and so has none of the methods of bytes.
    """

    def __init__(self, config: CameraConfig) -> None:
        self._config = config
        self._changed = threading.Condition()
        self._waiting: tuple[float, PushFrame] | None = None
        self._closed = False
        self._newest_t = self._broken_t = -math.inf

    def push(self, frame: PushFrame, now: float) -> None:
        width, height = _size(frame)
        if not (min(width, height) >= MIN_SIDE_PX and max(width, height) <= MAX_SIDE_PX) or width * height > MAX_PIXELS:
            raise AttentiondError(
                f"frame: a picture may have sides of {MIN_SIDE_PX} to {MAX_SIDE_PX} pixels, and {MAX_PIXELS} pixels "
                f"in all, and this one is {width}x{height}"
            )
        t = frame.happened_t(now, self._config.latency_ms / 1000)
        with self._changed:
            if t > self._newest_t:
                self._newest_t, self._waiting = t, (t, frame)
                self._changed.notify()

    def frames(self, clock: Clock) -> Iterator[Frame]:
        while taken := self._take():
            t, frame = taken
            if (image := _decode(frame)) is None:
                self._broken_t = t
            else:
                yield Frame(t, upright(image, self._config.rotate_deg))

    def faults(self) -> tuple[str, ...]:
        lately = self._broken_t > self._newest_t - FAULT_SHOWN_S
        return ("a pushed frame could not be decoded",) if lately else ()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _take(self) -> tuple[float, PushFrame] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            taken, self._waiting = self._waiting, None
            return None if self._closed else taken


def _is_raw(frame: PushFrame) -> bool:
    return bool(frame.width and frame.height and len(frame.image) == 3 * frame.width * frame.height)


def _size(frame: PushFrame) -> tuple[int, int]:
    """As the header claims it, which is what a decoder would make room for."""
    data = frame.image
    if frame.width and frame.height and _is_raw(frame):
        return frame.width, frame.height
    kind = next((magic for magic in ENDS if data[: len(magic)] == magic), None)
    if kind is None and frame.width and frame.height:
        needed = 3 * frame.width * frame.height
        raise AttentiondError(f"frame: {frame.width}x{frame.height} in BGR is {needed} bytes, not {len(data)}")
    if kind is None:
        raise AttentiondError("frame: image is neither JPEG nor PNG; raw BGR needs width and height")
    size = _png_size(data) if kind is PNG else _jpeg_size(data)
    if size is None or ENDS[kind] not in bytes(data[-PADDING_BYTES:]):
        raise AttentiondError(f"frame: the {'PNG' if kind is PNG else 'JPEG'} is damaged or cut off")
    return size


def _png_size(data: bytes) -> tuple[int, int] | None:
    return struct.unpack_from(">II", data, 16) if data[12:16] == b"IHDR" and len(data) >= 24 else None


def _jpeg_size(data: bytes) -> tuple[int, int] | None:
    """Stricter than a decoder, which skips junk, so that the two cannot find different sizes."""
    at = 2
    for _ in range(MAX_SEGMENTS):
        if at + 9 > len(data):
            return None
        fill, marker, length, _, height, width = struct.unpack_from(">BBHBHH", data, at)
        if fill == 0xFF and marker in SIZE_MARKERS:
            return width, height
        if fill != 0xFF or not (marker in (0xC4, 0xDB, 0xDD) or marker >= 0xE0):  # tables, or notes
            return None
        at += 1 if marker == 0xFF else 2 + length
    return None


def _decode(frame: PushFrame) -> Image | None:
    data = np.frombuffer(frame.image, np.uint8)
    if _is_raw(frame):
        return data.reshape(frame.height or 0, -1, 3).copy()
    if frame.image[: len(JPEG)] == JPEG and np.count_nonzero(data[1:][data[:-1] == SCAN[0]] == SCAN[1]) > MAX_SCANS:
        return None
    return cv2.imdecode(data, cv2.IMREAD_COLOR)
