"""The whole daemon in a simulated room that a test furnishes and directs."""

import msgpack
import numpy as np

from actors.offline import OfflineRunner
from attentiond.cli.room import in_room, listen_until, rig_of
from attentiond.commands import parse_command
from attentiond.config import load_config
from attentiond.devices import Frame
from attentiond.geometry import Direction
from attentiond.messages.control import Reply, Request
from attentiond.topics import Topics
from drivers.sim.camera import SimulatedCamera
from drivers.sim.sound.microphones import SimulatedMicrophones
from drivers.sim.world import TICK_S, World
from tests.conformance import conforming


class Room:
    def __init__(self, *settings, seed=0, audible=False):
        self.config = in_room(load_config(None, settings), audible)
        self.world = World(np.random.default_rng(seed), rig_of(self.config))
        self.camera_works = True
        self.messages = []
        self._camera = SimulatedCamera(self.world, np.random.default_rng(seed))
        array = self.world.rig.microphones
        self.microphones = array and SimulatedMicrophones(self.world, array, np.random.default_rng(seed))
        self._topics, self._replies, self._shots = Topics(), [], 0
        self._runner = OfflineRunner(self.config, self, [self._hear])

    def person(self, azimuth_deg, distance_m=1.8):
        """Somebody who stands there and looks at the robot."""
        person = self.world.add_person(self.world.room.on_floor(azimuth_deg, distance_m))
        person.look_at(np.zeros(3))
        return person

    def thing(self, color, azimuth_deg, elevation_deg=-10, distance_m=1.5):
        thing = self.world.add_thing(np.zeros(3), color)
        self.put(thing, azimuth_deg, elevation_deg, distance_m)
        return thing

    def put(self, thing, azimuth_deg, elevation_deg=-10, distance_m=1.5):
        thing.path = lambda t: Direction(azimuth_deg, elevation_deg).vector() * distance_m

    def run(self, seconds):
        rig, end_t = self.world.rig, self.now + seconds
        while (t := self._shots / rig.fps) <= end_t:
            self._shots += 1
            self._run_until(t)
            self._advance(t)
            if self.camera_works:
                self._runner.post(Frame(t, self._camera.capture(t)), t + rig.latency_s)
        self._run_until(end_t)

    def run_until(self, condition, seconds):
        """Whether the condition came true in time."""
        end_t = self.now + seconds
        while not condition() and self.now < end_t:
            self.run(0.1)
        return bool(condition())

    def send(self, command, **fields):
        """Returns the error, if the command is refused."""
        self._runner.post(Request((), parse_command(msgpack.packb({"command": command, **fields}))), self.now)
        self.run(0.02)
        return self._replies.pop().error

    def faces(self, target):
        """Whether the head truly points at a person or a thing."""
        return self.world.off_axis_deg(target.center_m(self.world.t)) < 3

    def said(self, topic, since=0.0):
        return [fields for name, fields in self.messages if name == topic and fields["t"] >= since]

    def latest(self, topic):
        return self.said(topic)[-1]

    @property
    def now(self):
        return self._runner.now

    def read(self, t):
        self._advance(t)
        return self.world.servos.read(t)

    def write(self, goal):
        self.world.servos.write(goal)

    def _run_until(self, t):
        if self.microphones:
            listen_until(t, self.microphones, self._runner)
        self._runner.run_until(t)

    def _advance(self, t):
        while self.world.t + TICK_S <= t + 1e-9:
            self.world.tick()

    def _hear(self, message):
        self.messages += (conforming(topic, fields) for topic, fields in self._topics.of(message))
        if isinstance(message, Reply):
            self._replies.append(message)
