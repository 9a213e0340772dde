"""Two position servos, with the lag and limits of small robot servos."""

import math
from collections import deque
from dataclasses import dataclass

from attentiond.devices import HeadPose
from attentiond.geometry import Direction, clamp
from drivers.sim.rig import Rig

STEP_S = 0.002
DEAD_TIME_S = 0.01
"""From a goal's time until the servo acts on it."""
TIME_CONSTANT_S = 0.04
"""With the dead time, the servo trails a steadily moving goal by 50 ms."""
MAX_ACCELERATION_DEG_S2 = 3000.0
BRAKING_DEG_S2 = 0.8 * MAX_ACCELERATION_DEG_S2
TICK_DEG = 360 / 4096
HISTORY_S = 1.0


@dataclass(slots=True)
class Servo:
    limits_deg: tuple[float, float]
    max_speed_deg_s: float
    goal_deg: float = 0.0
    angle_deg: float = 0.0
    speed_deg_s: float = 0.0

    def step(self) -> float:
        error = clamp(self.goal_deg, *self.limits_deg) - self.angle_deg
        fastest = min(self.max_speed_deg_s, math.sqrt(2 * BRAKING_DEG_S2 * abs(error)))
        wanted = clamp(error / TIME_CONSTANT_S, -fastest, fastest)
        change = MAX_ACCELERATION_DEG_S2 * STEP_S
        self.speed_deg_s += clamp(wanted - self.speed_deg_s, -change, change)
        self.angle_deg += self.speed_deg_s * STEP_S
        return self.angle_deg


class Servos:
    """A `Head`. Its motion depends only on the goals and their times, not on when it is read."""

    def __init__(self, rig: Rig) -> None:
        self._pan = Servo(rig.pan_limits_deg, rig.max_speed_deg_s[0])
        self._tilt = Servo(rig.tilt_limits_deg, rig.max_speed_deg_s[1])
        self._goals: deque[HeadPose] = deque()
        self._steps = 0
        self._history = deque([(0.0, 0.0)] * 2, maxlen=round(HISTORY_S / STEP_S))

    def write(self, goal: HeadPose) -> None:
        """`goal.t` is the time at which the goal is sent."""
        self._goals.append(goal)

    def read(self, t: float) -> HeadPose:
        pan_deg, tilt_deg = (round(angle / TICK_DEG) * TICK_DEG for angle in self.direction(t))
        return HeadPose(t, pan_deg, tilt_deg)

    def direction(self, t: float) -> Direction:
        """Where the head truly points at a time to come, or at one in the last `HISTORY_S`."""
        while self._steps < t / STEP_S:
            self._step()
        steps_ago = min(self._steps - t / STEP_S, len(self._history) - 2)
        whole, part = int(steps_ago), steps_ago % 1
        (pan, tilt), (pan_before, tilt_before) = self._history[-1 - whole], self._history[-2 - whole]
        return Direction(pan + (pan_before - pan) * part, tilt + (tilt_before - tilt) * part)

    def _step(self) -> None:
        while self._goals and self._goals[0].t + DEAD_TIME_S <= (self._steps + 0.5) * STEP_S:
            goal = self._goals.popleft()
            self._pan.goal_deg, self._tilt.goal_deg = goal.pan_deg, goal.tilt_deg
        self._history.append((self._pan.step(), self._tilt.step()))
        self._steps += 1
