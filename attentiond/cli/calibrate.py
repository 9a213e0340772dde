"""`attentiond calibrate`: swings each axis a little about where it stands, and watches the picture."""

import math
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import fmean

import click
import cv2
import numpy as np

from actors.gliding import Glide, ticks_of
from actors.servo import Servo
from attentiond.config import Config, load_config
from attentiond.config_editing import edit_config, with_values
from attentiond.devices import Camera, Clock, Frame
from attentiond.errors import AttentiondError
from attentiond.geometry import TYPICAL_DISTANCE_M, Direction, clamp, facing, rotation
from attentiond.heads import AxisConfig, HeadConfig
from attentiond.motion.calibration import Seen, Swing, analyse
from drivers.camera import FileCamera, open_camera
from drivers.dynamixel.head import DynamixelHead
from drivers.dynamixel.line import Line
from drivers.dynamixel.servo import Dynamixel

SWING_DEG, MIN_SWING_DEG = 10.0, 3.0
SWING_DEG_S = 50.0
STOPS = ((1, 0.3), (-1, 0.4), (1, 0.2), (0, 0.6))
"""Where each turn ends, in swings, and the seconds spent there. They differ, so that only one latency fits."""
FIRST_REST_S = 0.5
WORKING_WIDTH = 640
MAX_FRAMES = 600
ALIGNED = math.cos(math.radians(40))


def calibrate_rig(config_file: Path | None, settings: tuple[str, ...], center: bool, write: bool) -> None:
    if write and config_file is None:
        raise AttentiondError("--write needs the --config file to write to")
    values = measure_rig(load_config(config_file, settings), center)
    click.echo(with_values("", values).strip())
    if write and config_file:
        edit_config(config_file, values)
        click.echo(f"Wrote these to {config_file}.", err=True)


def measure_rig(config: Config, center: bool) -> dict[str, object]:
    """The config's keys, dotted, with their measured values. With `center`, the head now looks straight ahead."""
    source = config.camera.source
    if source in (None, "bus") or config.head.driver != "dynamixel":
        raise AttentiondError('calibrate needs a camera of its own, and head.driver = "dynamixel"')
    if config.camera.mount != "head":
        raise AttentiondError('calibrate needs a camera that turns with the head, and camera.mount is "base"')
    assert source is not None
    home, centers = _standing(config.head, center)
    axes = {name: axis.model_copy(update={"center_ticks": centers[name]}) for name, axis in config.head.axes.items()}
    head_config = config.head.model_copy(update=axes)
    with (
        closing(DynamixelHead(head_config)) as head,
        ThreadPoolExecutor(1) as pool,
        closing(open_camera(source, config.camera.model_copy(update={"latency_ms": 0.0}))) as camera,
    ):
        if isinstance(camera, FileCamera):
            raise AttentiondError("calibrate needs a live camera, not a file")
        frames: deque[Frame] = deque(maxlen=MAX_FRAMES)
        pool.submit(_film, camera, time.monotonic, frames)
        servo = Servo(head_config, head)
        swings = {name: _swing(servo, home, index, frames) for index, name in enumerate(axes)}
    seen = {name: analyse(swing, name) for name, swing in swings.items()}
    return {f"head.{name}.center_ticks": centers[name] for name in axes if center} | conclusions(seen, config, home)


def conclusions(seen: dict[str, Seen], config: Config, home: Direction) -> dict[str, object]:
    """The picture is taken to be upright and not mirrored: motion cannot tell those faults from a reversed axis."""
    camera, values = config.camera, dict[str, object]()
    expected = {"pan": facing(0.0, home.elevation_deg)[2], "tilt": np.array((0.0, -1.0, 0.0))}
    for name, own in seen.items():
        agreement = float(rotation(*camera.rpy_deg) @ own.axis @ expected[name])
        if abs(agreement) < ALIGNED:
            raise AttentiondError(
                f"the {name} servo turns the picture about another axis: swap the ids of pan and tilt,"
                " or set camera.rotate_deg if the camera lies on its side"
            )
        values[f"head.{name}.reversed"] = config.head.axes[name].reversed != (agreement < 0)
    if not camera.calibration:
        # A camera in front of the axes is also carried sideways, which makes the room seem to turn further.
        focal_widths = fmean(own.focal_widths for own in seen.values()) / (
            1 + camera.position_m[0] / TYPICAL_DISTANCE_M
        )
        values["camera.hfov_deg"] = round(2 * math.degrees(math.atan(0.5 / focal_widths)), 1)
    values["camera.latency_ms"] = round(1000 * fmean(own.latency_s for own in seen.values()))
    return values


def _film(camera: Camera, clock: Clock, frames: deque[Frame]) -> None:
    for frame in camera.frames(clock):
        scale = min(WORKING_WIDTH / frame.image.shape[1], 1.0)
        grey = cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY)
        frames.append(Frame(frame.t, cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)))


def _standing(head: HeadConfig, center: bool) -> tuple[Direction, dict[str, int | None]]:
    """The nearest pose that has room for a swing, and each axis's centre. A centre that may be wrong is not trusted
    with a larger move. The torque stays as it is, so that after a refusal the head can still be turned by hand."""
    home_deg, centers = [0.0, 0.0], {}
    with closing(Line(head.port, head.baud)) as line:
        for index, (name, axis) in enumerate(head.axes.items()):
            servo = Dynamixel(line, name, axis.model_copy(update={"center_ticks": None}) if center else axis)
            ticks = servo.read(servo.table.position) % servo.table.ticks
            angle_deg, centers[name] = (0.0, ticks) if center else (servo.degrees(ticks), axis.center_ticks)
            if not axis.min_deg - SWING_DEG <= angle_deg <= axis.max_deg + SWING_DEG:
                raise AttentiondError(
                    f"{servo.name} stands at {angle_deg:.0f}°, beyond its limits:"
                    " face the head straight ahead, and calibrate with --center"
                )
            if (swing_deg := _swing_deg(axis)) < MIN_SWING_DEG:
                raise AttentiondError(f"the limits of head.{name} leave no room to swing by {MIN_SWING_DEG:g}°")
            home_deg[index] = clamp(angle_deg, axis.min_deg + swing_deg, axis.max_deg - swing_deg)
    return Direction(*home_deg), centers


def _swing_deg(axis: AxisConfig) -> float:
    return min(SWING_DEG, (axis.max_deg - axis.min_deg) / 2)


def _swing(servo: Servo, home: Direction, index: int, frames: deque[Frame]) -> Swing:
    def turn(swings: float, stay_s: float) -> list[tuple[float, float]]:
        target = home.moved(*np.eye(2)[index] * swings * _swing_deg((servo.config.pan, servo.config.tilt)[index]))
        ticks = ticks_of(Glide(servo, time.monotonic(), target, SWING_DEG_S, stay_s), servo, time.monotonic)
        readings = [(gaze.head.t, gaze.head.angles_deg[index]) for gaze in ticks]
        if not readings or servo.faults():
            raise AttentiondError(next(iter(servo.faults()), "the head does not answer"))
        return readings

    readings = turn(0, FIRST_REST_S)[-1:]
    for stop in STOPS:
        readings += turn(*stop)
    filmed = [frame for frame in frames.copy() if frame.t >= readings[0][0]]
    if len(filmed) < 2 * len(STOPS) or len({frame.image.shape for frame in filmed}) > 1:
        raise AttentiondError("the camera sent too few pictures while the head turned")
    times, angles_deg = np.transpose(readings)
    return Swing(times, angles_deg, filmed)
