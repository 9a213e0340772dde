import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from attentiond.bodies.reader import BodyReader
from attentiond.faces.face import Face
from attentiond.geometry import Box, Direction
from attentiond.models import ModelStore
from attentiond.view import View
from benchmarks.bodies import Stage, errors_deg, longest_pointing_s, read_clip
from drivers.sim.people.posture import LEFT, RIGHT
from drivers.sim.rig import Rig


@pytest.fixture(scope="module")
def reader():
    return BodyReader(ModelStore())


def pointing_at(stage, *place):
    target_m = stage.beside(*place)
    stage.person.point_at(target_m)
    return target_m


@pytest.mark.parametrize(
    ("distance_m", "skin_tone", "place"),
    [(2.0, 0.1, (70, 1.5, 0.75)), (3.0, 0.95, (-50, 1.5, 0.05)), (4.0, 0.5, (-80, 2.0, 1.8))],
    ids=["table", "floor", "shelf"],
)
def test_the_ray_of_a_pointing_arm_passes_the_thing(reader, distance_m, skin_tone, place):
    stage = Stage(1, distance_m, skin_tone=skin_tone)
    target_m = pointing_at(stage, *place)
    pointing = reader.read(*stage.shoot()).pointing
    across_deg, along_deg = errors_deg(pointing, target_m)
    assert across_deg < 3
    assert along_deg < 2 * pointing.along_sigma_deg < 45


def test_a_thing_between_the_person_and_the_robot_is_told_from_one_beside_them(reader):
    stage = Stage(2, 3.0)
    target_m = pointing_at(stage, 30, 1.6, 0.8)
    pointing = reader.read(*stage.shoot()).pointing
    assert Direction.of(pointing.direction).angle_to(Direction.of(target_m - pointing.origin_m)) < 7.5


def test_somebody_points_at_a_near_thing_from_the_elbow(reader):
    stage = Stage(3, 1.7)
    target_m = pointing_at(stage, 75, 0.85, 1.3)
    pointing = reader.read(*stage.shoot()).pointing
    assert math.dist(pointing.origin_m, stage.skeleton.arm(LEFT)[1]) < 0.2
    assert errors_deg(pointing, target_m)[0] < 6


@pytest.mark.parametrize(
    "rig",
    [Rig(1920, 1080), Rig(rpy_deg=(25, 0, 0)), Rig(hfov_deg=90)],
    ids=["1080p", "rolled", "wide"],
)
def test_another_camera_sees_the_same_ray_at_the_side_of_its_picture(reader, rig):
    stage = Stage(4, 2.5, rig)
    target_m = pointing_at(stage, 60, 2.0, 1.0)
    assert errors_deg(reader.read(*stage.shoot(aside_deg=(-15, -8))).pointing, target_m)[0] < 3


def test_an_arm_whose_hand_leaves_the_picture_still_points_but_shows_no_hand(reader):
    stage = Stage(5, 2.0)
    target_m = pointing_at(stage, 85, 2.0, 1.2)
    shot = stage.shoot(aside_deg=(15, -5))
    assert not shot.view.shows(shot.view.project(stage.skeleton.arm(LEFT)[2]))
    body = reader.read(*shot)
    assert errors_deg(body.pointing, target_m)[0] < 6
    assert body.pointing.along_sigma_deg > 15
    assert not any(hand.raised for hand in body.hands)


def test_somebody_who_carries_a_thing_neither_points_nor_shows(reader):
    stage = Stage(6, 3.0)
    stage.person.carry(stage.world.add_thing(stage.feet_m))
    body = reader.read(*stage.shoot())
    assert body.pointing is None
    assert [hand.raised for hand in body.hands] == [False, False]


def test_no_hands_are_invented_for_somebody_too_close_to_show_them(reader):
    body = reader.read(*Stage(7, 1.0).shoot())
    assert (body.hands, body.pointing) == ((), None)


@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_a_hand_that_shows_a_thing_is_raised_and_does_not_point(reader, side):
    stage = Stage(8, 2.0)
    stage.person.carry(stage.world.add_thing(stage.feet_m), side)
    stage.person.hold_up(side)
    body = reader.read(*stage.shoot())
    (hand,) = (hand for hand in body.hands if hand.raised)
    palm_width_deg = math.degrees(0.08 / math.hypot(*stage.palm_m(side)))
    assert Direction.of(hand.center_m).angle_to(Direction.of(stage.palm_m(side))) < palm_width_deg
    assert math.dist(hand.center_m, stage.palm_m(side)) < 2 * hand.sigma_m
    assert body.pointing is None


@pytest.mark.parametrize("yaw_deg", [-65, 65])
def test_shoulders_turned_toward_image_right_have_a_positive_yaw(reader, yaw_deg):
    stages = [Stage(seed, 2.5) for seed in range(5)]
    for stage in stages:
        stage.person.turn_to(stage.azimuth_deg + 180 + yaw_deg)
    assert 0.1 < np.mean([reader.read(*stage.shoot()).yaw_deg for stage in stages]) / yaw_deg < 1.2


def test_a_neighbours_pointing_is_not_put_down_to_this_person(reader):
    stage = Stage(10, 3.0)
    stage.world.add_person(stage.beside(90, 0.6, 0)).point_at(stage.beside(80, 3.0, 1.2))
    assert reader.read(*stage.shoot()).pointing is None


def test_a_face_on_the_wall_does_not_borrow_the_body_beside_it(reader):
    image, view, face = Stage(11, 3.0).shoot()
    poster = replace(face, box=face.box._replace(x=face.box.x + 2 * face.box.w))
    assert reader.read(image, view, poster) is None


def test_a_face_without_a_mesh_is_scaled_by_its_box(reader):
    stage = Stage(12, 3.0)
    target_m = pointing_at(stage, -70, 2.0, 1.0)
    image, view, face = stage.shoot()
    assert errors_deg(reader.read(image, view, replace(face, metres_per_px=None)).pointing, target_m)[0] < 3


@pytest.mark.parametrize("box", [Box(-30, -30, 40, 40), Box(0, 0, 640, 640), Box(630, 470, 4, 4)])
def test_an_empty_picture_holds_no_body_wherever_the_face_is_said_to_be(reader, box):
    assert reader.read(np.zeros((480, 640, 3), np.uint8), View.ahead(640, 480), Face(box, 1.0)) is None


def test_a_real_signer_has_hands_but_never_keeps_pointing(reader, data):
    (readings,) = read_clip(reader, data / "videos/signing/bird.mp4")
    assert any(hand.raised for reading in readings for hand in reading.body.hands)
    assert longest_pointing_s(readings) < 0.2


def test_the_records_can_be_imported_without_the_networks():
    check = "import sys, attentiond.bodies.body; sys.exit('cv2' in sys.modules or 'ai_edge_litert' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
