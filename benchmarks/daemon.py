"""The live daemon as an outside client meets it: another process, reached over the bus."""

import json
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import psutil

from attentiond import Client
from attentiond.arrays import Image
from attentiond.devices import Frame
from drivers.video_writer import write_mp4

ANY_PORTS = (
    *("--set", "bus.publish=tcp://127.0.0.1:*"),
    *("--set", "bus.command=tcp://127.0.0.1:*"),
    *("--set", "dashboard.bind=127.0.0.1:0"),
)


class Daemon:
    def __init__(self, *arguments: object, program: str = "attentiond") -> None:
        options = *ANY_PORTS, "--set", "log.format=json", *map(str, arguments)
        command = [sys.executable, "-m", program, "run", *options]
        self.launched_unix = time.time()
        self.process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        started = next((line for line in map(json.loads, self.process.stdout) if line["event"] == "running"), None)
        if started is None:
            raise RuntimeError(self.process.stderr.read())
        self.publish, self.command = started["publish"], started["command"]
        self.dashboard = started.get("dashboard")
        self.client = Client(self.publish, self.command, timeout_s=10)

    def messages(self, *topics: str) -> Iterator[tuple[float, dict[str, Any]]]:
        """Each message, and the time at which it got here, until the daemon ends."""
        subscription = self.client.subscribe(*topics)
        while (message := subscription.receive(0.2)) or self.process.poll() is None:
            if message:
                yield time.time(), message

    def cpu_s(self) -> float:
        """Of all its threads, but not of the simulated room's process."""
        times = self.process.cpu_times()
        return float(times.user + times.system)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()
        if self.process.poll() is None:
            self.process.kill()
        self.process.communicate()


def write_video(path: Path, images: Iterable[Image], size: tuple[int, int], fps: int = 30) -> Path:
    write_mp4(
        path, (Frame(index / fps, image) for index, image in enumerate(images)), size, sound=False, fps=fps, crf=20
    )
    return path
