"""The motor actor, the servo loop and simulated servos, with a partner's rhythm given."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.servo import Servo
from attentiond.cli.room import rig_of
from attentiond.config import load_config
from attentiond.course import Course
from attentiond.geometry import Direction
from attentiond.messages.movements import Trajectory
from attentiond.messages.rhythms import Rhythm, Synchrony
from attentiond.motion.controller import PERIOD_S
from attentiond.rhythm.nodding import Nodder
from drivers.sim.servos import Servos

TIMES_S = np.arange(250) * PERIOD_S
LATE = TIMES_S >= 3


def tilts_deg(*options, rate_hz=1.5, elevation_deg=0.0, movement="nod", synchrony=0.9, target=1, news_until_s=9.0):
    config = load_config(None, ["social.nod_along=true", *options])
    servos, nodder, tilts = Servos(rig_of(config)), Nodder(config), []
    servo, aim = Servo(config.head, servos), Course(0.0, Direction(0.0, elevation_deg))
    for tick, t in enumerate(TIMES_S.tolist()):
        if tick % 10 == 0 and t < news_until_s:
            nodder.hear(Synchrony(t, 1, Rhythm(movement, synchrony, rate_hz, math.tau * rate_hz * t)))
        if tick % 3 == 0:
            servo.trajectory = Trajectory(1, nodder.along(aim, target, t))
        servo.turn(t)
        tilts.append(servos.direction(t).elevation_deg)
    return np.array(tilts)


@pytest.mark.parametrize("rate_hz", [0.5, 1.0, 1.5, 2.0, 3.0])
def test_nods_gently_and_in_time(rate_hz):
    tilts = tilts_deg(rate_hz=rate_hz)
    nod_deg = 2 * np.mean(tilts[LATE] * np.exp(-1j * math.tau * rate_hz * TIMES_S[LATE]))
    assert 0.5 < abs(nod_deg) < 3.5
    assert abs(np.angle(nod_deg, deg=True)) < 25
    assert np.abs(np.diff(tilts)).max() / PERIOD_S < 25


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.floats(0.6, 3.6), st.floats(-10, 10), st.floats(10, 200))
def test_a_nod_keeps_inside_the_limits(rate_hz, elevation_deg, speed_deg_s):
    limits = "head.tilt.min_deg=-10", "head.tilt.max_deg=10", f"head.tilt.max_speed_deg_s={speed_deg_s}"
    nodder, aim = Nodder(load_config(None, ["social.nod_along=true", *limits])), Direction(0.0, elevation_deg)
    for t in TIMES_S[::5].tolist():
        nodder.hear(Synchrony(t, 1, Rhythm("nod", 1.0, rate_hz, math.tau * rate_hz * t)))
        course = nodder.along(Course(0.0, aim), 1, t)
        assert abs(course.at(t + 0.05).elevation_deg) <= 10 + 1e-9
        assert abs(course.velocity_at(t)[1]) <= speed_deg_s / 2 + 1e-9


def test_keeps_still_without_a_reason_to_nod():
    assert not load_config().social.nod_along
    assert not tilts_deg("social.nod_along=false").any()
    assert not tilts_deg(movement="shake").any()
    assert not tilts_deg(synchrony=0.4).any()
    assert not tilts_deg(target=2).any()


def test_stops_when_the_news_of_the_rhythm_does():
    tilts = tilts_deg(news_until_s=1.5)
    assert np.ptp(tilts) > 2
    assert np.ptp(tilts[TIMES_S > 3.5]) < 0.1
