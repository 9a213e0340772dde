"""`doctor`, on fakes alone: every test names its devices, or stands in for the lists of them."""

import sys
import wave
from types import SimpleNamespace

import numpy as np
import pytest

from attentiond.cli.doctor import findings, machine, sensors
from attentiond.cli.doctor import servos as servo_checks
from attentiond.cli.doctor.report import examine, write_first_config
from attentiond.config import load_config
from attentiond.errors import AttentiondError
from attentiond.models import SHA256
from benchmarks.daemon import write_video
from tests.fakes.servo_wire import PING, READ
from tests.shell import attentiond


def told(check, *settings):
    return "\n".join(f"{each.verdict} {each.words}: {each.fix}" for each in check(load_config(None, settings)))


@pytest.fixture
def few_tries(monkeypatch):
    monkeypatch.setattr(servo_checks, "BAUDS", (1_000_000, 57_600))
    monkeypatch.setattr(servo_checks, "LOW_IDS", range(3))


def test_finds_servos_writes_a_config_that_drives_them_and_moves_nothing(fake_servos, tmp_path):
    servos, path = fake_servos({"id": 4}, {"id": 30}), tmp_path / "robot.toml"
    video = write_video(tmp_path / "caméra.mp4", [np.full((48, 64, 3), 90, np.uint8)] * 20, (64, 48))
    settings = f"camera.source={video}", "microphone.source=none", f"head.port={servos.port}"
    finished = attentiond("doctor", "--write", path, *(f"--set={each}" for each in settings))
    assert finished.returncode == 0, finished.stdout + finished.stderr
    for words in ("gives 64x48", "id 4 (XL430-W250), id 30", "a reading takes", "with one person takes"):
        assert words in finished.stdout
    config = load_config(path)
    assert (config.camera.source, config.head.driver, config.head.port) == (str(video), "dynamixel", servos.port)
    assert (config.head.pan.id, config.head.tilt.id, config.head.tilt.max_deg) == (4, 30, 20)
    assert set(servos.instructions()) == {PING, READ}


def test_never_overwrites(tmp_path):
    path = tmp_path / "robot.toml"
    path.write_text("mine")
    with pytest.raises(AttentiondError, match="writes only a new file"):
        examine(None, (), path)
    with pytest.raises(AttentiondError, match="exists"):
        write_first_config(path, (), ())
    assert path.read_text() == "mine"


def test_a_config_with_a_password_is_private(tmp_path):
    write_first_config(tmp_path / "robot.toml", ["camera.source=rtsp://me:secret@127.0.0.1/1"], ())
    assert (tmp_path / "robot.toml").stat().st_mode & 0o077 == 0


def test_a_broken_config_fails_with_its_cause(capsys):
    assert not examine(None, ("head.buad=57600",), None)
    assert "did you mean 'baud'" in capsys.readouterr().out


def test_a_wrong_baud_rate_is_met_with_the_right_one(fake_servos, few_tries):
    servos = fake_servos(kind="AX-12A", baud=57_600)
    said = told(servo_checks.servos, *servos.settings[:2])
    assert "FAIL the pan servo (id 1) does not answer" in said
    assert "at 57600 baud has id 1 (AX-12A), id 2 (AX-12A)" in said


def test_tells_of_alarms_heat_limits_and_a_slow_line(fake_servos):
    servos = fake_servos({"angle_deg": 120}, {"temperature": 66, "max_position": 2162}, baud=57_600)
    servos.inject("overload")
    said = told(servo_checks.servos, *servos.settings)
    for words in ("1) is overloaded", "calibrate --center", "2) is hot", "from -180° to 10°", "servos to 1000000 baud"):
        assert words in said
    assert servos.state()["reboots"] == 0


def test_only_known_adapters_are_probed_and_one_servo_makes_a_head_that_pans(
    fake_servos, few_tries, monkeypatch, tmp_path
):
    u2d2, printer = fake_servos({}), fake_servos({})
    ports = [
        SimpleNamespace(device=printer.port, vid=0x1A86, pid=0x7523),
        SimpleNamespace(device=u2d2.port, vid=0x0403, pid=0x6014),
    ]
    monkeypatch.setattr(servo_checks, "comports", lambda: ports)
    monkeypatch.setattr(servo_checks, "BY_ID", tmp_path)
    (tmp_path / "usb-FTDI").symlink_to(u2d2.port)
    write_first_config(tmp_path / "robot.toml", (), servo_checks.servos(load_config()))
    head = load_config(tmp_path / "robot.toml").head
    assert (head.port, head.tilts) == (str(tmp_path / "usb-FTDI"), False)
    assert printer.instructions() == {}


def test_a_port_that_is_forbidden_names_its_group(fake_servos, monkeypatch):
    servos = fake_servos()
    monkeypatch.setattr(findings.os, "access", lambda *arguments: False)
    monkeypatch.setattr(findings.Path, "group", lambda path: "dialout")
    assert "sudo usermod -aG dialout" in told(servo_checks.servos, *servos.settings)


def test_finds_the_camera_among_the_devices_and_tells_that_it_is_dark_and_slow(tmp_path, monkeypatch):
    (tmp_path / "video0").write_text("metadata")
    write_video(tmp_path / "dark.mp4", [np.zeros((48, 64, 3), np.uint8)] * 4, (64, 48), fps=8).rename(
        tmp_path / "video1"
    )
    monkeypatch.setattr(sensors, "DEVICES", tmp_path)
    said = told(sensors.cameras)
    assert "video0" not in said
    assert all(words in said for words in ("video1 gives 64x48 at 8 frames", "too slow", "nearly black"))


def test_an_array_is_chosen_before_a_webcams_microphone(tmp_path, monkeypatch):
    devices = [("HDMI", 0), ("C920: USB Audio (hw:1,0)", 2), ("ReSpeaker 4 Mic Array (UAC1.0) (hw:2,0)", 6)]
    listed = [{"name": name, "max_input_channels": channels} for name, channels in devices]
    monkeypatch.setitem(sys.modules, "sounddevice", SimpleNamespace(query_devices=lambda: listed))
    write_first_config(tmp_path / "robot.toml", (), sensors.microphones(load_config()))
    assert load_config(tmp_path / "robot.toml").microphone.channels == (1, 2, 3, 4)


def test_a_dead_microphone_is_named(tmp_path):
    with wave.open(str(tmp_path / "ears.wav"), "wb") as file:
        file.setparams((2, 2, 16_000, 0, "NONE", ""))
        file.writeframes((np.random.default_rng(0).normal(0, 99, (4000, 2)) * (1, 0)).astype("<i2").tobytes())
    said = told(sensors.microphones, f"microphone.source={tmp_path / 'ears.wav'}", "microphone.preset=ears")
    assert "dead silent on the channels [1]" in said


def test_missing_and_damaged_networks_are_told_apart_and_not_fetched(tmp_path):
    assert "attentiond models," in told(machine.models, f"models.folder={tmp_path}")
    assert not any(tmp_path.iterdir())
    (tmp_path / next(iter(SHA256))).write_text("cut short")
    assert "attentiond models --repair" in told(machine.models, f"models.folder={tmp_path}")
