from contextlib import ExitStack, closing

import pytest

from actors.servo import Servo
from attentiond.config import load_config
from attentiond.course import Course
from attentiond.geometry import Direction
from attentiond.messages.movements import Trajectory
from attentiond.motion.controller import PERIOD_S
from drivers.dynamixel.head import DynamixelHead
from tests.fakes.servo_bus import FakeServos


class Neck:
    """The servo loop, the real driver and the real SDK, on fake servos. Time passes only in `run`."""

    def __init__(self, servos, settings, wait):
        self.servos, self.now, self.gaze, self.faults_seen = servos, 0.0, None, set()
        config = load_config(None, (*servos.settings, *settings)).head
        self.head = DynamixelHead(config, wait, clock=lambda: self.now)
        self.loop = Servo(config, self.head)

    def look(self, azimuth_deg, elevation_deg=0.0):
        course = Course(self.now, Direction(azimuth_deg, elevation_deg))
        self.loop.trajectory = Trajectory(self.loop.trajectory.shift + 1, course)

    def stop(self):
        self.loop.trajectory = Trajectory(self.loop.trajectory.shift, None)

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds / PERIOD_S)):
            self.gaze = (self.loop.turn(self.now) or [None])[-1]
            self.faults_seen.update(self.head.faults())
            self.pause(PERIOD_S)
            if until():
                return True
        return False

    def pause(self, seconds):
        self.now += seconds
        self.servos.step_to(self.now)

    def angle_deg(self, id=1):
        return self.servos.state(id)["angle_deg"]

    def close(self):
        self.head.close()


@pytest.fixture
def fake_servos():
    with ExitStack() as stack:
        yield lambda *servos, **options: stack.enter_context(FakeServos(*servos, **options))


@pytest.fixture
def neck_of(fake_servos):
    def build(*servos, settings=(), wait=False, **options):
        return stack.enter_context(closing(Neck(fake_servos(*servos, stepped=True, **options), settings, wait)))

    with ExitStack() as stack:
        yield build
