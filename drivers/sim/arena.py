"""A round arena with two wheeled robots, each ringed by eight range sensors (Barakova 2007, figure 5)."""

import math

import numpy as np

from attentiond.arrays import Array

STEP_S = 0.05
ARENA_RADIUS_M = 1.0
ROBOT_RADIUS_M = 0.04
AXLE_M = 0.12
"""Wider than the body, to stand for the slip that slows a turn."""
TOP_SPEED_M_S = 0.2
WHEEL_NOISE = 0.05
SENSORS_RAD = np.arange(8) * math.tau / 8
"""Anticlockwise from straight ahead."""
HALF_CONE_RAD = math.radians(27)
REACH_M = 1.0
"""From the robot's centre. With nothing nearer, a sensor reads this."""
RANGE_NOISE = 0.02


def wrapped(angles_rad: Array) -> Array:
    return (angles_rad + math.pi) % math.tau - math.pi


class Arena:
    """Places are complex numbers, in metres from the centre. Each array has a row for each robot."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.places_m: Array = np.zeros(2, complex)
        self.headings_rad: Array = np.zeros(2)
        self.scatter()

    def scatter(self) -> None:
        """Put the robots anywhere, facing any way, but not on top of each other."""
        rng = self._rng
        self.places_m = 0.8 * ARENA_RADIUS_M * np.sqrt(rng.random(2)) * np.exp(1j * rng.uniform(0, math.tau, 2))
        self.headings_rad = rng.uniform(0, math.tau, 2)
        if abs(self.places_m[0] - self.places_m[1]) < 4 * ROBOT_RADIUS_M:
            self.scatter()

    @property
    def partners_m(self) -> Array:
        """Where each robot has the other: ahead is real, and to the left imaginary."""
        partners_m: Array = (self.places_m[::-1] - self.places_m) * np.exp(-1j * self.headings_rad)
        return partners_m

    def ranges_m(self) -> Array:
        """To the nearest thing in each sensor's cone. A sensor cannot tell the wall from a robot."""
        outward_rad = np.angle(self.places_m) - self.headings_rad
        off_rad = np.maximum(abs(wrapped(SENSORS_RAD - outward_rad[:, None])) - HALF_CONE_RAD, 0)
        out_m = abs(self.places_m)[:, None]
        wall_m = np.sqrt(ARENA_RADIUS_M**2 - (out_m * np.sin(off_rad)) ** 2) - out_m * np.cos(off_rad)
        partners_m = self.partners_m[:, None]
        apart_m = abs(partners_m[0, 0])
        hit = abs(wrapped(SENSORS_RAD - np.angle(partners_m))) < HALF_CONE_RAD + math.atan2(ROBOT_RADIUS_M, apart_m)
        ranges_m = np.where(hit, np.minimum(wall_m, apart_m - ROBOT_RADIUS_M), wall_m)
        noisy_m: Array = np.minimum(ranges_m * self._rng.normal(1, RANGE_NOISE, ranges_m.shape), REACH_M)
        return noisy_m

    def drive(self, wheels: Array) -> None:
        """One step, with the left and right wheels from −1 to 1. A robot that would hit something only turns."""
        left_m, right_m = (wheels.clip(-1, 1) * self._rng.normal(1, WHEEL_NOISE, (2, 2)) * TOP_SPEED_M_S * STEP_S).T
        self.headings_rad = self.headings_rad + (right_m - left_m) / AXLE_M
        for robot, step_m in enumerate((left_m + right_m) / 2 * np.exp(1j * self.headings_rad)):
            place_m = self.places_m[robot] + step_m
            clear = abs(place_m - self.places_m[1 - robot]) >= 2 * ROBOT_RADIUS_M
            if clear and abs(place_m) <= ARENA_RADIUS_M - ROBOT_RADIUS_M:
                self.places_m[robot] = place_m
