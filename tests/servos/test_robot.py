"""A camera on fake servos, the picture following them. How fast the live daemon is, the benchmarks tell."""

import time
import tomllib
from contextlib import closing, suppress
from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest

from actors.offline import OfflineRunner
from attentiond.config import load_config
from attentiond.devices import Frame
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from attentiond.motion.controller import PERIOD_S
from benchmarks.daemon import Daemon
from drivers.dynamixel.head import DynamixelHead
from drivers.sim.camera import SimulatedCamera
from drivers.sim.rig import Rig
from drivers.sim.world import World
from tests.fakes.head_camera import HeadCamera, add_face
from tests.shell import ANY_PORTS, attentiond


def eventually(condition, within_s=60):
    end = time.monotonic() + within_s
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.03)


def looking(servos, t):
    return Direction(*servos.angles_at([t])[0])


def centring(servos, seed, latency_s):
    """In stepped time: when the head was last more than 2° from the face, and how far it went past it.

    The config keeps its default latency, whatever the camera's is.
    """
    config, world = load_config(None, servos.settings), World(np.random.default_rng(seed), Rig())
    world.servos = SimpleNamespace(direction=lambda t: looking(servos, t))
    face, camera = add_face(world, 25 * (-1) ** seed), SimulatedCamera(world, np.random.default_rng(seed))
    times, now = np.arange(80) * PERIOD_S, 0.0
    with closing(DynamixelHead(config.head, clock=lambda: now)) as head:
        runner = OfflineRunner(config, head, ())
        for tick, now in enumerate(times.tolist()):
            servos.step_to(now)
            if tick % 3 == 1:
                arrival_t = now - 0.01 + latency_s
                runner.post(Frame(arrival_t - config.camera.latency_ms / 1000, camera.capture(now - 0.01)), arrival_t)
            runner.run_until(now + 1e-6)
    path = [looking(servos, t) for t in times]
    off = [face.angle_to(direction) > 2 for direction in path]
    return times[off].max(), (np.array(path) @ face).max() / np.hypot(*face) - np.hypot(*face)


@pytest.mark.parametrize(("kind", "seed", "latency_s"), [("XL430", 0, 0.05), ("AX-12A", 1, 0.05), ("XL430", 3, 0.15)])
def test_centres_a_face_25_degrees_away_without_overshooting(fake_servos, kind, seed, latency_s):
    centred_t, overshoot_deg = centring(fake_servos(kind=kind, stepped=True), seed, latency_s)
    assert centred_t <= 1.2
    assert overshoot_deg <= 2


def test_the_daemon_finds_a_face_outlives_an_unplug_obeys_stop_and_parks(fake_servos):
    servos = fake_servos()
    with HeadCamera(servos, fps=10) as camera:
        face = camera.stage(0, 25)
        with Daemon("--camera", camera.url, *(f"--set={each}" for each in servos.settings)) as daemon:
            send = daemon.client.send
            eventually(lambda: face.angle_to(looking(servos, time.monotonic())) < 3)
            send("stop")
            servos.inject("unplug")
            eventually(lambda: any(servos.port in fault for fault in send("status")["faults"]))
            time.sleep(0.3)
            stopped = time.monotonic()
            servos.heal()
            eventually(lambda: len(servos.goals(1, stopped)) > 20)
            assert np.ptp(servos.motion(1, stopped).angles_deg) < 0.2
            send("resume")
            send("look_at", azimuth_deg=-30, hold_s=60)
            eventually(lambda: abs(servos.state()["angle_deg"] + 30) < 1)
            ending = time.monotonic()
            daemon.process.terminate()
            assert daemon.process.wait(30) == 0
    assert servos.state()["angle_deg"] == pytest.approx(0, abs=2)
    assert servos.motion(1, ending).angles_deg.max() < 2
    assert (servos.state()["torque"], servos.state()["watchdog"]) == (1, 0)


def test_the_daemon_stops_a_reversed_axis_names_it_and_hears_stop_while_it_parks(fake_servos):
    servos = fake_servos()
    settings = (f"--set={each}" for each in servos.settings)
    with HeadCamera(servos, signs=(-1, 1), fps=15) as camera, Daemon("--camera", camera.url, *settings) as daemon:
        send, azimuths_deg = daemon.client.send, cycle((30, -30))

        def turns_until_stopped():
            with suppress(AttentiondError):
                send("look_at", azimuth_deg=next(azimuths_deg), hold_s=60)
            time.sleep(1)
            return send("status")["stopped"]

        eventually(turns_until_stopped)
        assert any("head.pan.reversed," in fault for fault in send("status")["faults"])
        camera.process.kill()
        eventually(lambda: "the camera sends no pictures" in send("status")["faults"])
        send("resume")
        assert not any("reversed" in fault for fault in send("status")["faults"])

        send("look_at", azimuth_deg=88, hold_s=60)
        eventually(lambda: servos.state()["angle_deg"] > 87)
        daemon.process.terminate()
        eventually(lambda: servos.state()["angle_deg"] < 86)
        with pytest.raises(AttentiondError, match="is ending"):
            send("look_at", azimuth_deg=90)
        send("stop")
        stopped_deg = servos.state()["angle_deg"]
        assert daemon.process.wait(30) == 0
    assert servos.state()["angle_deg"] > max(stopped_deg - 8, 10)


def test_the_simulated_room_leaves_a_real_head_alone(fake_servos):
    servos = fake_servos()
    finished = attentiond("run", "--duration", 0.3, *ANY_PORTS, *(f"--set={each}" for each in servos.settings))
    assert finished.returncode == 0, finished.stderr
    assert servos.instructions() == {}


def test_calibrate_measures_a_rig_that_its_config_has_all_wrong_and_changes_nothing_else(fake_servos, tmp_path):
    servos, path = fake_servos({"angle_deg": -8}), tmp_path / "robot.toml"
    with HeadCamera(servos, signs=(-1, 1), hfov_deg=78, latency_s=0.25, fps=10) as camera:
        head = f'[head]\ndriver = "dynamixel"\nport = "{servos.port}"\ntilt = false\n'
        path.write_text(f'# Mine\n[camera]\nsource = "{camera.url}"\nhfov_deg = 60  # a guess\n{head}')
        finished = attentiond("calibrate", "--config", path, "--center", "--write")
        latency_ms = 1000 * np.median(camera.latencies_s())
    assert finished.returncode == 0, finished.stderr
    config = load_config(path)
    assert (config.head.pan.reversed, config.head.pan.center_ticks, config.head.tilts) == (True, 2048 - 91, False)
    assert config.camera.hfov_deg == pytest.approx(78, abs=2)
    assert -20 < config.camera.latency_ms - latency_ms < 150  # a busy machine adds to it
    assert tomllib.loads(finished.stdout)["camera"]["hfov_deg"] == config.camera.hfov_deg
    assert path.read_text().startswith("# Mine\n")
    assert np.abs(servos.motion(1).angles_deg + 8).max() < 12
