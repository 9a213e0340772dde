import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.bodies.foreshortening import Mark, Pivot, find_lean
from attentiond.bodies.landmarks import crop_below
from attentiond.geometry import Direction, rotation
from attentiond.ray import unit
from attentiond.view import View

ARM_M = 0.55


def look_of_arm(range_m, lean_deg):
    """How long an arm looks to a pinhole camera, measured at its shoulder."""
    view, lean = View.ahead(640, 480), math.radians(lean_deg)
    x, _ = view.project(np.array((range_m - ARM_M * math.sin(lean), -ARM_M * math.cos(lean), 0)))
    return (x - 320) * range_m / view.focal_px


@given(range_m=st.floats(1.8, 4), lean_deg=st.floats(55, 80))
def test_an_arm_that_looks_short_leans_toward_the_camera(range_m, lean_deg):
    found_deg, _ = find_lean([Mark(ARM_M, look_of_arm(range_m, lean_deg), 0.01)], 0.02, range_m)
    assert found_deg == pytest.approx(lean_deg, abs=2)


def test_a_flat_arm_is_less_sure_of_its_lean_than_a_steep_one():
    flat, steep = (find_lean([Mark(ARM_M, look_of_arm(3, lean_deg), 0.02)], 0.04, 3) for lean_deg in (10, 60))
    assert flat[1] > 3 * steep[1]


def test_the_network_chooses_between_an_arm_and_its_mirror_image():
    marks = [Mark(ARM_M, look_of_arm(4, -50), 0.01)]
    assert find_lean(marks, 0.02, 4, network_deg=-45)[0] == pytest.approx(-50, abs=3)
    assert find_lean(marks, 0.02, 4, network_deg=45)[0] > 45


def test_an_arm_cut_short_by_the_pictures_edge_is_not_taken_to_lean():
    lean_deg, sigma_deg = find_lean([Mark(ARM_M, 0.25, 0.02, at_least=True)], 0.04, 2)
    assert lean_deg < 35
    assert sigma_deg > 20


def test_no_lean_explains_an_arm_of_twice_the_length():
    assert find_lean([Mark(ARM_M, 2 * ARM_M, 0.02)], 0.04, 3) is None


@given(azimuth_deg=st.floats(-180, 180), elevation_deg=st.floats(-40, 40), limb=st.tuples(*[st.floats(0.1, 0.3)] * 3))
def test_a_bearing_and_a_lean_give_back_the_limb_from_anywhere(azimuth_deg, elevation_deg, limb):
    camera_m, limb_m = np.array((0.1, -0.2, 0.3)), np.array(limb) * (1, -1, 1)
    pivot = Pivot.seen_from(camera_m, camera_m + 1.5 * Direction(azimuth_deg, elevation_deg).vector())
    ray, nearer_m = pivot.position_m + limb_m - camera_m, -limb_m @ pivot.sight
    lean_deg = math.degrees(math.asin(nearer_m / np.linalg.norm(limb_m)))
    assert pivot.direction(unit(pivot.offset_m(ray)), lean_deg) == pytest.approx(unit(limb_m), abs=1e-5)
    assert pivot.locate(ray, nearer_m) == pytest.approx(pivot.position_m + limb_m)


@given(roll_deg=st.floats(-180, 180), pitch_deg=st.floats(-35, 35), x=st.floats(0, 640), y=st.floats(0, 480))
def test_a_body_stands_upright_in_its_crop_however_the_camera_is_turned(roll_deg, pitch_deg, x, y):
    view = View.ahead(640, 480).carried_by(rotation(roll_deg, pitch_deg, 40))
    face_m = view.locate(x, y, 2.5)
    pixels = np.array([view.project(face_m), view.project(face_m - (0, 0, 0.5))])
    face, waist = crop_below(face_m, view).from_picture(pixels, 100)
    assert (face[0], waist[0]) == pytest.approx((50, 50), abs=0.01)
    assert 0 < face[1] < waist[1] < 60
