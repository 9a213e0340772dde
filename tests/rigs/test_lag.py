"""The lag between pictures and poses, on a wall that slides by as a head swings."""

import math
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from attentiond.devices import HeadPose
from attentiond.messages.movements import HeadHistory
from attentiond.seeing import lag
from attentiond.seeing.lag import LagFinder
from attentiond.view import View

FPS, VIEW = 30, View.ahead(160, 120, 65)
WALL = cv2.blur(np.random.default_rng(0).integers(0, 255, (120, 400, 3), np.uint8), (2, 2))


def swinging(t):
    return 20 * math.sin(3 * t)


def film(finder, start_s, end_s, shown, pan=swinging):
    """Returns the lag after each picture. `shown` gives the pan that the picture of a time shows."""
    lags_s = []
    for t in np.arange(start_s, end_s, 1 / FPS):
        slide = np.array(((1, 0, math.radians(shown(t)) * VIEW.focal_px - 120), (0, 1, 0)))
        head = HeadHistory(tuple(HeadPose(then, pan(then), 0.0) for then in t + np.arange(-0.6, 0.06, 0.02)))
        finder.watch(t, cv2.warpAffine(WALL, slide, (160, 120)), VIEW, head)
        lags_s.append(finder.lag_s)
    return np.array(lags_s)


def test_a_lag_that_is_right_stays_untouched_and_leaves_no_doubt():
    finder = LagFinder(reads_servos=True)
    film(finder, 0, 2, swinging)
    assert not film(finder, 2, 4, swinging).any()
    assert finder.doubt == 1


def test_a_picture_that_stands_still_undoes_nothing_but_a_new_lag_is_followed():
    finder = LagFinder(reads_servos=True)
    film(finder, 0, 2, lambda t: swinging(t - 0.1))
    assert film(finder, 2, 14, lambda t: 0.0) == pytest.approx(0.1, abs=0.011)
    assert film(finder, 14, 22, lambda t: swinging(t - 0.04))[-1] == pytest.approx(0.04, abs=0.011)


def test_it_compares_few_pictures_once_it_has_learned_and_none_at_rest(monkeypatch):
    finder = LagFinder(reads_servos=True)
    film(finder, 0, 2, swinging)
    monkeypatch.setattr(lag, "shift_between", compare := Mock(wraps=lag.shift_between))
    film(finder, 2, 4, lambda t: 0.0, pan=lambda t: 0.0)
    assert not compare.called
    film(finder, 4, 6, swinging)
    assert 0 < compare.call_count <= 2 * FPS / 3
