"""The head: one or two servos on one line, which may fail and come back at any time."""

import math
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle

from attentiond.devices import Clock, Head, HeadPose
from attentiond.errors import AttentiondError
from attentiond.heads import HeadConfig
from drivers.dynamixel.joint import Joint
from drivers.dynamixel.line import PATIENT_ATTEMPTS, Line, LineError, Reply
from drivers.dynamixel.servo import WATCHDOG_S
from drivers.dynamixel.tables import Protocol

LOST_AFTER_S = 0.75 * WATCHDOG_S
"""After a shorter silence, the head carries on. After a longer one, it starts afresh from where it finds itself."""
RETRY_S = 0.05
REOPEN_S = 1.0
CHECK_EVERY_TICKS = 3


class DynamixelHead(Head):
    """Constructing it only reads. The torque comes on with the first `read`."""

    def __init__(self, config: HeadConfig, wait: bool = False, clock: Clock = time.monotonic) -> None:
        """With `wait`, servos that are absent at the start are a fault, and not an error."""
        self._config, self._clock, self._line = config, clock, Line(config.port, config.baud)
        self._busy = threading.Lock()
        self._closed = False
        self._joints = [Joint(name, axis) for name, axis in config.axes.items()]
        self._checks = cycle([turn for joint in self._joints for turn in (*[None] * (CHECK_EVERY_TICKS - 1), joint)])
        self._heard_t = self._retry_t = -math.inf
        self._opened_t = self._clock()
        self._faults: tuple[str, ...] = ()
        self._failure: tuple[str, ...] = ()
        """Why the last tick failed, if it did. It is a fault only once the head is lost."""
        if not wait:
            try:
                self._connect()
            except AttentiondError:
                self._line.close(discard=True)
                raise

    def faults(self) -> tuple[str, ...]:
        return self._faults

    def read(self, t: float) -> HeadPose | None:
        with self._busy:
            now = self._clock()
            if self._closed or now < self._retry_t:
                return None
            lost = now - self._heard_t > LOST_AFTER_S
            # Starting afresh takes dozens of requests, which on a poor line would never all succeed at once.
            self._line.attempts = PATIENT_ATTEMPTS if lost else 1
            try:
                if lost:
                    self._faults = self._failure or self._faults  # at once, since connecting may take a while
                    self._connect()
                    now = self._clock()
                replies = self._positions()
                pan_deg, *tilt_deg = (joint.observe(replies[joint], now) for joint in self._joints)
                pose = HeadPose(t, pan_deg, tilt_deg[0] if tilt_deg else 0.0)
            except AttentiondError as error:
                self._failure = (str(error),)
                if lost:
                    self._faults, self._retry_t = self._failure, self._clock() + RETRY_S
                return None
            self._heard_t, self._failure = self._clock(), ()
            self._faults = tuple(fault for joint in self._joints for fault in joint.faults())
            return pose

    def write(self, goal: HeadPose) -> HeadPose | None:
        with self._busy:
            if self._closed:
                return None
            angles_deg = [goal.pan_deg, goal.tilt_deg]
            orders: dict[tuple[Protocol, int], dict[int, bytes]] = defaultdict(dict)
            for index, joint in enumerate(self._joints):
                angles_deg[index] = joint.aim(angles_deg[index])
                if joint.engaged:  # a goal may switch the torque of a resting servo on
                    address, data = joint.servo.order(angles_deg[index], joint.leash.position_deg)
                    orders[joint.servo.table.protocol, address][joint.servo.id] = data
            with suppress(LineError):  # the next read meets it too
                for (protocol, address), data_by_id in orders.items():
                    self._line.write(protocol, address, data_by_id)
                if due := next(self._checks):
                    due.check_next(self._clock())
            return HeadPose(goal.t, *angles_deg)

    def close(self) -> None:
        """The torque stays on unless the config says otherwise, since a heavy head would drop."""
        with self._busy:
            if self._closed:
                return
            self._closed, self._line.attempts, answered = True, PATIENT_ATTEMPTS, False
            with suppress(LineError):
                for joint in self._joints:
                    if joint.engaged:
                        joint.servo.disengage(self._config.limp_on_exit)
                        joint.servo.read(joint.servo.table.torque)  # once this is answered, the rest has been sent
                answered = True
            self._line.close(discard=not answered)

    def _connect(self) -> None:
        if self._failure and self._clock() - max(self._heard_t, self._opened_t) > REOPEN_S:
            self._line.close(discard=True)
            self._opened_t = self._clock()
        for joint in self._joints:
            joint.engaged = False
        for joint in self._joints:
            joint.connect(self._line)

    def _positions(self) -> dict[Joint, Reply]:
        replies: dict[Joint, Reply] = {}
        for table in {joint.servo.table for joint in self._joints}:
            alike = [joint for joint in self._joints if joint.servo.table is table]
            read = self._line.read(table.protocol, [joint.servo.id for joint in alike], table.position)
            replies.update(zip(alike, read, strict=True))
        return replies
