"""What the pictures of a swinging head tell: which way an axis turns, the field of view and the camera's latency.

A camera that turns by some angle sees the room turn by the same angle, however it is mounted, but only if its focal
length is taken rightly. And it sees that turn later than the servos report it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.devices import Frame
from attentiond.errors import AttentiondError
from attentiond.view import View

FEATURES, CORNER_CONTRAST = 700, 8
MIN_MATCHES, MATCH_PX = 12, 3.0
MAX_PICTURES, MIN_PICTURES = 70, 8
LATENCIES_S = np.arange(0.0, 1.0, 0.002)
FIRST_HFOV_DEG, FOCAL_STEPS = 65.0, 5
MIN_SEEN_SHARE = 0.2
"""Of the servo's turn, at the first guess of the focal length. Only a lens far wider than a fisheye shows less."""
MAX_MISFIT_SHARE = 0.08
"""Of the swing. A typical picture that is further off than this shows something other than the head's turn."""


class Swing(NamedTuple):
    """One axis's turns to and fro, from rest. The frames are grey, and their times are those of their arrival."""

    times: Array
    angles_deg: Array
    frames: Sequence[Frame]


class Seen(NamedTuple):
    axis: Array
    """What the camera turns about as the angle grows, in its own axes (x forward, y left, z up)."""
    focal_widths: float
    """The focal length over the picture's width."""
    latency_s: float


def analyse(swing: Swing, name: str) -> Seen:
    """The first frame is the one that the others are compared with."""
    first, *later = swing.frames[:: math.ceil(len(swing.frames) / MAX_PICTURES)]
    height, width = first.image.shape
    times, matches = _match(first, later)
    if len(matches) < max(MIN_PICTURES, len(later) / 2):
        raise AttentiondError("the picture shows too little detail: face the robot toward a lit, furnished room")
    told_deg = np.interp(times - LATENCIES_S[:, None], swing.times, swing.angles_deg - swing.angles_deg[0])
    reach_deg = float(np.abs(told_deg).max())
    focal_px = View.ahead(width, height, FIRST_HFOV_DEG).focal_px
    for _ in range(FOCAL_STEPS):
        turns_deg = np.array([_turn_deg(pair - (width / 2, height / 2), focal_px) for pair in matches])
        axis = np.linalg.svd(turns_deg, full_matrices=False)[2][0]
        seen_deg = turns_deg @ axis
        if np.percentile(np.abs(seen_deg), 90) < MIN_SEEN_SHARE * reach_deg:
            raise AttentiondError(f"the picture does not move when the {name} servo does: is the camera on the head?")
        # A latency longer by half a swing would fit the other direction, were it not for the start and the end.
        gains = told_deg @ seen_deg / np.maximum((told_deg**2).sum(axis=1), 1e-9)
        best = int(np.abs(seen_deg - gains[:, None] * told_deg).mean(axis=1).argmin())
        far = np.abs(told_deg[best]) > 0.7 * np.abs(told_deg[best]).max()
        gain = float(np.median(seen_deg[far] / told_deg[best, far]))
        focal_px *= abs(gain)
    if not np.median(np.abs(seen_deg - gain * told_deg[best])) < MAX_MISFIT_SHARE * reach_deg:
        raise AttentiondError(f"the picture does not follow the {name} servo: keep the room still, and try again")
    return Seen(axis * np.sign(gain), focal_px / width, float(LATENCIES_S[best]))


def _match(first: Frame, later: Sequence[Frame]) -> tuple[Array, list[Array]]:
    """For each frame that allows it, its time and its points beside the first frame's, less what moved by itself."""
    orb = cv2.ORB.create(FEATURES, nlevels=2, edgeThreshold=16, fastThreshold=CORNER_CONTRAST)
    matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)
    corners, marks = orb.detectAndCompute(first.image, None)
    times, matches = [], []
    for frame in later if len(corners) >= MIN_MATCHES else ():
        own_corners, own_marks = orb.detectAndCompute(frame.image, None)
        found = matcher.match(marks, own_marks) if own_corners else ()
        if len(found) >= MIN_MATCHES:
            pairs = np.array([(corners[each.queryIdx].pt, own_corners[each.trainIdx].pt) for each in found])
            pairs = pairs[cv2.findHomography(pairs[:, 0], pairs[:, 1], cv2.RANSAC, MATCH_PX)[1].ravel() > 0]
            if len(pairs) >= MIN_MATCHES:
                times.append(frame.t)
                matches.append(pairs)
    return np.array(times), matches


def _turn_deg(pairs_px: Array, focal_px: float) -> Array:
    """The camera's turn as a rotation vector, by Kabsch's method. The points are from the picture's centre."""
    rays = np.dstack((np.full(pairs_px.shape[:2], focal_px), -pairs_px))
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    left, _, right = np.linalg.svd(rays[:, 0].T @ rays[:, 1])
    turn = left @ np.diag((1, 1, np.linalg.det(left @ right))) @ right
    turn_deg: Array = np.degrees(cv2.Rodrigues(turn)[0].ravel())
    return turn_deg
