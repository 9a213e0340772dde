"""`attention_map` against held-out fixations, and its cost beside OpenCV's fine-grained saliency."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev

import cv2

from attentiond import attention_map
from attentiond.arrays import Array, Image
from attentiond.prediction.attention import enlarged, maps_of
from attentiond.prediction.cues import cues_of
from attentiond.prediction.manipulation import Gains, fitted_gains
from benchmarks.fixations import REPORTING, nss, photographs, tamura_index

SIZES = ((320, 240), (1920, 1080), (3840, 2160))


def measure(data: Path, numbers: range = REPORTING) -> dict[str, float]:
    photos, scores = list(photographs(data, numbers)), defaultdict(list)
    for image, points in photos:
        for name, values in _maps(image):
            scores[f"nss{name}"].append(nss(values, points))
            scores[f"index{name}"].append(tamura_index(values, points))
    images = [image for image, _ in photos]
    paths = [data / "fixations" / "images" / f"{number}.jpg" for number in numbers]
    command = ["uv", "run", "--quiet", "--script", Path(__file__).with_name("fine_grained.py"), *paths]
    peer_ms, own_ms = float(subprocess.run(command, capture_output=True, check=True).stdout), _cpu_ms(images)
    return {
        **{name: fmean(each) for name, each in sorted(scores.items())},
        "nss_standard_error": stdev(scores["nss"]) / len(photos) ** 0.5,
        "cpu_ms": own_ms,
        "peer_fine_grained_ms": peer_ms,
        "share_of_peer": own_ms / peer_ms,
        **{f"cpu_ms_{w}x{h}": _cpu_ms([cv2.resize(image, (w, h)) for image in images[:10]]) for w, h in SIZES},
    }


def _maps(image: Image) -> Iterator[tuple[str, Array]]:
    """The whole model; the paper's, built up map by map; and the whole with each map blanked. None is fitted again."""
    yield "", attention_map(image)
    cues = cues_of(image)
    saliency, people = maps_of(cues).saliency, cues.people.transpose(2, 0, 1)
    for count in range(len(people) + 1):
        name = "_".join(("_saliency", *Gains._fields[:count]))
        yield name, enlarged(saliency * fitted_gains().factor(*people[:count]).astype("f"), image)
    for index, name in enumerate(Gains._fields):
        blanked = cues.people.copy()
        blanked[..., index] = 0
        yield f"_without_{name}", enlarged(maps_of(replace(cues, people=blanked)).attention, image)


def _cpu_ms(images: list[Image]) -> float:
    attention_map(images[0])
    started = time.process_time()
    for image in images:
        attention_map(image)
    return 1000 * (time.process_time() - started) / len(images)
