"""Draws what the robot attends to on a frame, from topic maps such as those of the bus or of events.jsonl."""

import math
from collections.abc import Mapping
from functools import cache

import cv2

from attentiond.arrays import Image
from attentiond.geometry import clamp
from attentiond.marks import COLORS, Mark, marks
from attentiond.topics import Fields
from attentiond.view import View

INK, PAPER = (24, 18, 14), (250, 245, 242)
LINE_SHARE, TEXT_SHARE = 1 / 300, 1 / 40
"""Of the picture's longer side."""
MIN_TEXT_PX = 11
FARTHEST_PX = 30_000
"""OpenCV's coordinates are 32-bit, and a ray that grazes the image plane ends anywhere."""


def annotate(image: Image, topics: Mapping[str, Fields], view: View, caption: str | None = None) -> Image:
    """A copy of the picture with people, gaze and pointing, objects and the fixation drawn on it.

    `topics` holds the newest map of each topic, and `view` is the camera that took the frame, as in
    `WorkingMemory.view`. The picture may be a scaled copy. The caption is by default the fixation's reason.
    """
    drawn, scale, side = image.copy(), image.shape[1] / view.width, max(image.shape[:2])
    line_px, text_px = max(round(side * LINE_SHARE), 1), max(round(side * TEXT_SHARE), MIN_TEXT_PX)
    for mark in marks(topics, view):
        at = [round(clamp(value * scale, -FARTHEST_PX, FARTHEST_PX)) for value in mark.at]
        color = tuple(bytes.fromhex(COLORS[mark.kind][1:])[::-1])
        _shape(drawn, mark, at, color, line_px)
        if mark.label:
            _tag(drawn, mark.label, at[0], at[1] - line_px, text_px, INK, color)
    if caption := topics.get("fixation", {}).get("reason") if caption is None else caption:
        _tag(drawn, caption, 0, drawn.shape[0], round(1.2 * text_px), PAPER, INK)
    return drawn


def _shape(image: Image, mark: Mark, at: list[int], color: tuple[int, ...], line_px: int) -> None:
    if mark.shape == "box":
        cv2.rectangle(image, at, color, line_px)
    elif mark.shape == "ring":
        cv2.circle(image, at[:2], at[2], color, line_px, cv2.LINE_AA)
    else:
        tip = min(6 * line_px / max(math.dist(at[:2], at[2:]), 1), 0.5)
        cv2.arrowedLine(image, at[:2], at[2:], color, line_px, cv2.LINE_AA, tipLength=tip)


def _tag(image: Image, text: str, left: int, bottom: int, px: int, ink: tuple[int, ...], fill: tuple[int, ...]) -> None:
    """One line of text on a plain ground, moved into the picture if it would stick out."""
    text, pad = " ".join(text.split()), px // 3
    width, height = cv2.getTextSize((0, 0), text, (0, 0), _font(), px)[2] + 2 * pad, px + pad
    left, bottom = max(min(left, image.shape[1] - width), 0), min(max(bottom, height), image.shape[0])
    cv2.rectangle(image, (left, bottom - height, width, height), fill, cv2.FILLED)
    cv2.putText(image, text, (left + pad, bottom - pad), ink, _font(), px)


@cache
def _font() -> cv2.FontFace:
    """OpenCV's own, which has letters beyond ASCII."""
    return cv2.FontFace("sans")
