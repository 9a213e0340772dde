"""Films the robot in the simulated room for the README: `make animation`."""

from contextlib import suppress
from pathlib import Path

import click
import cv2

from attentiond.arrays import Image
from attentiond.cli.room import ROOM_FPS, in_room
from attentiond.cli.sim import offline_trial
from attentiond.config import Config
from attentiond.devices import Frame
from attentiond.messages.memories import WorkingMemory
from attentiond.overlay import annotate
from attentiond.topics import Fields, Topics

SIZE = 560, 420
QUALITY = 60
SKIPPED_S = 0.5
"""Before the robot has found anybody."""


class _EndOfFilm(Exception):
    """The demo has no end of its own."""


def film(seed: int, seconds: float) -> list[Image]:
    topics, newest, frames, drawn = Topics(), dict[str, Fields](), dict[float, Image](), []

    def hear(message: object) -> None:
        newest.update(topics.of(message))
        if isinstance(message, Frame):
            frames[message.t] = cv2.resize(message.image, SIZE, interpolation=cv2.INTER_AREA)
        elif isinstance(message, WorkingMemory) and message.t >= SKIPPED_S:
            # The sensor's noise would take most of the file.
            drawn.append(annotate(cv2.bilateralFilter(frames.pop(message.t), 5, 20, 5), newest, message.view))
            if len(drawn) >= seconds * ROOM_FPS:
                raise _EndOfFilm

    with suppress(_EndOfFilm):
        offline_trial("demo", in_room(Config(), audible=True), seed, [hear])
    return drawn


@click.command(help=__doc__)
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--seconds", type=click.FloatRange(0.2, 120), default=10.0, show_default=True)
def main(path: Path, seed: int, seconds: float) -> None:
    animation = cv2.Animation()
    animation.frames = film(seed, seconds)
    animation.durations = [round(1000 / ROOM_FPS)] * len(animation.frames)
    path.write_bytes(cv2.imencodeanimation(".webp", animation, (cv2.IMWRITE_WEBP_QUALITY, QUALITY))[1].tobytes())
    click.echo(f"{path}: {path.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
