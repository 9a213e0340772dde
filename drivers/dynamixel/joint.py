"""Looks after one servo: engages it, watches its alarms and its heat, and revives it after a shutdown."""

import math
from itertools import cycle

from attentiond.heads import AxisConfig
from drivers.dynamixel.leash import Leash
from drivers.dynamixel.line import Line, LineError, Reply
from drivers.dynamixel.servo import Dynamixel

HOT_WITHIN_C, TOO_HOT_WITHIN_C = 10, 5
"""Of the servo's own limit. A hot servo is reported. One that is too hot keeps still until it is no longer hot."""
REST_S, MAX_REST_S = 0.6, 60.0
RELAPSE_S = 10.0
"""A servo that shuts down again this soon rests twice as long."""
COOLING_S = 0.3
FASTEST_DEG_S, SLACK_DEG = 1500.0, 5.0
"""No servo or hand is faster. Protocol 1.0's checksum lets one garbled reading in 256 through."""


class Joint:
    servo: Dynamixel

    def __init__(self, axis: str, config: AxisConfig) -> None:
        self._axis, self._config = axis, config
        self.leash = Leash((config.min_deg, config.max_deg), config.max_speed_deg_s)
        self.engaged = False
        self._read_t = self._revived_t = self._rest_until = -math.inf
        self._rest_s = REST_S
        self._error = self._temperature_c = 0
        self._alarms: tuple[str, ...] = ()
        self._shut_down = self._too_hot = False

    def connect(self, line: Line) -> None:
        """Called first, and after each outage, in which the servo may have been changed for another."""
        self.engaged, self.servo = False, Dynamixel(line, self._axis, self._config)
        self.leash.limits_deg = self.servo.limits_deg
        self._vitals = cycle((*self.servo.vitals, self.servo.table.temperature))

    def faults(self) -> list[str]:
        states = list(self._alarms)
        if self._shut_down:
            states = [" and ".join((*states, "has shut down"))]
        if self._hot:
            states.append(f"is hot ({self._temperature_c} °C){', and rests' if self._too_hot else ''}")
        if self.leash.blocked:
            states.append("is blocked")
        return [f"{self.servo.name} {state}" for state in states]

    def observe(self, reply: Reply, now: float) -> float:
        """Take in a reading of the position, act on it, and return it in degrees."""
        position_deg, leash = self.servo.degrees(reply.value), self.leash
        if abs(position_deg - leash.position_deg) > SLACK_DEG + FASTEST_DEG_S * (now - self._read_t):
            raise LineError(f"{self.servo.name} gives garbled answers")
        self._read_t = now
        leash.observe(position_deg, now)
        if not self.engaged:
            leash.restart(position_deg, now)
            if now >= self._rest_until:
                self._review(now)
        elif reply.error != self._error or leash.stuck:
            self._review(now)
            if leash.stuck and self.engaged:
                leash.give_way()
        self._error = reply.error
        return leash.position_deg

    def aim(self, wanted_deg: float) -> float:
        return self.leash.restrain(wanted_deg) if self.engaged and not self._too_hot else self.leash.goal_deg

    def check_next(self, now: float) -> None:
        """Read one register, so that even a slow line has time for it between two ticks."""
        register = next(self._vitals)
        if register == self.servo.table.temperature:
            self._take_temperature()
        elif self.engaged and self.servo.read(register) <= 0:
            self._review(now)

    @property
    def _hot(self) -> bool:
        return self._temperature_c >= self.servo.temperature_limit_c - HOT_WITHIN_C

    def _take_temperature(self) -> None:
        self._temperature_c = self.servo.read(self.servo.table.temperature)
        too_hot = self._temperature_c >= self.servo.temperature_limit_c - TOO_HOT_WITHIN_C
        self._too_hot = too_hot or (self._too_hot and self._hot)

    def _review(self, now: float) -> None:
        """Find out what state the servo is in, and take the next step toward driving it."""
        servo = self.servo
        self._take_temperature()
        if not servo.has_shut_down():
            self._shut_down, self._alarms = False, servo.alarms()
            if not (self.engaged and servo.is_engaged()):
                self._engage(now)
        elif not self._shut_down:
            self.engaged, self._alarms, self._shut_down = False, servo.alarms(), True
            self._rest_s = min(2 * self._rest_s, MAX_REST_S) if now - self._revived_t < RELAPSE_S else REST_S
            self._rest_until = now + self._rest_s
        elif self._hot:
            self._rest_until = now + COOLING_S
        else:
            self._shut_down, self._revived_t = False, now
            if servo.is_x:
                servo.line.reboot(servo.id)
            else:
                self._engage(now)
                self._alarms = servo.alarms()

    def _engage(self, now: float) -> None:
        self.engaged = False
        self.leash.restart(self.servo.engage(), now)
        self.engaged = True
