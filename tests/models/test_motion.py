import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.course import HORIZON_S, STILL_DEG_S, Course, CourseFilter
from attentiond.geometry import Direction
from attentiond.heads import AxisConfig
from attentiond.motion.controller import PERIOD_S, Axis

limits = st.builds(
    AxisConfig,
    min_deg=st.floats(-170, 0),
    max_deg=st.floats(0, 170),
    max_speed_deg_s=st.floats(5, 600),
    max_acceleration_deg_s2=st.floats(20, 20_000),
)
orders = st.tuples(
    st.floats(-180, 180), st.floats(-500, 500), st.floats(-1, 2), st.floats(-180, 180), st.integers(1, 40)
)


def saccade(axis, target_deg, seconds=3.0):
    remaining_s, path = axis.saccade_s(target_deg), [axis.goal_deg]
    for tick in range(round(seconds / PERIOD_S)):
        axis.approach(target_deg, 0.0, remaining_s - tick * PERIOD_S)
        path.append(axis.goal_deg)
    return np.array(path)


@given(limits, st.lists(orders, min_size=1, max_size=8))
def test_no_target_and_no_reading_takes_the_goal_past_a_limit(limit, orders):
    axis, path = Axis(limit, 0.0), [0.0, 0.0]
    for target_deg, speed_deg_s, remaining_s, reading_deg, ticks in orders:
        for _ in range(ticks):
            axis.observe(reading_deg)
            axis.approach(target_deg, speed_deg_s, remaining_s)
            path.append(axis.goal_deg)
    assert limit.min_deg - 1e-6 <= min(path) <= max(path) <= limit.max_deg + 1e-6
    assert np.abs(np.diff(path)).max() / PERIOD_S <= limit.max_speed_deg_s + 1e-6
    assert np.abs(np.diff(path, 2)).max() / PERIOD_S**2 <= limit.max_acceleration_deg_s2 + 1e-3


@given(st.floats(10, 50))
def test_a_saccade_is_minimum_jerk_at_a_human_pace(amplitude_deg):
    path = saccade(Axis(AxisConfig(), 0.0), amplitude_deg)
    s = np.minimum(np.arange(len(path)) * PERIOD_S / (0.35 + 0.005 * amplitude_deg), 1)
    assert path == pytest.approx(amplitude_deg * (10 * s**3 - 15 * s**4 + 6 * s**5), abs=0.06 * amplitude_deg)
    assert path.max() < amplitude_deg + 0.3


@given(st.floats(20, 200), st.floats(50, 500))
def test_a_weak_head_gets_there_without_overshooting(speed_deg_s, acceleration_deg_s2):
    axis = Axis(AxisConfig(max_speed_deg_s=speed_deg_s, max_acceleration_deg_s2=acceleration_deg_s2), 0.0)
    path = saccade(axis, 60, seconds=8)
    assert path.max() < 61
    assert path[-1] == pytest.approx(60, abs=0.3)


def test_a_head_that_starts_beyond_its_limit_comes_back_without_a_jump():
    path = saccade(Axis(AxisConfig(), 110.0), 150)
    assert path.max() <= 110
    assert abs(path[1] - 110) < 0.1
    assert path[-1] == pytest.approx(90, abs=0.1)


def test_feedback_makes_up_for_a_servo_that_sags():
    axis = Axis(AxisConfig(), 0.0)
    for _ in range(400):
        axis.observe(axis.goal_deg - 2)
        axis.approach(10, 0, 0)
    assert axis.goal_deg - 2 == pytest.approx(10, abs=0.4)


def test_feedback_learns_how_far_the_servo_trails():
    axis, sent = Axis(AxisConfig(), -80.0), [-80.0] * 7
    for tick in range(250):
        axis.observe(sent[-7])
        axis.approach(-80 + 30 * tick * PERIOD_S, 30, 0)
        sent.append(axis.goal_deg)
    assert axis.lag_s == pytest.approx(6 * PERIOD_S, abs=0.01)


@given(st.floats(-60, 60), st.floats(-180, 179), st.integers(0, 1000))
def test_a_steady_walker_is_predicted_across_the_latency(speed_deg_s, start_deg, seed):
    noise = np.random.default_rng(seed).normal(0, 0.05, 30)
    start = Direction(start_deg, 5)
    tracker = CourseFilter(0.0, start, sigma_deg=0.15)
    for frame in range(1, 30):
        tracker.update(frame / 15, start.moved(speed_deg_s * frame / 15 + noise[frame], 0))
    t = 29 / 15 + 0.15
    assert tracker.course.at(t).angle_to(start.moved(speed_deg_s * t, 0)) < 0.7 + 0.15 * STILL_DEG_S


def test_predictions_stop_at_the_horizon_and_never_turn_back():
    assert Course(0, Direction(0, 0), (20, 0)).at(60).azimuth_deg == pytest.approx(20 * HORIZON_S)
    braking = Course(0, Direction(0, 0), (20, 0), braking_deg_s2=100)
    assert braking.at(0.4).azimuth_deg == pytest.approx(20**2 / (2 * 100))
    assert braking.velocity_at(0.4) == (0, 0)
