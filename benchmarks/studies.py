"""`analyze`, from the shell: its speed, and what a second core and a larger picture do to it."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import psutil

from benchmarks.daemon import write_video
from drivers.footage import read_footage

FPS = 30
UHD = 3840, 2160


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def analyze(*arguments: object, cores: int = 1) -> Cost:
    """The real command, from its launch, on so many cores."""
    allowed, started = sorted(os.sched_getaffinity(0))[:cores], time.monotonic()
    command = [sys.executable, "-m", "attentiond", "analyze", "--force", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    process.cpu_affinity(allowed)
    peak_kb = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        # The kernel's count at the end would include this process, from which the command was forked.
        status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
        peak_kb = int(status.split()[0]) if status else peak_kb
        time.sleep(0.02)
    if ended[1]:
        raise RuntimeError(f"{command} failed")
    return Cost(time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime, peak_kb / 1000)


def measure(data: Path, seconds: float = 120.0) -> dict[str, float]:
    images = signing(data)
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch), ("--out", Path(scratch, "out"))
        joined = write_video(folder / "joined.mp4", images, (640, 480), FPS)
        pair = [looped(joined, folder / f"{name}.mp4", seconds) for name in "ab"]
        analyze(looped(joined, folder / "warm.mp4", 1), *out)
        one, two = (analyze(*pair, *out, cores=cores) for cores in (1, 2))
        observer, frames = analyze(pair[0], *out, "--observer"), min(round(seconds * 2), len(images))
        sized = {}
        for size in ((640, 360), UHD):
            wide = (cv2.resize(image[:360], size) for image in images[:frames])
            path = write_video(folder / f"{size[1]}.mp4", wide, size, FPS)
            sized[size] = analyze(path, *out).cpu_s, _decoding_s(path)
    (small_s, small_decoding_s), (large_s, large_decoding_s) = sized.values()
    return {
        "times_real_time": 2 * seconds / one.wall_s,
        "times_real_time_by_cpu": 2 * seconds / one.cpu_s,
        "two_cores_speedup": one.wall_s / two.wall_s,
        "observer_times_real_time": seconds / observer.wall_s,
        "uhd_adds_ms": 1000 * (large_s - small_s) / frames,
        "uhd_decoding_adds_ms": 1000 * (large_decoding_s - small_decoding_s) / frames,
    }


def signing(data: Path) -> list:
    return [frame.image for clip in sorted((data / "videos" / "signing").glob("*.mp4")) for frame in read_footage(clip)]


def looped(source: Path, path: Path, seconds: float) -> Path:
    """The same packets over and over, since encoding an hour would take longer than analysing it."""
    with av.open(str(path), "w") as container:
        stream = None
        for lap in count():
            with av.open(str(source)) as original:
                video = original.streams.video[0]
                stream = stream or container.add_stream_from_template(video)
                for packet in (packet for packet in original.demux(video) if packet.size):
                    packet.pts, packet.dts = packet.pts + lap * video.duration, packet.dts + lap * video.duration
                    if packet.dts * packet.time_base >= seconds:
                        return path
                    packet.stream = stream
                    container.mux(packet)
    return path


def _decoding_s(path: Path) -> float:
    started = time.process_time()
    for _ in read_footage(path):
        pass
    return time.process_time() - started
