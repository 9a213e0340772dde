from itertools import islice

import numpy as np
import pytest

from attentiond.faces.still import find_people
from benchmarks.faces import largest_face, read_image, read_rows, read_video, track


@pytest.mark.parametrize("sign", ["bird", "brother"])
def test_a_signer_keeps_one_track_behind_their_hands_and_the_skull_on_their_shirt_gets_none(data, sign):
    run = track(read_video(data / f"videos/signing/{sign}.mp4"))
    (signer,) = run.tracks()
    assert np.diff([0, *(report.t for report in signer), run.times[-1]]).max() < 0.1


def test_finds_all_four_people_in_a_classroom(data):
    assert len(track(islice(read_video(data / "videos/classroom.mp4"), 15)).tracks()) == 4


def test_reports_neither_an_empty_room_nor_the_back_of_a_head(data):
    assert track(islice(read_video(data / "videos/one-by-one-person-detection.mp4"), 230, 330)).tracks() == []


def test_finds_nobody_in_a_furnished_interior(data):
    assert find_people(read_image(data / "panoramas/st_fagans_interior_1k.jpg")) == []


def test_people_who_pose_for_the_camera_make_eye_contact(data):
    unseen = [row for row in read_rows(data / "portraits/labels.csv") if int(row["person"]) % 2 == 0]
    assert all(largest_face(data / "portraits" / row["file"]).eye_contact for row in unseen[:2])


def test_a_real_head_turned_to_image_left_has_a_negative_yaw(data):
    rows = read_rows(data / "head_poses/labels.csv")
    row = next(row for row in rows if (row["person"], row["pan_deg"], row["tilt_deg"]) == ("8", "60", "0"))
    face = largest_face(data / "head_poses" / row["file"])
    assert face.head_yaw_deg == pytest.approx(-60, abs=15)
    assert face.eye_contact is False
