"""Writes frames and sound, at their own times, to an MP4 file that common players and ELAN open."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from attentiond.devices import AUDIO_RATE_HZ, Audio, Frame

TICK = Fraction(1, 90_000)


def write_mp4(
    path: Path, readings: Iterable[Frame | Audio], size: tuple[int, int], sound: bool, fps: int = 30, crf: int = 23
) -> None:
    """Pictures are of this `size`, and lose a last odd row or column, which H.264 cannot hold.

    `fps` only says how long the last one lasts, and so what rate the header gives.
    """
    width, height = (side - side % 2 for side in size)
    with av.open(str(path.absolute()), "w", options={"movflags": "faststart"}) as container:
        video = container.add_stream(
            "libx264", rate=fps, options={"preset": "veryfast", "crf": str(crf), "threads": "1"}
        )
        video.width, video.height, video.codec_context.time_base = width, height, TICK
        audio = container.add_stream("aac", rate=AUDIO_RATE_HZ, layout="mono") if sound else None
        last = -1
        for reading in readings:
            if isinstance(reading, Frame):
                picture = av.VideoFrame.from_ndarray(reading.image[:height, :width], format="bgr24")
                last = max(round(reading.t / TICK), last + 1)
                picture.pts, picture.time_base = last, TICK
                container.mux(video.encode(picture))
            elif audio:
                block = av.AudioFrame.from_ndarray(reading.samples.mean(axis=0)[None], format="fltp", layout="mono")
                block.sample_rate, block.time_base = AUDIO_RATE_HZ, Fraction(1, AUDIO_RATE_HZ)
                block.pts = round(reading.t * AUDIO_RATE_HZ)
                container.mux(audio.encode(block))
        container.mux(video.encode())
        if audio:
            container.mux(audio.encode())
