"""Which files an argument of `analyze` stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from attentiond.studies.results import EVENTS, SUMMARY

VIDEO = "3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv"
IMAGE = "avif bmp gif heic jpeg jpg png tif tiff webp"
SOUND = "aac aif aiff flac m4a mp3 oga ogg opus wav wma"
SUFFIXES = frozenset(f".{suffix}" for kind in (VIDEO, IMAGE, SOUND) for suffix in kind.split())


def recordings_in(folder: Path) -> Iterator[Path]:
    """At any depth, in order of name. What is hidden, and what `analyze` itself wrote, is left out.

    A folder that cannot be listed is among them, so that it is reported and not just missing from a study.
    """
    unlisted: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unlisted.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        ours = EVENTS in files and SUMMARY in files
        for name in sorted(files):
            made = ours and name.startswith(("heatmap.", "annotated."))
            if Path(name).suffix.lower() in SUFFIXES and not (name.startswith(".") or made):
                yield Path(parent, name)
    yield from (Path(error.filename) for error in unlisted)
