from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.governor import MAX_PATIENCE_S, Governor
from actors.offline import OfflineRunner
from actors.servo import Servo
from attentiond.cadence import Cadence
from attentiond.config import Config
from attentiond.course import Course
from attentiond.devices import Frame
from attentiond.effort import EFFORTS, FULL
from attentiond.geometry import Direction
from attentiond.messages.intentions import Surprise
from attentiond.messages.movements import Trajectory
from attentiond.messages.percepts import Motion, Percept
from drivers.footage import read_footage
from tests.room import Room


@given(st.floats(5, 120), st.floats(2, 16), st.integers(0, 99))
def test_a_cadence_keeps_its_rate_on_any_camera(fps, hz, seed):
    times = (np.arange(round(20 * fps)) + np.random.default_rng(seed).uniform(-0.1, 0.1, round(20 * fps))) / fps
    cadence = Cadence()
    assert 0.97 * min(fps, hz) <= sum(cadence.take(t, hz) for t in times) / 20 <= 1.3 * hz


@pytest.mark.parametrize("leap_s", [5.0, -5.0])
def test_a_cadence_neither_bursts_after_a_pause_nor_waits_for_a_clock_that_went_back(leap_s):
    cadence = Cadence()
    cadence.take(10.0, 10)
    assert [cadence.take(10 + leap_s + frame / 30, 10) for frame in range(6)] == [True, False, False] * 2


def efforts(costs, seconds=300, quota=False):
    """The effort of each second on a machine where the efforts take these shares of the time that there is."""
    governor, level, levels = Governor(), 0, []
    for now in range(1, seconds):
        cost = costs(now)[level]
        governor.busy_s += min(cost, 1) * (0.5 if quota else 1)
        governor.stalled_s += max(1 - 1 / cost, 0) * quota
        level = EFFORTS.index(effort) if (effort := governor.review(now)) else level
        levels.append(level)
    return levels


def test_nothing_is_shed_on_a_machine_that_keeps_pace_but_for_a_second_here_and_there():
    assert set(efforts(lambda now: [1.0 if now % 5 == 0 else 0.7])) == {0}


@pytest.mark.parametrize("quota", [False, True])
def test_a_slow_machine_sheds_no_more_than_it_must_and_all_is_taken_up_when_it_is_free(quota):
    levels = efforts(lambda now: [2.4, 2.0, 1.6, 0.8, 0.5, 0.3] if now < 200 else [0.3] * 6, 600, quota)
    assert levels[:4] == [0, 1, 2, 3]
    assert max(levels) == 3
    assert levels[-1] == 0


def test_it_soon_stops_trying_an_effort_that_is_too_much():
    levels = efforts(lambda now: [1.0, 0.5], 600)[200:]
    assert sum(later < earlier for earlier, later in pairwise(levels)) <= len(levels) / MAX_PATIENCE_S + 1


@pytest.mark.parametrize("effort", [FULL, EFFORTS[3], EFFORTS[-1]], ids=lambda effort: len(effort.shed))
def test_a_signer_is_read_at_the_rates_of_the_effort_and_watched_for_motion_on_every_frame(data, effort):
    heard, frames = [], list(read_footage(max((data / "videos/signing").glob("*.mp4"), key=lambda p: p.stat().st_size)))
    runner = OfflineRunner(Config(), None, [heard.append])
    runner.post(effort, 0.0)
    for frame in frames:
        runner.post(frame, frame.t)
        runner.run_until(frame.t + 0.02)
    assert sum(isinstance(message, Motion) for message in heard) == len(frames)
    last = [message for message in heard if isinstance(message, Percept)][-60:]
    assert sum(bool(percept.people) for percept in last) == pytest.approx(2 * effort.faces_hz, abs=1)
    assert sum(percept.proto_objects is not None for percept in last) == pytest.approx(2 * effort.saliency_hz, abs=1)
    bodies = sum(any(person.body for person in percept.people) for percept in last)
    assert bodies == pytest.approx(2 * effort.body_hz, abs=1)


def test_at_thirty_frames_a_second_clients_hear_of_each_and_a_point_from_tucked_arms_is_followed():
    room = Room("camera.fps=30", "social.initiative=0")
    person, ball = room.person(0), room.thing("red", 25)
    room.run(2)
    assert len(room.said("people")) == len(room.said("objects")) == pytest.approx(59, abs=1)
    assert all(told["people"][0]["box"] for told in room.said("people", since=1))
    person.point_at(ball.center_m(0))
    assert room.run_until(lambda: room.faces(ball), 3)
    assert any(told["people"][0]["pointing_at"] for told in room.said("people", since=2))


@pytest.mark.parametrize("phase", [0, 1])
def test_a_stream_that_shows_each_picture_twice_is_still_a_moving_scene(phase):
    heard = []
    runner = OfflineRunner(Config(), None, [heard.append])
    for frame in range(90):
        image, left = np.full((120, 160, 3), 128, np.uint8), 10 + 3 * ((frame + phase) // 2)
        image[50:66, left : left + 16] = (0, 0, 200)
        runner.post(Frame(frame / 30, image), frame / 30)
        runner.run_until(frame / 30 + 0.02)
    segmented = [one.t for one in heard if isinstance(one, Percept) and one.proto_objects is not None and one.t > 0.5]
    assert max(later - earlier for earlier, later in pairwise(segmented)) < 0.15


@pytest.mark.parametrize("darts_at", [60, 61])
def test_motion_that_goes_on_waits_for_a_close_look_and_a_surprise_beside_it_waits_for_nothing(darts_at):
    heard = []
    runner = OfflineRunner(Config(), None, [heard.append])
    for frame in range(darts_at + 1):
        image, left = np.full((240, 320, 3), 128, np.uint8), 40 + 4 * (frame % 3)
        image[:, :left] = 60
        image[110:126, 250:266] = 230 if frame == darts_at else 128
        runner.post(Frame(frame / 30, image), frame / 30)
        runner.run_until(frame / 30 + 0.02)
    seen = [one for one in heard if isinstance(one, Motion | Percept) and one.t > 1]
    assert all(one.moving.any() for one in seen if isinstance(one, Motion))
    assert sum(not one.can_wait for one in seen[:-2]) == pytest.approx(15, abs=1)
    motion, percept = seen[-2:]
    assert not motion.can_wait or (percept.glimpse and not percept.can_wait)
    assert any(isinstance(one, Surprise) and one.t == motion.t for one in heard)


def test_with_no_head_the_ticks_that_are_skipped_at_rest_change_no_goal():
    """Targets change in mid-turn and lie beyond the limits, so that an axis often brakes into one."""
    rng, sparing, busy = np.random.default_rng(1), Servo(Config().head, None), Servo(Config().head, None)
    shift, course = 0, None
    for t in np.arange(0, 400, 0.02).tolist():
        if rng.random() < 0.02:
            shift, course = shift + (rng.random() < 0.5), Course(t, Direction(*rng.uniform((-170, -60), (170, 60))))
        sparing.trajectory = Trajectory(shift, course)
        busy.trajectory = Trajectory(shift, course and Course(t, course.direction))  # never the same twice
        assert sparing.turn(t)[0].goal.angles_deg == pytest.approx(busy.turn(t)[0].goal.angles_deg, abs=0.02)
