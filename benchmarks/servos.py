"""The daemon on a camera over MJPEG and fake servos over a pty, the picture following the servos: all simulated.

The head's true angles come from the fake servos, and never from the daemon.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np

from attentiond.cli.calibrate import measure_rig
from attentiond.config import load_config
from attentiond.geometry import Direction
from attentiond.motion.controller import PERIOD_S
from benchmarks.daemon import Daemon
from benchmarks.scenarios import FIRST_SEED
from tests.fakes.head_camera import HeadCamera
from tests.fakes.servo_bus import FakeServos

FPS = 30.0
FACES, FACE_AWAY_DEG, CENTRED_DEG, WATCHED_S = 12, 25.0, 2.0, 2.0
SLOW_FACES, SLOW_CAMERA_S = 4, 0.15
TICKS_S, ON_TIME_S = 40.0, 0.005
STOPS, HALTED_DEG = 20, 1.0
CALIBRATIONS = ((50.0, 0.06), (65.0, 0.1), (90.0, 0.2))


@contextmanager
def robot(*settings: str, seed: int, face_deg: float, kind: str = "XL430", **rig: float) -> Iterator[tuple]:
    with FakeServos(kind=kind) as servos, HeadCamera(servos, **rig) as camera:
        face = camera.stage(seed, face_deg)
        with Daemon("--camera", camera.url, *(f"--set={each}" for each in (*servos.settings, *settings))) as daemon:
            yield daemon, servos, camera, face


def epoch_of(daemon: Daemon) -> float:
    """When the daemon's `t` was 0, by `time.monotonic`."""
    _, gaze = next(daemon.messages("gaze"))
    return gaze["t_unix"] - gaze["t"] - time.time() + time.monotonic()


def centring(seed: int, fps: float = FPS, latency_s: float = 0.05) -> tuple[float, float, float]:
    """From the daemon's start until the head stays on a face that is there already, and how far it goes past it.

    The config keeps its default latency, whatever the camera's is.
    The last figure is how late the fake camera ran. Above a few ms, the machine was too busy for a fair trial.
    """
    rig = {"kind": ("XL430", "AX-12A")[seed // 2 % 2], "fps": fps, "latency_s": latency_s}
    with robot(seed=seed, face_deg=FACE_AWAY_DEG * (-1) ** seed, **rig) as parts:
        daemon, servos, camera, face = parts
        start = epoch_of(daemon)
        time.sleep(max(start + WATCHED_S - time.monotonic(), 0))
        times = np.arange(0, WATCHED_S, 0.004)
        angles_deg = np.array(servos.angles_at((start + times).tolist()))
        late_ms = 1000 * float(np.percentile(camera.latencies_s()[-round(WATCHED_S * fps) :], 90) - latency_s)
    off = np.array([face.angle_to(Direction(*angles)) > CENTRED_DEG for angles in angles_deg])
    along_deg = angles_deg @ face / np.hypot(*face)
    return float(times[off].max()), max(float(along_deg.max() - np.hypot(*face)), 0.0), late_ms


def ticks(daemon: Daemon, servos: FakeServos) -> dict[str, float]:
    """Shares of all the 20 ms slots, so that a skipped tick counts as late. A goal follows its tick's reading."""
    start, began = epoch_of(daemon), []
    for _, gaze in daemon.messages("gaze"):
        began.append(gaze["t"])
        if began[-1] - began[0] > TICKS_S:
            break
    taken = np.array([t - start for t, _ in servos.goals(1) if began[0] <= t - start <= began[-1]])
    slots = round((began[-1] - began[0]) / PERIOD_S) + 1

    def on_time(times: np.ndarray) -> float:
        slot, late_s = np.divmod(times + 1e-4, PERIOD_S)  # `t` is rounded
        return len(set(slot[late_s <= ON_TIME_S + 1e-4])) / slots

    return {"ticks_on_time": on_time(np.array(began)), "goals_at_the_servo_on_time": on_time(taken)}


def stops(daemon: Daemon, servos: FakeServos) -> dict[str, float]:
    """From a client's sending `stop`, at a random moment of a long turn."""
    rng, rows = np.random.default_rng(FIRST_SEED), []
    for _ in range(STOPS):
        daemon.client.send("resume")
        daemon.client.send("look_at", azimuth_deg=-70 if servos.state()["angle_deg"] > 0 else 70, hold_s=5)
        time.sleep(rng.uniform(0.25, 0.5))
        sent = time.monotonic()
        daemon.client.send("stop")
        time.sleep(0.6)
        goals, motion = servos.goals(1, sent), servos.motion(1, sent)
        last_goal_t = next(t for t, _ in goals if all(later == goals[-1][1] for when, later in goals if when >= t))
        away = np.abs(motion.angles_deg - motion.angles_deg[-1]) > HALTED_DEG
        halted_t = motion.times[away].max(initial=sent)
        rows.append((1000 * (last_goal_t - sent), 1000 * (halted_t - sent), motion.speeds_deg_s[1]))
    names = ("stop_to_last_goal_ms", "stop_to_within_1_deg_of_rest_ms", "speed_at_stop_deg_s")
    return {
        f"{name}_{how.__name__}": float(how(column))
        for name, column in zip(names, zip(*rows, strict=True), strict=True)
        for how in (median, max)
    }


def calibration() -> dict[str, float]:
    errors = []
    for seed, (hfov_deg, latency_s) in enumerate(CALIBRATIONS, start=FIRST_SEED):
        signs = (-1) ** seed, (-1) ** (seed // 2)
        with FakeServos() as servos, HeadCamera(servos, signs, hfov_deg=hfov_deg, latency_s=latency_s) as camera:
            camera.stage(seed)
            found = measure_rig(load_config(None, (*servos.settings, f"camera.source={camera.url}")), center=False)
        wrong = [found["head.pan.reversed"], found["head.tilt.reversed"]] != [sign < 0 for sign in signs]
        errors.append((found["camera.hfov_deg"] - hfov_deg, found["camera.latency_ms"] - 1000 * latency_s, wrong))
    names = ("calibrate_hfov_error_deg_max", "calibrate_latency_error_ms_max", "calibrate_wrong_direction")
    return dict(zip(names, np.abs(errors).max(axis=0).tolist(), strict=True))


def measure(data: Path) -> dict[str, float]:
    times_s, overshoots_deg, late_ms = zip(*map(centring, range(FIRST_SEED, FIRST_SEED + FACES)), strict=True)
    figures = {
        "centred_s_median": median(times_s),
        "centred_s_max": max(times_s),
        "overshoot_deg_median": median(overshoots_deg),
        "overshoot_deg_max": max(overshoots_deg),
        "fake_camera_late_ms_max": max(late_ms),
    }
    slow = np.max([centring(FIRST_SEED + index, latency_s=SLOW_CAMERA_S) for index in range(SLOW_FACES)], axis=0)
    figures |= {"slow_camera_centred_s_max": float(slow[0]), "slow_camera_overshoot_deg_max": float(slow[1])}
    with robot(seed=FIRST_SEED, face_deg=FACE_AWAY_DEG, fps=FPS) as (daemon, servos, *_):
        figures |= ticks(daemon, servos) | stops(daemon, servos)
    return figures | calibration()
