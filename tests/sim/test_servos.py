import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from attentiond.devices import HeadPose
from drivers.sim.rig import Rig
from drivers.sim.servos import Servos


def test_trails_a_steadily_moving_goal_by_about_50_ms():
    servos = Servos(Rig())
    for t in np.arange(0, 1, 0.002):
        servos.write(HeadPose(t, 30 * t, 0))
    assert 0.04 < 1 - servos.direction(1.0).azimuth_deg / 30 < 0.06


def test_reads_in_whole_ticks_and_settles_on_its_goal():
    servos = Servos(Rig())
    assert servos.read(0.0) == HeadPose(0.0, 0.0, 0.0)
    servos.write(HeadPose(0.0, 10.0, -5.0))
    pose = servos.read(1.0)
    assert (pose.pan_deg * 4096 / 360, pose.tilt_deg * 4096 / 360) == (114, -57)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.floats(-400, 400), min_size=1, max_size=6))
def test_keeps_its_limits_whatever_it_is_told(goals_deg):
    servos = Servos(Rig(pan_limits_deg=(-40, 60), max_speed_deg_s=(200, 100)))
    for i, goal_deg in enumerate(goals_deg):
        servos.write(HeadPose(0.3 * i, goal_deg, goal_deg))
    path = np.array([servos.direction(t) for t in np.arange(0, 2.5, 0.01)])
    assert (path >= (-40.01, -35.01)).all()
    assert (path <= (60.01, 35.01)).all()
    assert (np.abs(np.diff(path, axis=0)) / 0.01 <= (200.1, 100.1)).all()
    assert np.abs(np.diff(path, 2, axis=0)).max() / 0.01**2 <= 3001


def test_moves_the_same_however_often_it_is_read():
    watched, ignored = Servos(Rig()), Servos(Rig())
    for t in np.arange(0, 0.5, 0.0213):
        watched.read(t)
        for servos in (watched, ignored):
            servos.write(HeadPose(t, 100 * t, -40 * t))
    assert watched.direction(0.55) == ignored.direction(0.55)
