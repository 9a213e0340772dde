"""Heads that are put together wrongly, and right ones in scenes that might mislead."""

import math

import cv2
import numpy as np
import pytest

from attentiond.devices import HeadPose
from attentiond.geometry import rotation
from attentiond.messages.movements import HeadHistory, Miswired
from attentiond.seeing.lag import LagFinder
from attentiond.seeing.motion import shift_between
from attentiond.seeing.retina import Retina
from attentiond.view import View

VIEW = View.ahead(160, 120, 65)
WALL = cv2.blur(np.random.default_rng(0).integers(0, 255, (400, 400, 3), np.uint8), (2, 2))


def swinging(t):
    return np.array((20 * math.sin(3 * t), 12 * math.sin(4.3 * t + 1)))


def findings(shown, poses=swinging, seconds=3.0, mounted=VIEW, history_s=0.6):
    """`shown` gives how far right and down the picture of a time has slid, in degrees."""
    finder, found = LagFinder(reads_servos=True), []
    for t in np.arange(0, seconds, 1 / 30):
        slide = np.column_stack((np.eye(2), np.radians(shown(t)) * VIEW.focal_px - 130))
        head = HeadHistory(tuple(HeadPose(then, *poses(then)) for then in t + np.arange(-history_s, 0.06, 0.02)))
        if miswired := finder.watch(t, cv2.warpAffine(WALL, slide, (160, 120)), mounted, head):
            found.append(miswired)
    return found


@pytest.mark.parametrize("lag_s", [0.0, 0.2])
@pytest.mark.parametrize(
    ("effect", "miswired"),
    [
        (((-1, 0), (0, 1)), Miswired(("pan",))),
        (((1, 0), (0, -1)), Miswired(("tilt",))),
        (((-1, 0), (0, -1)), Miswired(("pan", "tilt"))),
        (((0, 1), (1, 0)), Miswired((), swapped=True)),
    ],
)
def test_each_miswiring_is_named_within_the_first_turn(effect, miswired, lag_s):
    assert findings(lambda t: swinging(t - lag_s) @ effect, seconds=1.0)[0] == miswired


@pytest.mark.parametrize(("lag_s", "gain"), [(-0.07, 1.0), (0.0, 0.5), (0.29, 1.0), (0.15, 1.4), (0.0, 0.0)])
def test_a_late_camera_a_wrong_field_of_view_and_a_bare_wall_are_no_miswiring(lag_s, gain):
    assert not findings(lambda t: gain * swinging(t - lag_s))


def there_and_back(t):
    out, back = np.clip(((t - 0.3) / 0.45, (t - 1.15) / 0.45), 0, 1)
    return np.array((10 * (math.cos(math.pi * back) - math.cos(math.pi * out)), 0.0))


@pytest.mark.parametrize("lag_s", [0.8, 1.0, 1.2])
def test_a_turn_that_a_very_late_camera_shows_during_the_turn_back_is_no_miswiring(lag_s):
    assert not findings(lambda t: there_and_back(t - lag_s), there_and_back, history_s=2.0)


def test_but_a_reversed_turn_still_is():
    assert findings(lambda t: -there_and_back(t), there_and_back, 1.0, history_s=2.0)[0] == Miswired(("pan",))


def test_a_camera_on_its_side_is_none_if_the_config_says_so():
    rolled = VIEW.carried_by(rotation(90, 0, 0))
    turned = lambda t: swinging(t) @ ((0, -1), (1, 0))  # noqa: E731
    assert not findings(turned, mounted=rolled)
    assert findings(turned)[0].swapped
    assert findings(lambda t: turned(t) * (1, -1), mounted=rolled)[0] == Miswired(("pan",))


def test_once_the_head_has_turned_rightly_nothing_that_fills_the_picture_stops_it():
    assert not findings(lambda t: swinging(t) * (1 if t < 1 else -1), seconds=6.0)


@pytest.mark.parametrize("size", [(640, 480), (1280, 720), (1080, 1920), (500, 500)])
def test_a_picture_that_stands_still_has_not_slid_whatever_its_shape(size):
    """At 16:9, OpenCV's phase correlation by itself finds half a pixel."""
    height, width = Retina.of(np.zeros((*size[::-1], 3), np.uint8)).small.shape[:2]
    for right, down in ((0, 0), (3, -2)):
        shift, _ = shift_between(WALL[5:, 5:][:height, :width], WALL[5 - down :, 5 - right :][:height, :width])
        assert shift == pytest.approx((right, down), abs=0.1)
