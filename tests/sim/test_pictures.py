from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from attentiond.devices import HeadPose
from attentiond.geometry import Direction
from drivers.sim.camera import SimulatedCamera
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.figure import Figure
from drivers.sim.people.posture import Posture
from drivers.sim.render.meshes import Mesh
from drivers.sim.render.raster import Canvas
from drivers.sim.rig import Rig
from drivers.sim.trial import Trial
from drivers.sim.world import World

SMALL = Rig(width=160, height=120)


def empty_room(rig=SMALL, seed=0):
    world = World(np.random.default_rng(seed), rig)
    return world, SimulatedCamera(world, np.random.default_rng(seed))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_any_triangle_covers_what_a_ray_tracer_says_even_if_it_passes_behind_the_camera(seed):
    corners = np.random.default_rng(seed).uniform((-1, -1.5, -1.5), (3, 1.5, 1.5), (3, 3))
    view, canvas = Rig(40, 30).view(Direction(0, 0)), Canvas(40, 30)
    canvas.begin(view)
    canvas.draw(Mesh(corners, np.array(((0, 1, 2), (0, 2, 1))), np.ones((3, 3))))

    y, x = (np.mgrid[:60, :80] + 0.5) / 2
    rays = np.stack((np.ones(x.shape), (20 - x) / view.focal_px, (15 - y) / view.focal_px), axis=-1)
    weights = rays @ np.linalg.inv(corners)
    assert canvas.nearness == pytest.approx(np.where((weights >= 0).all(-1), weights.sum(-1), 0), abs=1e-3)


@pytest.mark.parametrize("pan_deg", [-90, -40, 0, 40, 90])
def test_the_room_has_no_holes_wherever_the_head_faces(pan_deg):
    world, _ = empty_room(seed=pan_deg + 90)
    canvas = Canvas(160, 120)
    for tilt_deg in (-35, 0, 35):
        canvas.begin(SMALL.view(Direction(pan_deg, tilt_deg)))
        canvas.draw(world.room.mesh)
        assert canvas.nearness.min() > 1 / 9


@pytest.mark.parametrize(("mount", "azimuth_deg"), [("head", 80), ("base", 20)])
def test_a_red_thing_appears_in_its_own_direction(mount, azimuth_deg):
    world, camera = empty_room(Rig(320, 240, mount=mount))
    thing = world.add_thing(Direction(azimuth_deg, -15).vector() * 1.5, "red")
    world.servos.write(HeadPose(0, 60, -10))
    blue, green, red = cv2.split(camera.capture(1.0).astype(float))
    y, x = np.argwhere(red > 2.2 * np.maximum(blue, green) + 5).mean(axis=0) + 0.5

    axis_deg = 60 if mount == "head" else 0
    seen = world.rig.view(Direction(60, -10)).direction_of(x, y)
    assert seen.angle_to(Direction.of(thing.center_m(1.0))) < 0.7
    assert (x < 160) == (azimuth_deg > axis_deg)


def test_a_turning_head_blurs_the_picture():
    world, camera = empty_room(Rig())
    world.servos.write(HeadPose(0, 60, 0))
    turning = camera.capture(0.15)
    world.servos.write(HeadPose(0.2, *world.servos.direction(0.15)))
    still = camera.capture(1.5)
    blurred, sharp = (np.percentile(np.abs(cv2.Sobel(image, cv2.CV_32F, 1, 0)), 99.9) for image in (turning, still))
    assert blurred < sharp / 2


def test_a_still_room_differs_between_frames_only_by_noise():
    _, camera = empty_room()
    difference = camera.capture(0.0).astype(float) - camera.capture(0.1)
    assert 1.5 < difference.std() < 6
    assert abs(difference.mean()) < 0.2


def test_a_seed_decides_the_picture():
    first, again, other = (Trial("demo", seed, SMALL).capture(1.0) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def close_up_of_eyes(skin_tone=0.95, **posture):
    world, _ = empty_room()
    appearance = replace(Appearance.random(world.rng), height_m=1.75, skin_tone=skin_tone, hair=(0.1, 0.1, 0.1))
    canvas = Canvas(200, 30)
    canvas.begin(Rig(200, 30, hfov_deg=7).view(Direction(0, 0)))
    Figure(appearance).draw(
        canvas, world.room.light, Posture(np.array((1, 0, -1.63)), 180, Direction(180, 0), **posture)
    )
    return canvas.picture()


def whites(picture):
    return np.argwhere(picture.min(axis=2) > 100)


def test_eyes_turned_to_their_left_show_more_white_on_the_left_of_the_picture():
    to_left, to_right = (whites(close_up_of_eyes(eyes=Direction(yaw_deg, 0))) for yaw_deg in (25, -25))
    assert to_left[:, 1].mean() < to_right[:, 1].mean() - 8


def test_a_blink_hides_the_eyes():
    assert len(whites(close_up_of_eyes())) > 200
    assert len(whites(close_up_of_eyes(blink=1.0))) == 0


def test_skin_darkens_steadily_with_its_tone():
    levels = [np.median(close_up_of_eyes(tone)) for tone in np.linspace(0, 1, 6)]
    assert (np.diff(levels) < -5).all()
