"""The compiled and the shortened paths, each beside a plain way of working out the same."""

from itertools import count

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond import course
from attentiond.arrays import frozen
from attentiond.bodies import landmarks
from attentiond.bodies.body import Body
from attentiond.color import NAMED
from attentiond.crops import Crop, Pyramid
from attentiond.faces.face import Face
from attentiond.faces.template import align
from attentiond.faces.tracker import TrackedFace
from attentiond.geometry import Box, Direction, facing
from attentiond.memory import grid
from attentiond.memory.activity import GOES_ON, ActivityFilter
from attentiond.memory.inhibition import Inhibition
from attentiond.memory.pointers import Pointers
from attentiond.messages.percepts import Features, ProtoObject
from attentiond.models import ModelStore
from attentiond.networks import Network, cut
from attentiond.seeing.body_plan import TuckedArms
from attentiond.seeing.channels import feature_channels
from attentiond.seeing.segmentation import box_of, segment
from attentiond.view import View
from benchmarks.bodies import Stage

VIEW = View.ahead(640, 480)
NOISE = np.random.default_rng(0).integers(0, 256, (723, 1281, 3), np.uint8)


@given(
    st.floats(-200, 1500),
    st.floats(-200, 900),
    st.floats(30, 330),
    st.floats(-180, 180),
    st.sampled_from([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE]),
)
def test_a_crop_is_the_same_whether_the_whole_picture_was_halved_or_only_its_part(x, y, side, roll_deg, border):
    whole, crop = Pyramid(NOISE), Crop(x, y, side, roll_deg)
    whole.level(4)
    assert cv2.absdiff(Pyramid(NOISE).sample(crop, 32, border), whole.sample(crop, 32, border)).max() <= 1


def test_alignment_is_lucas_and_kanade_s_step():
    then, now = cv2.GaussianBlur(NOISE[:17, :32, 0], (5, 5), 0), cv2.GaussianBlur(NOISE[:17, 1:33, 0], (5, 5), 0)
    gradients = np.array([cv2.Scharr(then, cv2.CV_64F, dx, 1 - dx, scale=1 / 32).ravel() for dx in (1, 0)])
    change = now.astype(float).ravel() - then.ravel()
    step = np.linalg.solve(gradients @ gradients.T + np.eye(2), gradients @ change)
    assert align(then, now) == pytest.approx((*step, abs(change).max()))


@given(st.floats(0.01, 0.5), st.floats(-30, 30))
def test_the_course_filter_is_kalman_s(dt, azimuth_deg):
    state, root = np.arange(6.0).reshape(3, 2), np.tril(np.arange(1.0, 10).reshape(3, 3))
    covariance, step = root @ root.T, np.array(((1, dt, dt**2 / 2), (0, 1, dt), (0, 0, 1)))
    noise = np.array(
        ((dt**5 / 20, dt**4 / 8, dt**3 / 6), (dt**4 / 8, dt**3 / 3, dt**2 / 2), (dt**3 / 6, dt**2 / 2, dt))
    )
    ahead, doubt = step @ state, step @ covariance @ step.T + course.JERK_DENSITY * noise
    gain = doubt[:, :1] / (doubt[0, 0] + 0.3)
    course._predict_and_correct(state, covariance, dt, azimuth_deg, 4.0, 0.3)
    assert state == pytest.approx(ahead + gain * ((azimuth_deg, 4.0) - ahead[0]))
    assert covariance == pytest.approx(doubt - gain * doubt[0])


def test_a_region_does_not_run_off_one_edge_and_on_at_the_other():
    image = np.full((20, 30, 3), 128, np.uint8)
    image[:, :5] = image[:, -5:] = (0, 0, 200)
    boxes = sorted(map(box_of, segment(feature_channels(image)).tolist()))
    assert boxes == [Box(0, 0, 5, 20), Box(5, 0, 20, 20), Box(25, 0, 5, 20)]


@pytest.mark.parametrize("side", [-1, 1])
def test_motion_behind_the_robot_is_expected_to_go_on_across_the_map_s_seam(side):
    view, activity = VIEW.carried_by(facing(180, 0)), ActivityFilter()
    moving = np.zeros((144, 192), np.float32)
    moving[70:74, 95 + 14 * side : 97 + 14 * side] = 1
    activity.update(0.0, view, grid.cells_in(view), frozen(moving))
    assert (activity.expected[30, (0, -1)] == np.float32(GOES_ON)).all()


@pytest.mark.parametrize("narrow", [False, True])
def test_a_body_is_read_as_the_whole_network_reads_it(narrow):
    image, view, face = Stage(3, 1.2).shoot()
    crop = landmarks.crop_below(view.locate(*face.box.center, view.range_m(*face.box.center, face.metres_per_px)), view)
    whole = Network(cut(ModelStore().load(landmarks.MODEL), (landmarks.HEATMAPS,)))
    (heatmaps,) = whole.see(Pyramid(image).sample(crop, landmarks.INPUT_PX))
    found = landmarks.Landmarker(ModelStore()).fit(Pyramid(image), crop, narrow)
    for joint in (landmarks.LEFT.shoulder, landmarks.RIGHT.shoulder):
        row, column = divmod(heatmaps[..., joint].argmax(), heatmaps.shape[1])
        assert crop.from_picture(found.pixels[joint], 64) == pytest.approx((column, row), abs=1)
        assert found.peaks[joint] == pytest.approx(1 / (1 + np.exp(-heatmaps[row, column, joint])), abs=0.15)
    assert found.tucked_in


@pytest.mark.parametrize(("moves_at", "turned_deg", "tucked"), [(96, 0, True), (40, 0, False), (96, 3, False)])
def test_arms_count_as_tucked_in_until_something_moves_beside_them_or_the_head_turns(moves_at, turned_deg, tucked):
    arms, moving = TuckedArms(), np.zeros((144, 192), np.float32)
    arms.read(0.0, VIEW, TrackedFace(1, 0.0, Face(Box(295, 100, 50, 50), 1.0)), Body(None, None, (), None, True))
    moving[60:70, moves_at : moves_at + 4] = 1
    arms.watch(VIEW.carried_by(facing(turned_deg, 0)), moving)
    assert arms.are_tucked_in(0.2, 1) is tucked
    assert not arms.are_tucked_in(0.2, 2)


def test_naming_a_region_does_not_name_what_has_no_id_yet():
    pointers, still = Pointers(count(1)), np.zeros(grid.SHAPE)
    patch = ProtoObject(Box(0, 0, 9, 9), Direction(10, 0), (3, 3), NAMED["red"], Features(), 0.9, 0.2)
    pointers.refresh(0.0, VIEW, [patch], still, ())
    pointers.label(None, "door")
    pointers.refresh(0.1, VIEW, [patch], still, ())
    pointers.assign(0.1, None, Inhibition())
    assert [thing.name for thing in pointers.known(0.1, VIEW)[0]] == [None]
