from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

from attentiond.errors import AttentiondError
from attentiond.faces.still import find_people
from attentiond.geometry import facing
from benchmarks.fit_studio import CAMERA, Pose, Studio

SEED = 5000
"""Far from the seeds of the people that the weights were fitted to."""
RAISED = CAMERA.carried_by(facing(0, 8))
NARROW = replace(CAMERA, width=150, height=150)


def close_picture(pose, seed=SEED, skin_tone=None):
    studio = Studio(seed)
    sitter = studio.sitter(skin_tone)
    return studio.photograph(studio.aim(sitter, pose, NARROW), (sitter, pose))


def test_finds_people_of_every_skin_tone_from_one_metre_to_four_and_knows_how_far_they_are():
    studio = Studio(SEED)
    poses = Pose(1.2, 14), Pose(2, -5), Pose(3, -14), Pose(4, -22)
    people = [(studio.sitter(tone), pose) for tone, pose in zip((0.0, 0.35, 0.7, 1.0), poses, strict=True)]
    faces = find_people(studio.photograph(RAISED, *people))
    assert len(faces) == len(people)
    for face, person in zip(faces, people, strict=True):
        face_m = studio.face_m(*person)
        assert face.box.center == pytest.approx(RAISED.project(face_m), abs=0.15 * face.box.w)
        assert face.metres_per_px * RAISED.focal_px == pytest.approx(face_m @ RAISED.rotation[:, 0], rel=0.12)


def test_finds_nobody_in_an_empty_room():
    assert find_people(Studio(SEED).photograph(CAMERA)) == []


def test_the_back_of_a_head_is_not_a_face():
    assert find_people(close_picture(Pose(2, head=(180, 0)))) == []


@pytest.mark.parametrize("yaw_deg", [-85, -60, -30, 0, 15, 45, 75])
def test_head_yaw_is_a_true_angle_out_to_profile(yaw_deg):
    faces = [find_people(close_picture(Pose(1.8, head=(yaw_deg, 0)), SEED + each))[0] for each in range(3)]
    assert np.mean([face.head_yaw_deg for face in faces]) == pytest.approx(yaw_deg, abs=3 + abs(yaw_deg) / 8)


@pytest.mark.parametrize("pitch_deg", [-20, 20])
def test_a_raised_head_has_a_positive_pitch(pitch_deg):
    (face,) = find_people(close_picture(Pose(1.8, head=(0, pitch_deg))))
    assert face.head_pitch_deg == pytest.approx(pitch_deg, abs=8)


@pytest.mark.parametrize("skin_tone", [0.0, 0.5, 1.0])
@pytest.mark.parametrize(
    ("head", "gaze"), [((0, 0), (0, 0)), ((25, 0), (0, 0)), ((0, 0), (20, 0)), ((-15, -10), (-35, -25))]
)
def test_the_eyes_and_not_the_head_say_where_somebody_looks(head, gaze, skin_tone):
    (face,) = find_people(close_picture(Pose(1.8, head=head, gaze=gaze), skin_tone=skin_tone))
    assert (face.gaze_yaw_deg, face.gaze_pitch_deg) == pytest.approx(gaze, abs=8)
    assert face.eye_contact is (gaze == (0, 0))


@pytest.mark.parametrize("pose", [Pose(4), Pose(1.8, blink=1)], ids=["too far", "eyes shut"])
def test_eye_contact_is_unknown_when_the_irises_cannot_be_seen(pose):
    (face,) = find_people(close_picture(pose))
    assert face.eye_contact is None
    assert 1 < face.gaze_yaw_deg / face.head_yaw_deg < 2.5  # the head covers 40% of a gaze shift or more
    assert face.gaze_sigma_deg > 2 * face.head_sigma_deg


def test_a_far_head_in_profile_makes_no_eye_contact():
    (face,) = find_people(close_picture(Pose(4, head=(70, 0))))
    assert face.eye_contact is False


def test_finds_a_face_that_fills_the_picture():
    (face,) = find_people(cv2.resize(close_picture(Pose(1.0))[25:125, 25:125], (400, 400)))
    assert face.box.w > 280


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)[..., None],
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
        lambda image: image[:, ::-1],
        np.asfortranarray,
    ],
    ids=["grey", "one channel", "BGRA", "mirrored view", "Fortran order"],
)
def test_takes_pictures_however_they_are_laid_out(convert):
    (face,) = find_people(convert(close_picture(Pose(2))))
    assert face.box.center == pytest.approx((75, 75), abs=4)


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 3), (1, 5000, 3), (5000, 3, 4)])
def test_a_sliver_of_a_picture_holds_nobody(shape):
    assert find_people(np.full(shape, 128, np.uint8)) == []


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "cv2.imread gives None"),
        ("people.jpg", "type str"),
        (np.zeros((9, 9, 3)), "float64"),
        (np.zeros((3, 9, 9), np.uint8), r"\(3, 9, 9\)"),
        (np.zeros(9, np.uint8), r"\(9,\)"),
        (np.zeros((0, 9, 3), np.uint8), "empty"),
    ],
)
def test_says_in_one_line_what_is_wrong_with_a_picture(image, cause):
    with pytest.raises(AttentiondError, match=cause) as raised:
        find_people(image)
    assert "\n" not in str(raised.value)


def test_threads_each_get_their_own_answer():
    pictures = [close_picture(Pose(2, head=(yaw_deg, 0))) for yaw_deg in (-40, -10, 20, 50)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(find_people, pictures)) == [find_people(picture) for picture in pictures]
