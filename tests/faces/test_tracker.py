import math

import cv2
import numpy as np
import pytest

from attentiond.geometry import Direction, facing
from attentiond.view import View
from benchmarks.fit_studio import CAMERA, Pose, Studio

SEED = 6000
FPS = 15
RAISED = CAMERA.carried_by(facing(0, 8))


@pytest.fixture
def studio():
    return Studio(SEED)


def frames(seconds, fps=FPS):
    return np.arange(round(seconds * fps)) / fps


def error_deg(report, view, face_m):
    return Direction.of(view.ray(*report.face.box.center)).angle_to(Direction.of(face_m))


@pytest.mark.parametrize("pose", [Pose(1, 5), Pose(4.5, -27), Pose(4.5, 27)], ids=["near", "far right", "far left"])
def test_reports_somebody_in_the_first_frame_within_a_fifth_of_a_second(watcher, studio, pose):
    image = studio.photograph(RAISED, (studio.sitter(), pose))
    for t in (0, 0.1, 0.2):
        watcher.see(t, image, RAISED)
    assert len(watcher.tracks) == 1


def test_follows_a_walker_to_a_third_of_a_degree_without_lag(watcher, studio):
    walker, errors = studio.sitter(), []
    for t in frames(1.5):
        pose = Pose(2, -22 + 29 * t, head=(30, 0))
        (report,) = watcher.see(t, studio.photograph(RAISED, (walker, pose)), RAISED)
        errors.append(error_deg(report, RAISED, studio.face_m(walker, pose)))
    assert len(watcher.tracks) == 1
    assert max(errors) < 0.33


def test_keeps_a_face_while_the_robot_shakes_its_head_but_distrusts_the_blurred_frames(watcher, studio):
    person = studio.sitter(), Pose(2.5)

    def view(t):
        return CAMERA.carried_by(facing(25 * math.sin(7 * max(t - 0.2, 0)), 8))

    for t in frames(1.2):
        (report,) = watcher.see(t, studio.photograph(view(t), person, opened=view(t - 0.012)), view(t))
        assert error_deg(report, view(t), studio.face_m(*person)) < 0.5
    steady, blurred = (watcher.reports[index].face for index in (2, 4))
    assert len(watcher.tracks) == 1
    assert steady.eye_contact
    assert blurred.eye_contact is None
    assert (blurred.head_sigma_deg or math.inf) > 2 * steady.head_sigma_deg


def test_keeps_somebody_who_turns_into_full_profile_and_back(watcher, studio):
    sitter = studio.sitter()
    for t in frames(2):
        image = studio.photograph(RAISED, (sitter, Pose(1.5, head=(92 * math.sin(t * math.pi / 2), 0))))
        assert watcher.see(t, image, RAISED)
    assert len(watcher.tracks) == 1


def test_lets_go_of_somebody_who_turns_their_back(watcher, studio):
    sitter = studio.sitter()
    for t in frames(1.8):
        watcher.see(t, studio.photograph(RAISED, (sitter, Pose(1.5, head=(min(180 * t, 180), 0)))), RAISED)
    assert 0.4 < watcher.reports[-1].t < 0.9


def test_keeps_a_head_that_rolls_onto_its_shoulder(watcher, studio):
    sitter, pose = studio.sitter(), Pose(1.5)
    upright = studio.photograph(studio.aim(sitter, pose), (sitter, pose))
    for t in frames(1):
        image = cv2.warpAffine(upright, cv2.getRotationMatrix2D((320, 280), 65 * t, 1), (640, 480))
        (report,) = watcher.see(t, image, CAMERA)
        assert report.face.eye_contact
    assert len(watcher.tracks) == 1


def test_a_face_that_was_hidden_for_a_moment_keeps_its_track(watcher, studio):
    sitter, pose = studio.sitter(), Pose(1.5)
    seen = studio.photograph(studio.aim(sitter, pose), (sitter, pose))
    hidden = cv2.circle(seen.copy(), (320, 240), 60, (90, 90, 90), -1)
    for t in frames(1.4):
        covered = 0.3 < t < 1
        assert bool(watcher.see(t, hidden if covered else seen, CAMERA)) is not covered
    assert len(watcher.tracks) == 1


@pytest.mark.parametrize("skin_tone", [0.0, 1.0])
def test_sees_a_glance_aside_on_the_very_frame_although_nothing_else_moves(watcher, studio, skin_tone):
    sitter = studio.sitter(skin_tone)
    for t, gaze_deg in zip(frames(0.4), (0, 0, 0, 15, 15, 0), strict=True):
        (report,) = watcher.see(t, studio.photograph(RAISED, (sitter, Pose(2, gaze=(gaze_deg, 0)))), RAISED)
        assert report.face.gaze_yaw_deg == pytest.approx(gaze_deg, abs=2 * report.face.gaze_sigma_deg)
        assert report.face.gaze_sigma_deg < 6


def test_never_puts_two_tracks_on_one_face_when_people_cross(watcher, studio):
    near, far = studio.sitter(), studio.sitter()
    for t in frames(2):
        image = studio.photograph(RAISED, (near, Pose(1.8, -12 + 12 * t)), (far, Pose(2.2, 12 - 12 * t)))
        boxes = [report.face.box for report in watcher.see(t, image, RAISED)]
        assert len(boxes) < 2 or (len(boxes) == 2 and boxes[0].iou(boxes[1]) < 0.4)
    assert len({report.track for report in watcher.reports if report.t > 1.6}) == 2


def test_six_restless_people_cost_under_two_and_a_half_times_one_and_nobody_is_neglected(new_watcher, studio):
    sitters, one, six = [studio.sitter() for _ in range(6)], new_watcher(), new_watcher()
    for t in frames(2):
        head = 15 * math.sin(4 * t), 0
        people = [(sitter, Pose(2.5, 25 - 10 * place + 3 * t, head)) for place, sitter in enumerate(sitters)]
        one.see(t, studio.photograph(RAISED, people[0]), RAISED)
        six.see(t, studio.photograph(RAISED, *people), RAISED)
    assert len(six.tracks) == 6
    assert len(six.times(six.reports[0].track)) == len(frames(2))
    assert all(np.diff([t for t in six.times(track) if t > 1]).max() <= 0.25 for track in six.tracks)
    assert sum(six.costs_ms[FPS:]) < 2.5 * sum(one.costs_ms[FPS:])
    assert max(six.costs_ms) < 17


def test_an_empty_still_room_costs_nearly_nothing(watcher, studio):
    room = studio.photograph(RAISED)
    for t in frames(4, fps=30):
        assert watcher.see(t, room, RAISED) == []
    assert np.mean(watcher.costs_ms[30:]) < 0.35


def test_motion_draws_the_search_to_somebody_too_far_off_for_the_whole_frame(watcher, studio):
    person = studio.sitter(), Pose(4.6, -25)
    wide = View.ahead(1280, 720, hfov_deg=80)
    empty, entered = studio.photograph(wide), studio.photograph(wide, person)
    motion = cv2.resize((cv2.absdiff(empty, entered).max(axis=2) > 30).astype(np.float32), (160, 120))
    for t in frames(0.7):
        watcher.see(t, empty, wide)
    for t in 0.7 + frames(0.25):
        watcher.see(t, entered, wide, motion)
    assert len(watcher.tracks) == 1


def test_finds_somebody_whom_a_turn_of_the_head_reveals(watcher, studio):
    person = studio.sitter(), Pose(4.2, 55)
    for t in frames(1):
        view = CAMERA.carried_by(facing(np.interp(t, (0.4, 0.7), (0, 40)), 8))
        watcher.see(t, studio.photograph(view, person), view)
    assert len(watcher.tracks) == 1


def test_keeps_a_face_when_the_frames_change_size(watcher, studio):
    person = studio.sitter(), Pose(1.5, 10)
    image = studio.photograph(RAISED, person)
    for t, (width, height) in zip(
        frames(0.33), [(640, 480), (320, 240), (2880, 2160), (641, 481), (640, 480)], strict=True
    ):
        view = RAISED.resized(width, height)
        (report,) = watcher.see(t, cv2.resize(image, (width, height)), view)
        assert error_deg(report, view, studio.face_m(*person)) < 0.4
        assert report.face.metres_per_px * view.focal_px == pytest.approx(1.45, rel=0.12)
    assert len(watcher.tracks) == 1


def test_the_same_frames_give_the_same_tracks(new_watcher, studio):
    sitter, first, second = studio.sitter(), new_watcher(), new_watcher()
    for t in frames(0.5):
        image = studio.photograph(RAISED, (sitter, Pose(2, 20 * t)))
        assert first.see(t, image, RAISED) == second.see(t, image, RAISED) != []
