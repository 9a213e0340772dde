"""The frames of the annotated video."""

from collections.abc import Iterable, Iterator

import cv2

from attentiond.devices import Audio, Frame
from attentiond.observing.episodes import CUES
from attentiond.overlay import annotate
from attentiond.studies.report import fitted
from attentiond.topics import Fields
from attentiond.view import View

DRAWN = ("people", "objects", "fixation")


def fitted_size(view: View) -> tuple[int, int]:
    return fitted(view.width, view.height)


def annotated(readings: Iterable[Frame | Audio], events: Iterable[Fields], view: View) -> Iterator[Frame | Audio]:
    """Each frame, with what was measured on it. The events must be those of these very readings."""
    drawn = (event for event in events if event["topic"] in DRAWN)
    newest: dict[str, Fields] = {}
    for reading in readings:
        if isinstance(reading, Audio):
            yield reading
            continue
        for event in drawn:
            newest[event["topic"]] = event
            if event["topic"] == "objects":  # the last that is said of each frame
                break
        image = cv2.resize(reading.image, fitted_size(view), interpolation=cv2.INTER_AREA)
        yield Frame(reading.t, annotate(image, newest if "fixation" in newest else _attended(newest), view))


def _attended(newest: dict[str, Fields]) -> dict[str, Fields]:
    """An observer lists every thing, whose labels would cover the people."""
    targets = {person[key]["id"] for person in newest["people"]["people"] for key in CUES if person[key]}
    return newest | {"objects": {"objects": [one for one in newest["objects"]["objects"] if one["id"] in targets]}}
