import colorsys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.color import NAMED, Color
from attentiond.config import Valences, Weights
from attentiond.geometry import Box, facing
from attentiond.messages.intentions import AttentionalSet
from attentiond.seeing.channels import color_of, feature_channels
from attentiond.seeing.correlation import CorrelationTracker
from attentiond.seeing.motion import MotionDetector
from attentiond.seeing.retina import Retina
from attentiond.seeing.saliency import proto_objects
from attentiond.seeing.segmentation import AREA, CENTER_X, CENTER_Y, segment
from attentiond.view import View

VIEW = View.ahead(640, 480)
RED, YELLOW, BLUE, WHITE = (30, 30, 200), (30, 200, 220), (200, 90, 30), (250, 250, 250)
ONLY = dict.fromkeys(("color_contrast", "intensity", "color_bias", "orientation", "motion", "faces"), 0)


def wall():
    return np.full((480, 640, 3), 128, np.uint8)


def clutter(seed=0, size=(640, 480)):
    blobs = np.random.default_rng(seed).integers(40, 216, (size[1] // 16, size[0] // 16, 3), np.uint8)
    return cv2.resize(blobs, size, interpolation=cv2.INTER_CUBIC)


def most_salient(image, moving=None, **weights):
    attentional_set = AttentionalSet.of(Weights(**weights), Valences())
    return proto_objects(feature_channels(Retina.of(image).small), moving, VIEW, attentional_set)[0]


def test_oklab_matches_its_published_values():
    assert Color.from_rgb(255, 0, 0) == pytest.approx((0.628, 0.225, 0.126), abs=1e-3)
    assert Color.from_rgb(255, 255, 255) == pytest.approx((1, 0, 0), abs=1e-3)


@given(st.tuples(*[st.integers(25, 255)] * 3))
def test_the_colour_kernel_agrees_with_plain_numpy(bgr):
    channels = feature_channels(np.full((3, 3, 3), bgr, np.uint8))
    assert color_of(*channels[1, 1, :3]) == pytest.approx(Color.from_rgb(*bgr[::-1]), abs=2e-3)


@given(
    st.sampled_from([("red", 0), ("yellow", 56), ("green", 125), ("blue", 220)]), st.floats(0.7, 1), st.floats(0.5, 1)
)
def test_a_colour_keeps_its_name_in_light_and_shade(named, saturation, value):
    name, hue_deg = named
    color = Color.from_rgb(*(round(255 * level) for level in colorsys.hsv_to_rgb(hue_deg / 360, saturation, value)))
    assert [wanted for wanted in ("red", "yellow", "green", "blue") if color.matches(NAMED[wanted])] == [name]


def test_segments_have_the_area_and_centre_of_what_was_drawn():
    image = np.full((60, 80, 3), 128, np.uint8)
    image[10:20, 30:50], image[20:26, 30:50] = RED, YELLOW
    found = sorted(segment(feature_channels(image))[:, [AREA, CENTER_X, CENTER_Y]].tolist())
    assert np.array(found[:2]) == pytest.approx(np.array([[120, 40, 23], [200, 40, 15]]))
    assert len(found) == 3


@pytest.mark.parametrize(
    ("weights", "x"),
    [({}, 120), ({"bias_color": "yellow"}, 250), ({"bias_color": "#1e5ac8"}, 380), ({**ONLY, "intensity": 1}, 510)],
)
def test_the_attentional_set_picks_the_proto_object(weights, x):
    image = wall()
    for center_x, color in ((120, RED), (250, YELLOW), (380, BLUE), (510, WHITE)):
        cv2.circle(image, (center_x, 240), 25, color, -1)
    assert most_salient(image, **weights).box.center == pytest.approx((x, 240), abs=4)


def test_a_tilted_bar_pops_out_from_upright_ones():
    image = wall()
    for x in range(80, 600, 40):
        for y in range(80, 440, 60):
            dx, dy = (14, 10) if (x, y) == (400, 200) else (0, 17)
            cv2.line(image, (x - dx, y - dy), (x + dx, y + dy), WHITE, 10)
    assert most_salient(image, **{**ONLY, "orientation": 1}).box.center == pytest.approx((400, 200), abs=5)


def test_of_two_equal_things_the_moving_one_wins():
    detector = MotionDetector()
    for t, x in ((0.0, 440), (0.1, 450)):
        image = cv2.circle(cv2.circle(wall(), (200, 240), 20, BLUE, -1), (x, 240), 20, BLUE, -1)
        moving = detector.detect(t, Retina.of(image).small, VIEW)
    assert most_salient(image, moving).box.center == pytest.approx((450, 240), abs=4)


def motion_between(first, second, second_view=VIEW):
    detector = MotionDetector()
    detector.detect(0.0, Retina.of(first).small, VIEW)
    return detector.detect(1 / 15, Retina.of(second).small, second_view)


@given(st.floats(-4, 4), st.floats(-3, 3))
def test_a_turn_of_the_camera_is_not_motion_but_a_thing_that_appears_during_it_is(pan_deg, tilt_deg):
    scene, wide, turned = (
        clutter(size=(960, 720)),
        View.ahead(960, 720, 87.4),
        VIEW.carried_by(facing(pan_deg, tilt_deg)),
    )
    first, second = (cv2.warpPerspective(scene, view.homography_from(wide), (640, 480)) for view in (VIEW, turned))
    assert motion_between(first, second, turned).sum() < 2
    assert (
        motion_between(first, cv2.circle(second, (320, 240), 25, (255, 0, 255), -1), turned)[62:82, 86:106].sum() > 20
    )


def test_a_bumped_camera_and_a_dimmed_lamp_are_not_motion():
    scene = clutter(size=(704, 544))
    assert motion_between(scene[:480, :640], scene[8:488, 14:654]).sum() < 5
    assert motion_between(scene[:480, :640], (scene[:480, :640] * 0.7).astype(np.uint8)).sum() < 5


def test_a_large_mover_is_not_taken_for_a_bumped_camera():
    first, second = clutter(), clutter()
    first[:, 200:400] = second[:, 215:415] = clutter(1)[:, :200]
    moving = motion_between(first, second)
    assert moving[:, 60:125].sum() > 500
    assert moving[:, :55].sum() + moving[:, 130:].sum() == 0


def test_the_tracker_follows_a_thing_that_moves_and_grows_and_knows_when_it_is_gone():
    def frame(step):
        image, side = clutter(), round(60 * 1.015**step)
        box = Box(100 + 6 * step, 150 + 2 * step, side, side)
        box.crop(image)[:] = cv2.resize(clutter(7, (96, 96)), (side, side), interpolation=cv2.INTER_NEAREST)
        return image, box

    tracker = CorrelationTracker(*frame(0))
    for step in range(1, 30):
        image, box = frame(step)
        assert tracker.update(image).iou(box) > 0.75
    assert tracker.update(wall()) is None


def test_the_tracker_keeps_to_a_real_face_through_changes_of_light_and_size(data):
    from benchmarks.tracking import measure

    assert measure(data)["mean_iou"] >= 0.65
