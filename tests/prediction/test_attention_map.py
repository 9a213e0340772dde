"""Where a person will look in a picture."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond import AttentiondError, attention_map
from attentiond.cli.sim import simulate
from attentiond.geometry import Box
from attentiond.prediction.attention import enlarged
from attentiond.prediction.cues import cues_of
from attentiond.prediction.manipulation import Head, face_and_gaze_maps
from benchmarks.fixations import REPORTING, nss, photographs, tamura_index
from drivers.sim.rig import Rig
from drivers.sim.scenarios.misdirection import perform


def dots(width, height, odd_x, odd_y):
    """Grey dots on grey, and one red one."""
    image, step = np.full((height, width, 3), 150, np.uint8), min(width, height) // 5
    for x in range(step // 2, width, step):
        for y in range(step // 2, height, step):
            cv2.circle(image, (x, y), step // 5, (125, 125, 125), -1)
    odd = step // 2 + odd_x * step, step // 2 + odd_y * step
    cv2.circle(image, odd, step // 5, (20, 20, 220), -1)
    return image, Box.around(*odd, step, step)


@pytest.mark.parametrize("size", [(320, 240), (3840, 2160), (480, 854)])
@pytest.mark.parametrize("place", [(1, 3), (3, 1)])
def test_the_odd_one_out_beats_its_like_across_the_middle_at_any_size(size, place):
    image, odd = dots(*size, *place)
    values = attention_map(image)
    assert (values.shape, values.dtype) == (image.shape[:2], np.float32)
    assert odd.crop(values).max() > 2 * odd.crop(values[::-1, ::-1]).max()


@pytest.mark.parametrize("shape", [(1, 1), (1, 700, 3), (9, 12, 1), (48, 64, 4)])
@pytest.mark.parametrize("level", [0, 255])
def test_any_picture_gets_a_map_from_0_to_1(shape, level):
    values = attention_map(np.full(shape, level, np.uint8))
    assert values.shape == shape[:2]
    assert 0 <= values.min() <= values.max() <= 1


def test_views_and_threads_get_the_same_map_as_a_copy():
    view = dots(320, 240, 1, 1)[0][::-1, :, ::-1]
    view.flags.writeable = False
    with ThreadPoolExecutor(3) as pool:
        for values in pool.map(attention_map, [view] * 3):
            np.testing.assert_array_equal(values, attention_map(view.copy()))


@pytest.mark.parametrize(("image", "cause"), [(None, "imread"), (np.zeros((9, 9, 3)), "float64")])
def test_says_what_is_wrong_with_a_picture(image, cause):
    with pytest.raises(AttentiondError, match=cause):
        attention_map(image)


def test_predicts_real_fixations_twice_as_well_as_itti(data):
    scores = [nss(attention_map(image), points) for image, points in photographs(data, REPORTING[:20])]
    assert np.mean(scores) > 2 * 1.12


def test_the_two_scores_of_a_map_that_is_lit_on_one_quarter():
    values, points = np.array([[1.0, 0], [0, 0]]), np.array([[0.2, 0.2]])
    assert (nss(values, points), tamura_index(values, points)) == pytest.approx((3**0.5, 4))


@given(st.floats(1, 30), st.floats(-1, 1), st.floats(-1, 1))
def test_a_gaze_lights_nothing_behind_the_head(width, right, down):
    face, gaze = face_and_gaze_maps([Head(40.5, 30.5, width, 1.0, (right, down))], (60, 80))
    rows, columns = np.mgrid[-30:30, -40:40]
    assert face[30, 40] == pytest.approx(1)
    assert gaze[columns * right + rows * down <= 0].max() < 1e-6
    assert 0 <= gaze.min() <= gaze.max() <= 1


def test_the_hand_and_gaze_maps_find_the_hand_that_a_magician_watches():
    shot = next(shot for shot in perform(0, Rig()) if shot.scene.title == "“Vanish” the ball")
    _, hand, gaze = (enlarged(each, shot.image) for each in cues_of(shot.image).people.transpose(2, 0, 1))
    (x, y), (ball_x, ball_y) = np.int32(shot.decoy), np.int32(shot.ball)
    assert hand[y, x] > 10 * hand.mean()
    assert gaze[y, x] > 0.3 > 10 * gaze[ball_y, ball_x]


def test_the_trick_misdirects_the_model_and_is_plotted(tmp_path):
    report = simulate("misdirection", range(1), None, (), False, tmp_path / "trick.png")
    assert report["metrics"]["decoy_odds_attention"] > 1
    assert report["metrics"]["gaze_effect"] > 1
    assert cv2.imread(str(tmp_path / "trick.png")).std() > 20
