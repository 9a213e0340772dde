"""The truth: the room, who and what is in it, and where the robot's head points."""

import math
from collections import deque
from collections.abc import Callable, Generator

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction
from attentiond.view import View
from drivers.sim.furniture import furnish
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.person import Person
from drivers.sim.rig import Rig
from drivers.sim.room import Room
from drivers.sim.servos import Servos
from drivers.sim.sound.acoustics import Emission
from drivers.sim.things import Thing

TICK_S = 0.01
BODY_RADIUS_M = 0.35
NOTICE_S = 0.04
"""A sound starts this long after it is asked for, since a live room makes each block of sound a little ahead."""

Script = Generator[None, None, None]
"""A generator that acts on the world, and yields to let one tick pass."""


class World:
    def __init__(self, rng: np.random.Generator, rig: Rig) -> None:
        self.rng = rng
        self.rig = rig
        self.room = Room(rng)
        self.doorway_m = furnish(self.room, rng)
        self.servos = Servos(rig)
        self.people: list[Person] = []
        self.things: list[Thing] = []
        self.emissions: deque[Emission] = deque(maxlen=16)
        """The sounds that the microphones have yet to take up."""
        self.t = 0.0
        self.head = Direction(0.0, 0.0)
        """Where the robot's head truly points."""
        self._scripts: list[Script] = []

    def tick(self) -> None:
        self.t = round(self.t + TICK_S, 6)
        self.head = self.servos.direction(self.t)
        for script in self._scripts.copy():
            try:
                next(script)
            except StopIteration:
                self._scripts.remove(script)

    def start(self, script: Script) -> None:
        """Run a script beside the others, from the next tick on."""
        self._scripts.append(script)

    def wait(self, duration_s: float) -> Script:
        yield from self.until(lambda: False, duration_s)

    def until(self, condition: Callable[[], bool], timeout_s: float) -> Generator[None, None, bool]:
        """Wait for a condition, and return whether it came true in time."""
        deadline = self.t + timeout_s - TICK_S / 2
        while not condition():
            if self.t >= deadline:
                return False
            yield
        return True

    def add_person(self, position_m: Array, appearance: Appearance | None = None) -> Person:
        person = Person(appearance or Appearance.random(self.rng), position_m, self.rng, lambda: self.t)
        self.people.append(person)
        return person

    def add_thing(self, on_m: Array, color: str | None = None) -> Thing:
        self.things.append(Thing.random(self.rng, on_m, color))
        return self.things[-1]

    def emit(self, samples: Array, position_m: Array, level_db: float) -> Emission:
        """Make a sound, whose loudest eighth of a second has this sound pressure level a metre away."""
        self.emissions.append(Emission(self.t + NOTICE_S, samples, position_m, level_db))
        return self.emissions[-1]

    @property
    def view(self) -> View:
        return self.rig.view(self.head)

    def off_axis_deg(self, point_m: Array) -> float:
        """The angle between a point and where the head truly points."""
        return self.head.angle_to(Direction.of(point_m))

    def in_picture(self, point_m: Array, radius_m: float) -> bool:
        """Whether all of a ball lies in the camera's field of view, hidden or not."""
        view = self.view
        return view.shows(view.project(point_m), view.focal_px * radius_m / math.dist(point_m, view.position_m))

    def hidden(self, point_m: Array) -> bool:
        """Whether furniture or a person stands between the camera and a point. People count as columns."""
        camera_m = self.view.position_m
        sight_m = (point_m - camera_m)[:2]
        for person in self.people:
            body_m = (person.posture(self.t).position_m - camera_m)[:2]
            along = body_m @ sight_m / (sight_m @ sight_m)
            if 0 < along < 1 and math.dist(body_m, along * sight_m) < BODY_RADIUS_M:
                return True
        return self.room.hides(point_m, camera_m)
