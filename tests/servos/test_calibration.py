"""Calibration from pictures made by plain geometry, and what it does to a config file."""

import cv2
import numpy as np
import pytest

from attentiond.cli.calibrate import conclusions, measure_rig
from attentiond.config import Config, load_config
from attentiond.config_editing import edit_config
from attentiond.devices import Frame
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction, facing, rotation
from attentiond.motion.calibration import Swing, analyse
from attentiond.view import View

WALL = cv2.resize(np.random.default_rng(0).integers(0, 255, (90, 120), np.uint8), (960, 720), interpolation=0)
HOME = Direction(0.0, 20.0)


def swing(turn, latency_s=0.0, hfov_deg=70.0, roll_deg=0.0, wall=WALL):
    """`turn` is how far the head truly pans and tilts for each degree that the servo reports."""
    times = np.arange(0, 3.2, 0.02)
    angles_deg = np.interp(times, (0, 0.5, 0.8, 1.5, 1.9, 2.4), (0, 10, 10, -10, -10, 0))
    far, frames = View.ahead(960, 720, 110).carried_by(facing(*HOME)), []
    for t in times[::6]:
        head = facing(*HOME.moved(*np.multiply(turn, np.interp(t - latency_s, times, angles_deg))))
        view = View.ahead(320, 240, hfov_deg).carried_by(head @ rotation(roll_deg, 0, 0))
        frames.append(Frame(t, cv2.warpPerspective(wall, view.homography_from(far), (320, 240))))
    return Swing(times, angles_deg, frames)


@pytest.mark.parametrize(("hfov_deg", "latency_s", "pan", "tilt"), [(40, 0.03, 1, -1), (80, 0.6, -1, 1)])
def test_finds_the_directions_the_field_of_view_and_the_latency(hfov_deg, latency_s, pan, tilt):
    turns = {"pan": (pan, 0), "tilt": (0, tilt)}
    seen = {name: analyse(swing(turn, latency_s, hfov_deg), name) for name, turn in turns.items()}
    assert conclusions(seen, Config(), HOME) == {
        "head.pan.reversed": pan < 0,
        "head.tilt.reversed": tilt < 0,
        "camera.hfov_deg": pytest.approx(hfov_deg, rel=0.015),
        "camera.latency_ms": pytest.approx(1000 * latency_s, abs=6),
    }


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"turn": (0, 0)}, "is the camera on the head"),
        ({"turn": (0, 1)}, "swap the ids"),
        ({"turn": (1, 0), "roll_deg": 90}, "camera.rotate_deg"),
        ({"turn": (1, 0), "wall": np.zeros_like(WALL)}, "too little detail"),
    ],
)
def test_gives_no_figures_for_a_rig_that_it_cannot_make_sense_of(fault, words):
    with pytest.raises(AttentiondError, match=words):
        conclusions({"pan": analyse(swing(**fault), "pan")}, Config(), HOME)


def test_a_head_far_from_its_centre_is_neither_moved_nor_made_stiff(fake_servos):
    servos = fake_servos({"angle_deg": 150}, {})
    with pytest.raises(AttentiondError, match=r"stands at 150°.*--center"):
        measure_rig(load_config(None, (*servos.settings, "camera.source=unopened.mp4")), center=False)
    assert not servos.state()["torque"]


@pytest.mark.parametrize(
    "head", ["[Head]\r\nPan = { id = 3 }\r\n", "[head.pan]\r\nid = 3\r\n", "[head]\r\npan.id = 3\r\n"]
)
def test_writing_keeps_the_file_as_its_owner_saved_it(tmp_path, head):
    real, link = tmp_path / "real.toml", tmp_path / "robot.toml"
    real.write_bytes(f"\ufeff# Zoé's\r\n[Camera]\r\nHFOV_deg = 60 # a guess\r\n{head}[[regions]]\r\n".encode())
    with real.open("ab") as file:
        file.write('name = "télé"\r\nazimuth_deg = [1, 2]'.encode())
    real.chmod(0o640)
    link.symlink_to(real)
    values = {"camera.hfov_deg": 71.5, "camera.latency_ms": 90, "head.pan.reversed": True, "head.tilt.reversed": True}
    expected = load_config(link, [f"{key}={value}".lower() for key, value in values.items()])
    edit_config(link, values)
    assert load_config(link) == expected
    saved = real.read_bytes()
    assert saved.startswith("\ufeff# Zoé's\r\n[Camera]\r\nHFOV_deg = 71.5 # a guess\r\n".encode())
    assert saved.count(b"\n") == saved.count(b"\r\n")
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
