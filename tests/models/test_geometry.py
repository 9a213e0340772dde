import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.devices import HeadPose
from attentiond.geometry import Box, Direction, facing, rotation, wrap_deg
from attentiond.messages.movements import HeadHistory
from attentiond.regions import Region, name_at
from attentiond.view import View

directions = st.builds(Direction, st.floats(-179, 179), st.floats(-80, 80))
pixels = st.tuples(st.floats(1, 639), st.floats(1, 479))
offsets = st.tuples(*[st.floats(-0.3, 0.3)] * 3).map(np.array)
CAMERA = View.ahead(640, 480, 65)


def test_left_and_up_are_positive():
    assert CAMERA.direction_of(0, 240) == pytest.approx((32.5, 0))
    assert CAMERA.direction_of(320, 0).elevation_deg > 25
    assert CAMERA.carried_by(facing(40, 10)).axis == pytest.approx((40, 10))
    assert Direction.of(rotation(0, 20, 0) @ (1, 0, 0)) == pytest.approx((0, -20))


@given(directions, pixels, offsets, st.floats(0.8, 10))
def test_a_pixel_comes_back_from_its_direction(head, pixel, offset_m, distance_m):
    view = CAMERA.carried_by(np.eye(3), offset_m).carried_by(facing(*head))
    assert view.pixel_of(view.direction_of(*pixel, distance_m), distance_m) == pytest.approx(pixel, abs=1e-4)


@given(directions, directions)
def test_the_angle_between_directions_is_that_between_their_vectors(a, b):
    assert np.cos(np.radians(a.angle_to(b))) == pytest.approx(a.vector() @ b.vector(), abs=1e-9)


@given(directions, st.floats(-15, 15), st.floats(-9, 9), pixels)
def test_the_homography_carries_a_far_point_between_views(head, pan_deg, tilt_deg, pixel):
    before, after = (CAMERA.carried_by(facing(*pose)) for pose in (head, head.moved(pan_deg, tilt_deg)))
    x, y, w = after.homography_from(before) @ (*pixel, 1)
    assert (x / w, y / w) == pytest.approx(after.pixel_of(before.direction_of(*pixel)), abs=1e-4)


@given(pixels)
def test_a_small_box_spans_the_angle_between_its_edges(pixel):
    x, y = pixel
    across_deg, down_deg = CAMERA.size_deg(Box.around(x, y, 10, 20))
    assert across_deg == pytest.approx(CAMERA.direction_of(x - 5, y).angle_to(CAMERA.direction_of(x + 5, y)), rel=0.01)
    assert down_deg == pytest.approx(CAMERA.direction_of(x, y - 10).angle_to(CAMERA.direction_of(x, y + 10)), rel=0.01)


@given(st.floats(-1e4, 1e4))
def test_wrapping_keeps_the_angle(angle_deg):
    assert -180 <= wrap_deg(angle_deg) <= 180
    assert np.cos(np.radians(wrap_deg(angle_deg) - angle_deg)) == pytest.approx(1)


def test_overlap_of_boxes():
    assert Box(0, 0, 2, 2).iou(Box(1, 0, 2, 2)) == pytest.approx(1 / 3)
    assert Box(0, 0, 2, 2).iou(Box(3, 3, 2, 2)) == 0


def test_a_measurement_gets_the_pose_of_its_own_time():
    history = HeadHistory((HeadPose(1.0, 0, 0), HeadPose(1.02, 2, -1), HeadPose(1.04, 6, -1)))
    assert (history.at(1.03).pan_deg, history.at(1.01).tilt_deg) == pytest.approx((4, -0.5))
    assert history.at(0.5).pan_deg == 0
    assert history.at(60).pan_deg < 15
    assert history.top_speed_deg_s(1.025, 1.035) == pytest.approx(200)


@pytest.mark.parametrize(
    "shape",
    [{"azimuth_deg": (25, 15), "elevation_deg": (-5, 5)}, {"position_m": (2, 0.73, 0)}, {"box": (90, 200, 90, 80)}],
)
def test_a_region_names_what_is_in_it_however_it_was_given(shape):
    regions = (Region(name="door", **shape),)
    assert name_at(regions, Direction(20, 0), CAMERA) == "door"
    assert name_at(regions, Direction(-20, 0), CAMERA) is None
    assert name_at(regions, Direction(20, 20), CAMERA) is None
    assert regions[0].center(CAMERA) == pytest.approx((20, 0), abs=0.5)


def test_a_region_can_lie_behind_the_robot():
    regions = (Region(name="back", azimuth_deg=(170, -170)),)
    names = [name_at(regions, Direction(azimuth_deg, 0), CAMERA) for azimuth_deg in (175, -175, 160, 0)]
    assert names == ["back", "back", None, None]
