"""What the robot attends to, as shapes in a frame's pixels. The dashboard and annotated videos both draw these."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from attentiond.geometry import UNMOVED, Box, Direction, facing
from attentiond.topics import Fields
from attentiond.view import View

Point = tuple[float, float]

COLORS = {
    "object": "#ffd45e",
    "person": "#f2f5fa",
    "eye_contact": "#5fe3a1",
    "gaze": "#58c7ff",
    "pointing": "#ff9a4d",
    "fixation": "#ff5c8a",
}
SHOULDER_FACES = 0.9, 1.4
"""Aside and below the face's centre, in face boxes. Topics say what is pointed at, and not where the hand is."""
FIXATION_RADIUS_DEG = 3.0
MAX_RAY_DEG = 45.0
"""A ray to what is out of the picture is drawn this far along its arc, since a point behind the camera has no pixel."""


class Mark(NamedTuple):
    kind: str
    """A key of `COLORS`."""
    shape: Literal["box", "arrow", "ring"]
    at: tuple[float, ...]
    """A box's x, y, w and h; an arrow's two ends; a ring's centre and radius."""
    label: str = ""
    id: int | None = None


def marks(topics: Mapping[str, Fields], view: View) -> list[Mark]:
    """From the newest map of each topic, bottom first. Any topic may be missing."""
    view = in_base_axes(view)
    people = [each for each in topics.get("people", {}).get("people", ()) if each["box"]]
    things = [each for each in topics.get("objects", {}).get("objects", ()) if each["box"]]
    centers = {each["id"]: Box(*each["box"]).center for each in (*people, *things)}
    fixation, found = topics.get("fixation"), []
    for thing in things:
        # Labels on all would cover each other, where things stand close.
        labelled = thing["name"] or (fixation and fixation["target"] == thing["id"])
        label = _name(thing, thing["color"]) if labelled else ""
        found.append(Mark("object", "box", tuple(thing["box"]), label, thing["id"]))
    for person in people:
        label = _name(person, "person") + (", speaking" if person.get("speaking") else "")
        kind = "eye_contact" if person["eye_contact"] else "person"
        found += [Mark(kind, "box", tuple(person["box"]), label, person["id"]), *_rays(person, centers, view)]
    if fixation:
        pixel = centers.get(fixation["target"]) or view.pixel_of(_direction(fixation))
        if pixel and view.shows(pixel):
            found.append(Mark("fixation", "ring", (*pixel, view.focal_px * math.radians(FIXATION_RADIUS_DEG))))
    return found


def in_base_axes(view: View) -> View:
    """A view's axes stay with the room when the base turns. Those of topics and commands turn with it."""
    return replace(view.carried_by(facing(-view.base.yaw_deg, 0.0)), base=UNMOVED) if view.base.yaw_deg else view


def _rays(person: Fields, centers: Mapping[int, Point], view: View) -> Iterator[Mark]:
    face = Box(*person["box"])
    for kind, key in (("gaze", "looking_at"), ("pointing", "pointing_at")):
        target = person.get(key)
        if not target or target["azimuth_deg"] is None:
            continue
        end = centers.get(target["id"]) or _toward(_direction(person), _direction(target), view)
        if end is None:
            continue
        x, y = face.center
        if kind == "pointing":
            x, y = x + math.copysign(SHOULDER_FACES[0] * face.w, end[0] - x), y + SHOULDER_FACES[1] * face.h
        elif (length := math.dist((x, y), end)) > face.w:  # leave the face itself clear
            x, y = x + (end[0] - x) * face.w / 2 / length, y + (end[1] - y) * face.w / 2 / length
        yield Mark(kind, "arrow", (x, y, *end))


def _toward(start: Direction, end: Direction, view: View) -> Point | None:
    if view.shows(pixel := view.pixel_of(end)):
        return pixel
    whole = math.radians(start.angle_to(end))
    part = min(whole, math.radians(MAX_RAY_DEG))
    return view.pixel_of(Direction.of(math.sin(whole - part) * start.vector() + math.sin(part) * end.vector()))


def _direction(fields: Fields) -> Direction:
    return Direction(fields["azimuth_deg"], fields["elevation_deg"])


def _name(fields: Fields, word: str) -> str:
    return str(fields["name"] or f"{word} {fields['id']}")
