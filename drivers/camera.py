"""Live cameras: devices and streams through OpenCV, and files played at their own pace."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import cv2

from attentiond.arrays import Image
from attentiond.config import CameraConfig
from attentiond.devices import Clock, Frame
from attentiond.errors import AttentiondError
from attentiond.redaction import without_secrets
from drivers.footage import read_footage, upright

PATIENT_S, BRISK_S = 5.0, 1.0
"""The longest and the shortest wait for a stream to open or to send. With no limit, a quiet one blocks for ever."""
PATIENT_EVERY = 30
"""Of so many tries one is patient, in case the camera has come back slower than it was."""
RETRY_S, MAX_RETRY_S = 0.05, 0.4
MIN_SIDE, MAX_SIDE = 16, 8192
"""A picture of any other size comes of a garbled header."""
AHEAD_BYTES, BRIEF_S = 7_000_000, 0.005
GRANTED_SHARE = 0.9
"""Of the size and the rate that were asked for."""


def open_camera(source: int | str, config: CameraConfig, wait: bool = False) -> "FileCamera | StreamCamera":
    """With `wait`, a device or stream need not be there yet."""
    if isinstance(source, str) and "://" not in source:
        path = Path(source).expanduser()
        if not (path.is_char_device() or (source.startswith("/dev/") and not path.exists())):
            return FileCamera(path, config.rotate_deg)
    return StreamCamera(source, config, wait)


class FileCamera:
    """Each frame arrives at its media time."""

    def __init__(self, path: Path, rotate_deg: int = 0) -> None:
        footage = read_footage(path, rotate_deg)
        self._footage = chain([next(footage)], footage)
        self._closed = False
        self._broken: AttentiondError | None = None
        """Raised once the frames before it have been shown."""

    def frames(self, clock: Clock) -> Iterator[Frame]:
        ahead: deque[Frame] = deque()
        while ahead or self._decode(ahead, clock):
            frame = ahead.popleft()
            while (early_s := frame.t - clock()) > 0 and not self._closed:
                time.sleep(min(early_s, RETRY_S))
            if self._closed:
                return
            yield frame
        if self._broken:
            raise self._broken

    def _decode(self, ahead: deque[Frame], clock: Clock) -> bool:
        """Several frames in a row, which costs a third less than each by itself, for as long as none is due."""
        try:
            for frame in self._footage:
                ahead.append(frame)
                if len(ahead) * frame.image.nbytes >= AHEAD_BYTES or ahead[0].t - clock() < BRIEF_S:
                    break
        except AttentiondError as error:
            self._broken = error
        return bool(ahead)

    def faults(self) -> tuple[str, ...]:
        return ()

    def close(self) -> None:
        self._closed = True


class StreamCamera:
    """Read without pause, because a camera that is read late gives stale frames, and reopened when it fails."""

    def __init__(self, source: int | str, config: CameraConfig, wait: bool = False) -> None:
        self._source, self._config, self._name = source, config, without_secrets(source)
        self._closed = threading.Event()
        self._faults: tuple[str, ...] = ()
        self._patience_s = PATIENT_S
        # Kept open from the start, since some sources serve one connection and then end.
        self._capture = None if wait else self._open(PATIENT_S)
        self._wanted = threading.Event()
        self._drainer = threading.Thread(target=self._drain, name="camera", daemon=True)
        self._drainer.start()

    def frames(self, clock: Clock) -> Iterator[Frame]:
        self._wanted.set()
        self._drainer.join()
        failures = 0
        while not self._closed.is_set():
            try:
                patience_s = self._patience_s if (failures + 1) % PATIENT_EVERY else PATIENT_S
                capture, self._capture = self._capture or self._open(patience_s), None
            except AttentiondError as error:
                self._faults = (str(error),)
            else:
                try:
                    for frame in self._read(capture, clock):
                        failures, self._faults = 0, ()
                        yield frame
                finally:
                    # At once: a replugged device gets another name for as long as its old one is held.
                    capture.release()
                self._faults = (f"the camera {self._name} has stopped, or sends garbage",)
            self._closed.wait(min(RETRY_S * 2 ** min(failures, 10), MAX_RETRY_S))
            failures += 1

    def faults(self) -> tuple[str, ...]:
        return self._faults

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self._drainer.join(MAX_RETRY_S)

    def _drain(self) -> None:
        """While the daemon gets ready, or the first frames would be seconds old."""
        while self._capture is not None and not self._wanted.is_set() and self._capture.grab():
            pass

    def _read(self, capture: cv2.VideoCapture, clock: Clock) -> Iterator[Frame]:
        """Until a read fails. After that OpenCV fails for good, though it still claims to be open."""
        with suppress(cv2.error):
            while not self._closed.is_set() and capture.grab():
                t = clock() - self._config.latency_ms / 1000
                image: Image | None = capture.retrieve()[1]
                if image is not None and all(MIN_SIDE <= side <= MAX_SIDE for side in image.shape[:2]):
                    yield Frame(t, upright(image, self._config.rotate_deg))
                else:
                    return

    def _open(self, patience_s: float) -> cv2.VideoCapture:
        began, config, source = time.monotonic(), self._config, self._source
        streamed = isinstance(source, str) and "://" in source
        if streamed:
            timeout_ms = round(1000 * max(patience_s, 2.5 / config.fps))
            timeouts = cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, timeout_ms, cv2.CAP_PROP_READ_TIMEOUT_MSEC, timeout_ms
            # Each decoding thread would add a frame of latency.
            capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
        else:
            capture = cv2.VideoCapture(source, cv2.CAP_ANY if isinstance(source, int) else cv2.CAP_V4L2)
            # OpenCV picks a raw format, in which USB 2 carries 720p at 10 frames a second. But MJPEG must be decoded.
            if not _grants(capture, config):
                capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
                _grants(capture, config)
        if not capture.grab():
            cause = "it sends no pictures" if capture.isOpened() else "it is absent, busy or not permitted"
        elif streamed and capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0:
            cause = "it is a recording, not a live stream: give it as a file"
        else:
            self._patience_s = min(max(2 * (time.monotonic() - began), BRISK_S), PATIENT_S)
            return capture
        capture.release()
        raise AttentiondError(f"cannot open the camera {self._name}: {cause}")


def _grants(capture: cv2.VideoCapture, config: CameraConfig) -> bool:
    """Asks for the config's size and rate. A driver gives the nearest that it has, and `set` calls that a success."""
    wanted = {
        cv2.CAP_PROP_FRAME_WIDTH: config.width,
        cv2.CAP_PROP_FRAME_HEIGHT: config.height,
        cv2.CAP_PROP_FPS: config.fps,
    }
    for key, value in wanted.items():
        capture.set(key, value)
    return all(capture.get(key) >= GRANTED_SHARE * value for key, value in wanted.items())
