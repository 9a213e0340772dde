"""Video and image files, as frames stamped with their media time."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from attentiond.arrays import Image
from attentiond.devices import Frame
from attentiond.errors import AttentiondError
from attentiond.geometry import clamp

STILL_S, STILL_FPS = 4.0, 10.0
"""A photograph is shown for this long, which gives the gaze time to go over it."""
MISSING_S = 0.5
"""A file whose pictures end this much earlier than its header says was cut off."""
WIDEST = 3.0
"""No format has pixels further from square."""
UNKNOWN_FRAMES = 2**30
"""What an AVI that was written to a pipe gives for its length."""
TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class UnreadableFootage(AttentiondError):
    """A file that is missing, broken or of another kind."""


def upright(image: Image, clockwise_deg: int) -> Image:
    turn = TURNS.get(clockwise_deg % 360)
    return image if turn is None else cv2.rotate(image, turn)


def check_file(path: Path) -> None:
    if not path.is_file():
        raise UnreadableFootage(f"cannot read {path}: {'it is not a file' if path.exists() else 'no such file'}")
    if not path.stat().st_size:
        raise UnreadableFootage(f"cannot read {path}: the file is empty")


def open_media(path: Path) -> av.container.InputContainer:
    # An absolute path, because FFmpeg takes what comes before a colon for a protocol.
    return av.open(str(path.absolute()), metadata_errors="replace")


def length_s(path: Path) -> float:
    """What the header promises, or 0."""
    with suppress(av.FFmpegError, OSError), open_media(path) as container:
        return (container.duration or 0) / av.time_base
    return 0.0


def read_footage(path: Path, rotate_deg: int = 0) -> Iterator[Frame]:
    """Yields at least one frame, or raises. A file that breaks half-way raises there."""
    check_file(path)
    t = None
    try:
        with open_media(path) as container:
            for frame in _frames(container):
                t = frame.t
                yield Frame(t, upright(frame.image, rotate_deg))
    except (av.FFmpegError, _Broken) as error:
        where = "" if t is None else f" after {t:.1f} s"
        cause = error.strerror if isinstance(error, av.FFmpegError) else error
        raise UnreadableFootage(f"cannot read {path}{where}: {cause}") from error


class _Broken(Exception):
    pass


def _frames(container: av.container.InputContainer) -> Iterator[Frame]:
    stream, form = container.streams.best("video"), container.format.name
    if not isinstance(stream, av.VideoStream) or form == "tty":  # FFmpeg can draw a text file
        raise _Broken("it holds no video or image")
    if stream.disposition & av.stream.Disposition.dependent:
        raise _Broken("it is a HEIC or AVIF picture in tiles: convert it to JPEG")
    stream.thread_count = 1
    still = form.endswith(("image2", "_pipe"))
    period_s = 1 / float(stream.guessed_rate or 30)
    # Camcorders store a wide picture in a narrow frame, in which every face would seem turned. A still's is its dpi.
    widening = 1.0 if still else clamp(float(stream.sample_aspect_ratio or 1), 1 / WIDEST, WIDEST)
    converter, origin, last, count, tick_s = VideoReformatter(), None, None, 0, float(stream.time_base or 0)
    for picture in container.decode(stream):
        # AVI stores no times of showing, and FFmpeg's guesses are shuffled.
        ticks = picture.dts if form == "avi" else picture.pts
        if origin is None:
            origin, (mirrored, clockwise_deg) = (ticks or 0) * tick_s, _orientation(picture)
        t = (last.t + period_s if last else 0.0) if ticks is None else ticks * tick_s - origin
        if last is not None and t <= last.t:  # joined files start their clocks again
            origin, t = origin - (last.t + period_s - t), last.t + period_s
        width = max(round(picture.width * widening), 1)
        pixels = converter.reformat(picture, width, format="bgr24", threads=1).to_ndarray()
        image = np.ascontiguousarray(pixels[:, ::-1] if mirrored else pixels)
        last, count = Frame(t, upright(image, clockwise_deg)), count + 1
        if form == "tiff_pipe" and not image.any():
            raise _Broken("it decodes as all black, as a TIFF with JPEG compression does: convert it to PNG")
        period_s = picture.duration * tick_s or period_s
        yield last
    if last is None:
        raise _Broken("it holds no picture that can be decoded")
    if count == 1 and stream.frames <= 1:
        yield from (Frame(k / STILL_FPS, last.image) for k in range(1, round(STILL_S * STILL_FPS) + 1))
    elif last.t + period_s < (promised_s := _duration_s(container, stream)) - MISSING_S:
        raise _Broken(f"it is cut off, and should last {promised_s:.1f} s")


def _orientation(picture: av.VideoFrame) -> tuple[bool, int]:
    """Whether a picture's tag wants it mirrored, and then how far turned clockwise."""
    if (tag := picture.side_data.get("DISPLAYMATRIX")) is None:
        return False, 0
    xx, xy, _, yx, yy, *_ = np.frombuffer(bytes(tag), np.int32).tolist()  # where each of its axes goes
    return xx * yy < xy * yx, 90 * round(math.degrees(math.atan2(-yx, yy)) / 90)


def _duration_s(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    """What the header promises. The container's own figure also covers sound, which may last longer."""
    tick_s, start_s = float(stream.time_base or 0), (container.start_time or 0) / av.time_base
    if container.format.name == "avi":  # whose duration FFmpeg shortens to what is left
        return stream.frames * tick_s if stream.frames < UNKNOWN_FRAMES else 0.0
    if stream.duration:
        return stream.duration * tick_s
    whole_s = (container.duration or 0) / av.time_base - start_s
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", "")):  # Matroska's
        return min(3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3]) - (stream.start_time or 0) * tick_s, whole_s)
    return whole_s if len(container.streams) == 1 else 0.0
