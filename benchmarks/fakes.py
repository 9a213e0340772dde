"""A camera and a microphone that the real drivers meet at the wire, and that fail on demand."""

import os
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from ctypes.util import find_library
from itertools import count, cycle
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from attentiond.arrays import Array, Image

ALSA_CONF = Path("/usr/share/alsa/alsa.conf")
HAS_ALSA = bool(find_library("portaudio")) and ALSA_CONF.exists()
BLOCK_S = 0.032


class FakeCamera:
    """MJPEG on loopback. Set `fault` to one of `FAULTS`, or to None."""

    FAULTS = ("unplugged", "stalled", "frozen", "garbage", "noise")
    """Connections refused; silent for a while; silent for good; parts that are no JPEG; bytes that are no MJPEG."""

    def __init__(self, picture: Callable[[int], Image], fps: float = 30.0, fault: str | None = None) -> None:
        self.picture, self._period_s, self._fault = picture, 1 / fps, fault
        self._closed = threading.Event()
        self._started = time.monotonic()
        self._random = np.random.default_rng(0)
        # Bound but not listening, this keeps the port ours while the camera is unplugged.
        self._holder = self._socket(0)
        self.port = self._holder.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/video"
        self._listener: socket.socket | None = None
        self.fault = fault

    @property
    def fault(self) -> str | None:
        return self._fault

    @fault.setter
    def fault(self, fault: str | None) -> None:
        self._fault = fault
        if fault == "unplugged" and self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)
            self._listener = None
        elif fault != "unplugged" and not self._listener:
            self._listener = self._socket(self.port)
            self._listener.listen()
            threading.Thread(target=self._accept, args=(self._listener,), daemon=True).start()

    def number(self) -> int:
        """Of the picture that is being taken now."""
        return int((time.monotonic() - self._started) / self._period_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.fault = "unplugged"
        self._closed.set()
        self._holder.close()

    def _socket(self, port: int) -> socket.socket:
        bound = socket.socket()
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(("127.0.0.1", port))
        return bound

    def _accept(self, listener: socket.socket) -> None:
        with listener, suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(listener.accept()[0],), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        head = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
        with connection, suppress(OSError):
            connection.recv(4096)
            while (fault := self.fault) != "unplugged":
                if fault == "frozen":
                    connection.recv(1)
                    return
                if fault != "stalled":
                    connection.sendall(head + self._part(fault))
                    head = b""
                time.sleep(self._period_s - (time.monotonic() - self._started) % self._period_s)

    def _part(self, fault: str | None) -> bytes:
        body = self._random.bytes(20_000) if fault else cv2.imencode(".jpg", self.picture(self.number()))[1].tobytes()
        framed = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(body), body)
        return body if fault == "noise" else framed


class FakeMicrophone:
    """The ALSA device `fakemic`, for a process that has `environment`. Set `fault` to one of `FAULTS`, or to None."""

    FAULTS = ("unplugged", "stalled", "garbage", "racing")
    """No such device; no samples; random bytes; samples as fast as they are taken."""

    def __init__(self, folder: Path, samples: Array, rate_hz: int, fault: str | None = None) -> None:
        """It plays `samples`, one channel a row, over and over."""
        self._fifo, self._conf = folder / "fakemic.fifo", folder / "fakemic.conf"
        self.environment = {"ALSA_CONFIG_PATH": f"{ALSA_CONF}:{self._conf}"}
        # The plugin pads a short read with zeros, so each piece is one whole block.
        block = round(rate_hz * BLOCK_S)
        whole = samples[:, : samples.shape[1] // block * block].astype(np.float32)
        self._pieces = whole.T.reshape(-1, block * len(samples))
        os.mkfifo(self._fifo)
        self._pipe = os.open(self._fifo, os.O_RDWR)
        self.fault = fault
        self._closed = threading.Event()
        self._feeder = threading.Thread(target=self._feed)
        self._feeder.start()

    @property
    def fault(self) -> str | None:
        return self._fault

    @fault.setter
    def fault(self, fault: str | None) -> None:
        self._fault = fault
        source = "/dev/zero" if fault == "racing" else self._fifo
        device = f'type file; slave.pcm {{ type null }}; file "/dev/null"; infile "{source}"; format raw'
        (draft := self._conf.with_suffix(".new")).write_text(
            "" if fault == "unplugged" else f"pcm.fakemic {{{device}}}"
        )
        draft.replace(self._conf)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._feeder.join()
        os.close(self._pipe)

    def _feed(self) -> None:
        random, started = np.random.default_rng(0), time.monotonic()
        for number, piece in zip(count(1), cycle(self._pieces)):
            if self._closed.wait(max(started + number * BLOCK_S - time.monotonic(), BLOCK_S / 2)):
                return
            if self.fault in (None, "garbage") and not select.select([self._pipe], [], [], 0)[0]:
                os.write(self._pipe, random.bytes(piece.nbytes) if self.fault else piece.tobytes())
