"""Live cameras: devices and streams through OpenCV, and files played at their own pace."""

import threading
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import cv2

from attentiond.config import CameraConfig
from attentiond.devices import Camera, Clock, Frame
from attentiond.errors import AttentiondError
from attentiond.redaction import without_secrets
from drivers.footage import read_footage, upright

OPEN_TIMEOUT_MS, READ_TIMEOUT_MS = 5000, 2000
"""Without these, a stream that goes quiet blocks for ever."""
RETRY_S, MAX_RETRY_S = 0.1, 1.0


def open_camera(source: int | str, config: CameraConfig) -> Camera:
    if isinstance(source, str) and "://" not in source and not Path(source).is_char_device():
        return FileCamera(Path(source).expanduser(), config.rotate_deg)
    return StreamCamera(source, config)


class FileCamera:
    """Each frame arrives at its media time."""

    def __init__(self, path: Path, rotate_deg: int = 0) -> None:
        footage = read_footage(path, rotate_deg)
        self._footage = chain([next(footage)], footage)
        self._closed = threading.Event()

    def frames(self, clock: Clock) -> Iterator[Frame]:
        for frame in self._footage:
            if self._closed.wait(max(frame.t - clock(), 0.0)):
                return
            yield frame

    def close(self) -> None:
        self._closed.set()


class StreamCamera:
    """Read without pause, because a camera that is read late gives stale frames, and reopened when it fails."""

    def __init__(self, source: int | str, config: CameraConfig) -> None:
        self._source, self._config = source, config
        self._closed = threading.Event()
        self._capture = self._open()
        if not self._capture.grab():
            cause = "it sends no pictures" if self._capture.isOpened() else "it is absent, busy or not permitted"
            self._capture.release()
            raise AttentiondError(f"cannot open the camera {without_secrets(source)}: {cause}")
        if isinstance(source, str) and "://" in source and self._capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0:
            self._capture.release()
            raise AttentiondError(f"{without_secrets(source)} is a recording, not a live stream: give it as a file")

    def frames(self, clock: Clock) -> Iterator[Frame]:
        retry_s = RETRY_S
        try:
            while not self._closed.is_set():
                grabbed, t = self._capture.grab(), clock() - self._config.latency_ms / 1000
                image = self._capture.retrieve()[1] if grabbed else None
                if image is not None:
                    retry_s = RETRY_S
                    yield Frame(t, upright(image, self._config.rotate_deg))
                elif not self._closed.wait(retry_s):
                    # After a failed read, OpenCV fails for good, though it still claims to be open.
                    self._capture.release()
                    self._capture, retry_s = self._open(), min(2 * retry_s, MAX_RETRY_S)
        finally:
            self._capture.release()

    def close(self) -> None:
        self._closed.set()

    def _open(self) -> cv2.VideoCapture:
        if isinstance(self._source, str) and "://" in self._source:
            timeouts = cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_TIMEOUT_MS
            # Each decoding thread would add a frame of latency.
            return cv2.VideoCapture(self._source, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
        capture = cv2.VideoCapture(self._source, cv2.CAP_ANY if isinstance(self._source, int) else cv2.CAP_V4L2)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._config.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._config.height)
        capture.set(cv2.CAP_PROP_FPS, self._config.fps)
        return capture
