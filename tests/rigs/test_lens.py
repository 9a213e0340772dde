"""Calibration files, and the directions that they give, against OpenCV."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond import AttentiondError
from attentiond.camera_info import CameraInfo, read_camera_info
from attentiond.config import load_config
from attentiond.geometry import Box, Direction, facing
from attentiond.memory import grid
from attentiond.seeing.motion import MotionDetector
from attentiond.view import View
from drivers.footage import upright
from tests.rigs.calibrations import LENSES, opencv_pixels, ros_yaml, saved

CLEAN = ros_yaml("plumb_bob")


def info(model, matrix=None, coefficients=None):
    return CameraInfo(
        image_width=640,
        image_height=480,
        camera_matrix=np.ravel(matrix or LENSES[model][0]).tolist(),
        distortion_model=model,
        distortion_coefficients=LENSES[model][1] if coefficients is None else coefficients,
    )


@pytest.mark.parametrize("model", LENSES)
def test_every_pixel_to_the_edge_has_the_ray_that_opencv_puts_there(model):
    view = info(model).view(640, 480)
    x, y = (each.ravel() for each in np.meshgrid(np.linspace(0, 640, 17), np.linspace(0, 480, 13)))
    rays = view.rays(x, y)
    ahead = rays[:, 0] > 0.05  # OpenCV cannot project what is farther round
    assert ahead.mean() > 0.95
    assert opencv_pixels(model, rays[ahead]) == pytest.approx(np.column_stack((x, y))[ahead], abs=0.02)


@given(st.sampled_from(list(LENSES)), st.floats(-180, 180), st.floats(-90, 90))
def test_no_direction_folds_back_into_the_picture(model, azimuth_deg, elevation_deg):
    view, direction = info(model).view(640, 480), Direction(azimuth_deg, elevation_deg)
    if view.shows(pixel := view.pixel_of(direction)):
        assert view.direction_of(*pixel).angle_to(direction) < 0.01


def test_a_fisheye_sees_past_a_right_angle():
    view = info("equidistant", [[180, 0, 319.5], [0, 180, 239.5], [0, 0, 1]], [0, 0, 0, 0]).view(640, 480)
    assert view.direction_of(320 - 180 * np.radians(100), 240) == pytest.approx((100, 0), abs=0.01)
    assert view.half_fov_deg[0] == pytest.approx(np.degrees(320 / 180))


@pytest.mark.parametrize("rotate_deg", [90, 180, 270])
def test_a_turned_picture_gives_the_turned_rays(rotate_deg):
    marked = np.zeros((480, 640), np.uint8)
    marked[30, 610] = 1
    turned = upright(marked, rotate_deg)
    (row,), (column,) = np.nonzero(turned)
    forward, left, up = info("plumb_bob").view(640, 480).ray(610.5, 30.5)
    for _ in range(rotate_deg // 90):
        left, up = -up, left
    view = info("plumb_bob").view(*turned.shape[::-1], rotate_deg)
    assert view.ray(column + 0.5, row + 0.5) == pytest.approx((forward, left, up), abs=1e-6)


@pytest.mark.parametrize(
    ("size", "pixel"), [((1280, 960), (1200, 200)), ((1280, 720), (1200, 80)), ((320, 240), (300, 50))]
)
def test_another_frame_size_is_scaled_and_another_shape_is_cropped(size, pixel):
    assert info("plumb_bob").view(*size).ray(*pixel) == pytest.approx(info("plumb_bob").view(640, 480).ray(600, 100))


def test_a_camera_with_no_distortion_is_a_plain_pinhole():
    view = info("plumb_bob", [[320, 0, 319.5], [0, 320, 239.5], [0, 0, 1]], [0] * 5).view(1280, 960)
    assert view.lens is None
    assert view.half_fov_deg[0] == pytest.approx(45)


@pytest.mark.parametrize("model", LENSES)
def test_sizes_and_the_map_s_cells_are_right_at_the_edge(model):
    view = info(model).view(640, 480).carried_by(facing(170, 0))
    left, right = (view.direction_of(x, 240) for x in (10, 30))
    assert view.size_deg(Box(10, 230, 20, 20))[0] == pytest.approx(left.angle_to(right), rel=0.01)
    shown = {cell for cell in np.ndindex(grid.SHAPE) if view.shows(view.pixel_of(grid.direction_of(*cell)))}
    assert {(row, column) for row, column in grid.cells_in(view)[:, :2].tolist()} == shown


def test_a_turn_behind_a_lens_is_no_motion_but_a_thing_that_moves_is():
    lens, turn = info("equidistant").view(192, 144), facing(8, 2)
    x, y = (each.ravel() + 0.5 for each in np.meshgrid(np.arange(192), np.arange(144)))
    before, after = (
        np.uint8(110 + 70 * np.tanh(20 * np.sin(7 * view.rays(x, y)))).reshape(144, 192, 3)
        for view in (lens, lens.carried_by(turn))
    )
    after[60:80, 20:40] = 255

    def motion(view):
        detector = MotionDetector()
        detector.detect(0.0, before, view)
        return detector.detect(0.1, after, view.carried_by(turn)).copy()

    moving, unaware = motion(lens), motion(View.through(None, 192, 144, lens.focal_px))
    assert unaware[:, 100:].any()
    assert moving[60:80, 20:40].mean() > 0.9
    moving[55:85, 15:45] = 0
    assert not moving.any()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("%YAML:1.0\n" + CLEAN).replace("\n", "\r").replace("  ", "\t").replace(": ", ":\xa0").encode(),
        CLEAN.encode("cp1252"),
        ("%YAML:1.0\r\n---\r\n" + CLEAN.replace("matrix:", "matrix: !!opencv-matrix")).encode("utf-8-sig"),
        CLEAN.replace("0.002,", "2e-3,").replace("plumb_bob", "'Plumb_Bob'").replace("image_w", "Image_W").encode(),
        b"height: 480\nwidth: 640\ndistortion_model: plumb_bob\nD: %r\nK: %r\n---\n" % LENSES["plumb_bob"][::-1],
    ],
    ids=["windows", "utf-16", "pasted", "ansi", "opencv-header", "typed", "rostopic-echo"],
)
def test_a_file_as_people_save_it_gives_the_same_calibration(tmp_path, data):
    (tmp_path / "étalonnage.yaml").write_bytes(data)
    assert read_camera_info(tmp_path / "étalonnage.yaml") == info("plumb_bob")


@pytest.mark.parametrize("model", LENSES)
def test_reads_what_opencv_itself_writes(tmp_path, model):
    file = cv2.FileStorage(str(tmp_path / "out.yml"), cv2.FILE_STORAGE_WRITE)
    for key, value in {"image_width": 640, "image_height": 480, "fisheye_model": int(model == "equidistant")}.items():
        file.write(key, value)
    file.write("camera_matrix", np.array(LENSES[model][0], float))
    file.write("distortion_coefficients", np.array([LENSES[model][1]]).T)
    file.release()
    read = read_camera_info(tmp_path / "out.yml")
    assert read.view(640, 480).ray(5, 5) == pytest.approx(info(model).view(640, 480).ray(5, 5))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is no camera_info file"),
        ("a: [", "not valid YAML"),
        ("[" * 5000, "nests brackets"),
        ("#" * 1_100_000, "larger than 1 MiB"),
        (CLEAN.replace("image_width: 640\n", ""), "image_width: is missing"),
        (CLEAN.replace("402.5", "0").replace("398.1", "0"), "has not been calibrated"),
        (CLEAN.replace("402.5", "402,5"), "camera_matrix"),
        (CLEAN.replace("402.5", "nan"), "finite"),
        (CLEAN.replace("640", "320"), "outside a picture"),
        (CLEAN.replace("plumb_bob", "double_sphere"), "distortion_model"),
        (CLEAN.replace("plumb_bob", "equidistant"), "cannot have 5"),
        (CLEAN.replace("-0.28", "-5000"), "fold the picture"),
        (ros_yaml("equidistant").replace("distortion_model: equidistant", ""), "fit two models"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(AttentiondError, match=f"camera.calibration: .*bad.yaml.*{words}"):
        load_config(None, [f"camera.calibration={tmp_path / 'bad.yaml'}"])


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text("[]{}:,-!&*% \n0e.", max_size=6))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, at, cut, typed):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(CLEAN[:at] + typed + CLEAN[at + cut :], encoding="utf-8")
    try:
        view = read_camera_info(path).view(640, 480)
    except AttentiondError:
        return
    assert np.isfinite(view.ray(0, 0)).all()


def test_paths_in_a_config_start_from_its_folder_and_names_stay_names(tmp_path):
    saved(tmp_path, "equidistant")
    (tmp_path / "visit.mp4").touch()
    camera = '[Camera]\nCalibration = "camera_info.yaml"\nsource = "visit.mp4"\n'
    (tmp_path / "robot.toml").write_text(
        camera + '[microphone]\nsource = "ReSpeaker"\n[models]\nfolder = "networks"\n[dashboard]\ntoken_file = "token"'
    )
    config = load_config(tmp_path / "robot.toml")
    assert config.camera.calibration == info("equidistant")
    assert (config.camera.source, config.microphone.source) == (str(tmp_path / "visit.mp4"), "ReSpeaker")
    assert (config.models.folder, config.dashboard.token_file) == (tmp_path / "networks", tmp_path / "token")
