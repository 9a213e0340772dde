"""The dashboard in real Chromium: its frame rate, its delay, and what it adds to the daemon's processor time."""

import socket
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import Browser

from benchmarks.browser import chromium
from benchmarks.daemon import Daemon, write_video
from drivers.footage import read_footage

SETTLE_S = 4.0
VIDEO_FPS = 30
NOTE_PAINTS = """() => {
  window.paints = [];
  document.getElementById("camera").addEventListener("shown", ({ detail }) =>
    requestAnimationFrame(() => paints.push([Date.now() / 1000, detail.capturedUnix])));
}"""


def measure(data: Path, spell_s: float = 10.0, rounds: int = 2) -> dict[str, float]:
    """Each spell is a new daemon on the same seconds of footage, so that all have the same work."""
    clips = sorted((data / "videos" / "signing").glob("*.mp4"))
    images = (frame.image for clip in cycle(clips) for frame in read_footage(clip))
    frames = round(VIDEO_FPS * (spell_s + 3 * SETTLE_S))
    runs: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        video = ("--camera", write_video(Path(folder) / "all.mp4", islice(images, frames), (640, 480), VIDEO_FPS))
        cases = {
            "video_off": (*video, "--set", "dashboard.bind=none"),
            "video_unwatched": video,
            "video_watched": video,
            "video_stalled": video,
            "room_unwatched": (),
            "room_watched": (),
        }
        for case, arguments in list(cases.items()) * rounds:
            for name, value in _spell(browser, case.partition("_")[2], arguments, spell_s).items():
                runs[f"{case}_{name}"].append(value)
    figures = {name: statistics.fmean(values) for name, values in runs.items()}
    for case, base in (
        ("video_unwatched", "video_off"),
        ("video_watched", "video_unwatched"),
        ("room_watched", "room_unwatched"),
    ):
        figures[f"{case}_adds_cpu"] = figures[f"{case}_cores"] / figures[f"{base}_cores"] - 1
    return figures


def _spell(browser: Browser, viewer: str, arguments: tuple[object, ...], spell_s: float) -> dict[str, float]:
    with ExitStack() as stack:
        page = stack.enter_context(closing(browser.new_page(viewport={"width": 1400, "height": 1000})))
        daemon = stack.enter_context(Daemon(*arguments))
        settled = time.monotonic() + SETTLE_S
        if viewer == "watched":
            page.goto(daemon.dashboard)
        elif viewer == "stalled":
            never_read = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(daemon.dashboard).port)))
            never_read.sendall(b"GET /stream HTTP/1.1\r\nhost: localhost\r\n\r\n")
        time.sleep(max(settled - time.monotonic(), 0))
        if viewer == "watched":
            page.evaluate(NOTE_PAINTS)
        before, cpu_s, started = daemon.client.send("status"), daemon.cpu_s(), time.monotonic()
        time.sleep(spell_s)
        cores, after = (daemon.cpu_s() - cpu_s) / (time.monotonic() - started), daemon.client.send("status")
        figures = {
            "cores": cores,
            "resident_mb": daemon.process.memory_info().rss / 1e6,
            "frames_dropped": after["frames_dropped"] - before["frames_dropped"],
            "max_decision_gap_s": after["max_decision_gap_s"],
        }
        if viewer == "watched":
            painted, captured = np.transpose(page.evaluate("paints"))
            median_ms, p95_ms = np.percentile(1000 * (painted - captured), (50, 95)).tolist()
            fps = (len(painted) - 1) / float(painted[-1] - painted[0])
            figures |= {"fps": fps, "behind_median_ms": median_ms, "behind_p95_ms": p95_ms}
        return figures
