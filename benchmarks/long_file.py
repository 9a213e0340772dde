"""The memory of `analyze` on a file of a minute, and on one of an hour."""

import tempfile
from pathlib import Path

from benchmarks.daemon import write_video
from benchmarks.studies import FPS, analyze, looped, signing

LONG_FPS = 5
"""At 30, the hour would take a quarter of one."""


def measure(data: Path, minutes: float = 60.0) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        joined = write_video(folder / "joined.mp4", signing(data)[:: FPS // LONG_FPS], (640, 480), LONG_FPS)
        analyze(looped(joined, folder / "warm.mp4", 3), "--out", folder)  # compiling takes memory too
        short, long = (analyze(looped(joined, folder / f"{m}.mp4", 60 * m), "--out", folder) for m in (1, minutes))
    return {"minutes": minutes, "short_peak_mb": short.peak_mb, "long_peak_mb": long.peak_mb}
