"""Fake Dynamixels behind a pty, in a process of their own.

    with FakeServos() as servos:                 # two XL430s, ids 1 and 2
        run_the_daemon(*servos.settings)         # or HeadConfig(driver="dynamixel", port=servos.port)
        servos.inject("unplug")
        servos.heal()
        servos.state(1)["angle_deg"], servos.motion(1).top_speed_deg_s

Any public method of `servo_wire.Wire` can be called on it.
"""

import json
import subprocess
import sys
import tempfile
import threading
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.fakes.servo import STEP_S

ROOT = Path(__file__).parents[2]
FAULTS = ("unplug", "stall", "garbage", "late", "overload", "heat", "blocked", "reboot", "watchdog")


class Motion(NamedTuple):
    """What a servo truly did."""

    times: np.ndarray
    angles_deg: np.ndarray
    forces: np.ndarray

    @property
    def speeds_deg_s(self):
        return np.abs(np.diff(self.angles_deg, prepend=self.angles_deg[0])) / STEP_S

    @property
    def top_speed_deg_s(self):
        return float(self.speeds_deg_s.max())


class FakeServos:
    def __init__(self, *servos, kind="XL430", baud=1_000_000, stepped=False):
        """Each servo is a dict of `servo.Servo`'s arguments. Ids count from 1, unless they are given.

        The time of `stepped` servos starts at 0, and passes only by `step_to`.
        """
        servos = [{"id": id, "kind": kind} | servo for id, servo in enumerate(servos or ({}, {}), start=1)]
        self._folder = tempfile.TemporaryDirectory()
        self.port = str(Path(self._folder.name, "ttyUSB0"))
        self.settings = ("head.driver=dynamixel", f"head.port={self.port}", f"head.baud={baud}")
        (self._connection, own), (self.spare_connection, spare) = Pipe(), Pipe()
        """Another process can call the servos over the spare one."""
        self._calling = threading.Lock()
        descriptors = own.fileno(), spare.fileno()
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-m",
                "tests.fakes.servo_wire",
                json.dumps([[self.port, servos, baud, stepped], descriptors]),
            ],
            cwd=ROOT,
            pass_fds=descriptors,
        )
        own.close()
        spare.close()
        self.instructions()

    def motion(self, id=1, since=0.0):
        start, angles_deg, forces = self.history(id, since)
        return Motion(start + STEP_S * np.arange(len(angles_deg)), np.array(angles_deg), np.array(forces))

    def _call(self, name, *arguments, **keywords):
        with self._calling:
            self._connection.send((name, arguments, keywords))
            return self._connection.recv()

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(self._call, name)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self._connection.close()
        self.spare_connection.close()
        self._folder.cleanup()
