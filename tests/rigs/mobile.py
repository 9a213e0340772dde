"""The simulated room, for a robot that has a base, a real lens, or clients in place of its drivers."""

import time
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np

from actors.offline import OfflineRunner
from attentiond.commands import ReportBasePose, ReportHeadPose
from attentiond.config import load_config
from attentiond.devices import HeadPose
from attentiond.geometry import Direction, facing, wrap_deg
from attentiond.messages.movements import Gaze
from attentiond.motion.controller import PERIOD_S
from attentiond.view import View
from drivers.bus_head import BusHead
from drivers.odometry import Odometry
from drivers.sim.camera import SimulatedCamera
from drivers.sim.sound.microphones import SimulatedMicrophones
from tests.rigs.calibrations import bender, saved
from tests.room import Room

ODOMETRY_S, REPORT_DELAY_S = 0.05, 0.02
ODOMETRY_YAW_DEG, ODOMETRY_M = 137.0, np.array((40.0, -7.0, 0.0))
"""Where the robot starts, in its own odometry's frame."""


def stamped(kind, age_s, **fields):
    """A command as the bus reads it, so long after its stamp."""
    with mock.patch.object(time, "time", return_value=1e9):
        return kind(t_unix=1e9 - age_s, **fields)


class Disguise:
    def __init__(self, real, **instead):
        vars(self).update(instead, _real=real)

    def __getattr__(self, name):
        return getattr(self._real, name)


class Mobile(Room):
    def __init__(self, *settings, seed=0, audible=False):
        super().__init__(*settings, seed=seed, audible=audible)
        self.reports = True
        self._moves, self._odometry, self._reported_t = [], Odometry(), 0.0
        world, rig = self.world, self.world.rig
        # The renderer asks the servos for a pose and the rig for its view. Here the pose is the time.
        filming = Disguise(world, servos=SimpleNamespace(direction=float), rig=Disguise(rig, view=self.view))
        self._camera = SimulatedCamera(filming, np.random.default_rng(seed))
        if audible:
            hearing = Disguise(world, servos=Disguise(world.servos, direction=self.sight))
            self.microphones = SimulatedMicrophones(hearing, rig.microphones, np.random.default_rng(seed))

    def move(self, seconds, turn_deg=0.0, drive_m=(0, 0)):
        """From now on, smoothly."""
        self._moves.append((self.now, seconds, np.array((turn_deg, *drive_m, 0))))

    def base(self, t):
        shares = ((np.clip((t - start) / seconds, 0, 1), step) for start, seconds, step in self._moves)
        yaw_deg, *position_m = sum((s * s * (3 - 2 * s) * step for s, step in shares), np.zeros(4))
        return float(yaw_deg), np.array(position_m)

    def sight(self, t):
        return self.world.servos.direction(t).moved(self.base(t)[0], 0)

    def view(self, t):
        yaw_deg, position_m = self.base(t)
        return self.world.rig.view(self.world.servos.direction(t)).carried_by(facing(yaw_deg, 0), position_m)

    def truth(self, target, t=None):
        """Where a person's face or a thing is from the base."""
        t = self.now if t is None else t
        yaw_deg, position_m = self.base(t)
        return Direction.of(target.center_m(t) - position_m).moved(-yaw_deg, 0)

    def read(self, t):
        if self.reports and t >= self._reported_t + ODOMETRY_S:
            self._reported_t = t
            yaw_deg, position_m = self.base(t - REPORT_DELAY_S)
            where = (ODOMETRY_M + facing(ODOMETRY_YAW_DEG, 0) @ position_m)[:2].tolist()
            fields = {"yaw_deg": wrap_deg(ODOMETRY_YAW_DEG + yaw_deg), "position_m": where}
            self._runner.post(self._odometry.report(stamped(ReportBasePose, REPORT_DELAY_S, **fields), t), t)
        return super().read(t)


class ClientHead(Room):
    """A client stands between the daemon and the servos. It obeys every goal as it comes, however far away."""

    def __init__(self, *settings, reports_every=1, delay_s=0.0, gain=1.0, seed=0):
        super().__init__(*settings, seed=seed)
        self.head, self.alive, self.reports_every = BusHead(self.config.head), True, reports_every
        self._delay_s, self._gain = delay_s, gain
        self._runner = OfflineRunner(
            load_config(None, (*settings, "head.driver=bus")), self.head, [self._hear, self._serve]
        )

    def _serve(self, gaze):
        if isinstance(gaze, Gaze) and self.alive:
            self.write(HeadPose(gaze.t + self._delay_s, *(self._gain * angle for angle in gaze.goal.angles_deg)))
            if self.reports_every and round(gaze.t / PERIOD_S) % self.reports_every == 0:
                pose = self.read(gaze.t)
                self.head.report(
                    stamped(ReportHeadPose, 0.004, pan_deg=pose.pan_deg, tilt_deg=pose.tilt_deg), gaze.t + 0.004
                )


def with_lens(folder, model, *settings):
    """A room that is drawn through a wide pinhole, and then bent as OpenCV says that this lens bends it."""
    room, wide = Room(*settings), View.ahead(1800, 1100, 140 if model == "equidistant" else 110)
    rig = replace(room.world.rig, width=wide.width, height=wide.height, hfov_deg=2 * wide.half_fov_deg[0])
    camera, bend = SimulatedCamera(Disguise(room.world, rig=rig), np.random.default_rng(0)), bender(model, wide)
    room._camera = SimpleNamespace(capture=lambda t: bend(camera.capture(t)))
    config = load_config(None, (*settings, "head.driver=simulated", f"camera.calibration={saved(folder, model)}"))
    room._runner = OfflineRunner(config, room, [room._hear])
    return room
