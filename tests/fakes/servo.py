"""A Dynamixel's registers, motion and faults, after ROBOTIS's e-Manual. It shares no code with the driver."""

import math
from array import array
from collections import deque

STEP_S = 0.002
DEAD_TIME_S, TIME_CONSTANT_S = 0.004, 0.035
TOP_SPEED_DEG_S, ACCELERATION_DEG_S2 = 340.0, 4000.0
FULL_FORCE_DEG = 10.0
"""The motor's force grows with its distance from the goal, up to this."""
OVERLOAD_S = 1.0
"""At full force."""
BOOT_S = 0.3
VOLTAGE, OVERHEATED, OVERLOADED = 0x01, 0x04, 0x20
RANGE_ERROR, LIMIT_ERROR, ACCESS_ERROR, ALERT = 4, 6, 7, 0x80

# fmt: off
X_REGISTERS = {  # address, size, value at power-on
    "model": (0, 2, 0), "firmware": (6, 1, 46), "id": (7, 1, 0), "drive_mode": (10, 1, 0), "operating_mode": (11, 1, 3),
    "homing_offset": (20, 4, 0), "temperature_limit": (31, 1, 72), "velocity_limit": (44, 4, 265),
    "max_position": (48, 4, 4095), "min_position": (52, 4, 0), "shutdown": (63, 1, 0x34), "torque": (64, 1, 0),
    "status_level": (68, 1, 2), "hardware_error": (70, 1, 0), "watchdog": (98, 1, 0),
    "acceleration": (108, 4, 0), "speed": (112, 4, 0), "goal": (116, 4, 0), "position": (132, 4, 0),
    "temperature": (146, 1, 35),
}
AX_REGISTERS = {
    "model": (0, 2, 0), "firmware": (2, 1, 24), "id": (3, 1, 0), "min_position": (6, 2, 0),
    "max_position": (8, 2, 1023), "temperature_limit": (11, 1, 70), "max_torque": (14, 2, 1023),
    "status_level": (16, 1, 2), "torque": (24, 1, 0), "goal": (30, 2, 0), "speed": (32, 2, 0),
    "torque_limit": (34, 2, 1023), "position": (36, 2, 0), "temperature": (43, 1, 35),
}
# fmt: on
MX_REGISTERS = AX_REGISTERS | {"max_position": (8, 2, 4095), "acceleration": (73, 1, 0)}
MODELS = {  # number, protocol, registers, ticks, degrees a tick, rpm a unit of speed
    "XL430": (1060, 2, X_REGISTERS, 4096, 360 / 4096, 0.229),
    "AX-12A": (12, 1, AX_REGISTERS, 1024, 300 / 1024, 0.111),
    "MX-28": (29, 1, MX_REGISTERS, 4096, 360 / 4096, 0.114),
    "MX-12W": (360, 1, MX_REGISTERS, 4096, 360 / 4096, 0.916),
}


class Servo:
    """Angles are from the middle of its range, and grow with the ticks. Keywords preset registers."""

    def __init__(self, now, id, kind="XL430", angle_deg=0.0, **registers):
        number, self.protocol, self._registers, self._ticks, self._tick_deg, self._rpm = MODELS[kind]
        self._memory = bytearray(256)
        self.angle_deg, self.speed_deg_s, self.t = angle_deg, 0.0, now
        self.path_deg, self.forces = array("d", [angle_deg]), array("d", [0.0])
        """One entry a step. A force is a share of the motor's full force, spent on an obstacle."""
        self.goals = []
        """The time and the angle of each goal that it took."""
        self.walls_deg = (-math.inf, math.inf)
        self.reboots = self.eeprom_writes = 0
        self.awake_t = self._heard_t = now
        self._alarms, self._strain_s = 0, 0.0
        self._orders = deque()
        for name, (_, _, value) in self._registers.items():
            self[name] = value
        for name, value in ({"model": number, "id": id, "goal": self._position()} | registers).items():
            self[name] = value
        self._order = self._ordered()

    def __getitem__(self, name):
        if name not in self._registers:
            return 0
        address, size, _ = self._registers[name]
        return int.from_bytes(self._memory[address : address + size], "little", signed=size == 4 or name == "watchdog")

    def __setitem__(self, name, value):
        if name in self._registers:
            address, size, _ = self._registers[name]
            self._memory[address : address + size] = (value % 256**size).to_bytes(size, "little")

    def registers(self):
        return {name: self[name] for name in self._registers}

    def heard(self):
        self._heard_t = self.t

    def error_byte(self, refusal=0):
        return self._alarms | refusal if self.protocol == 1 else refusal | ALERT * bool(self._alarms)

    def read(self, address, size):
        self["position"], self["hardware_error"] = self._position(), self._alarms
        return bytes(self._memory[address : address + size])

    def write(self, address, data):
        """Returns the refusal, or 0. A write that is refused changes nothing."""
        before, was_on, fired = bytes(self._memory), self["torque"], self["watchdog"] == -1
        names = {name for name, (at, _, _) in self._registers.items() if address <= at < address + len(data)}
        eeprom = address < self._registers["torque"][0]
        self._memory[address : address + len(data)] = data
        refusal = 0
        if "goal" in names and not self["min_position"] <= self["goal"] <= self["max_position"]:
            refusal = LIMIT_ERROR if self.protocol == 2 else 0x02
        elif self.protocol == 1:
            refusal = 0x08 * (self["speed"] > 1023)
        elif eeprom and was_on:
            refusal = ACCESS_ERROR
        elif fired and (names & {"goal", "speed"} or ("watchdog" in names and self["watchdog"])):
            refusal = RANGE_ERROR
        if refusal:
            self._memory[:] = before
            return refusal
        self.eeprom_writes += eeprom
        if "goal" in names:
            self.goals.append((self.t, self._ordered()[0]))
            if self.protocol == 1 or self["drive_mode"] & 0x08:
                self["torque"] = 1
        if self.protocol == 2 and self._alarms & ~VOLTAGE:
            self["torque"] = 0
        elif "torque_limit" in names and self["torque_limit"]:
            self._alarms &= ~OVERLOADED
        if self["torque"] and not was_on:
            self.angle_deg = (self.angle_deg + 180) % 360 - 180
            self._order = self._ordered()
        self._orders.append((self.t + DEAD_TIME_S, self._ordered()))
        return 0

    def alarm(self, bit):
        self._alarms |= bit
        if bit != VOLTAGE:
            self["torque"] = self["torque_limit"] = 0

    def heat(self, celsius):
        self["temperature"] = celsius
        if celsius > self["temperature_limit"]:
            self.alarm(OVERHEATED)
        elif self.protocol == 1:
            self._alarms &= ~OVERHEATED

    def reboot(self, boot_s=BOOT_S):
        for name, (address, _, value) in self._registers.items():
            if address >= self._registers["torque"][0] and name not in ("goal", "temperature"):
                self[name] = value
        self._alarms, self.awake_t = 0, self.t + boot_s
        self.reboots += 1
        self.heat(self["temperature"])

    def advance(self, now):
        powered = self["torque"] and (self.protocol == 2 or self["torque_limit"])
        watchdog_s = 0.02 * self["watchdog"]
        while self.t + STEP_S <= now:
            self.t += STEP_S
            while self._orders and self._orders[0][0] <= self.t:
                self._order = self._orders.popleft()[1]
            if powered and 0 < watchdog_s < self.t - self._heard_t:
                self["watchdog"], watchdog_s, self._order = -1, 0, (self.angle_deg, TOP_SPEED_DEG_S)
            error_deg = self._order[0] - self.angle_deg if powered else 0.0
            fastest = min(self._order[1], math.sqrt(1.6 * ACCELERATION_DEG_S2 * abs(error_deg)))
            wanted, change = max(-fastest, min(fastest, error_deg / TIME_CONSTANT_S)), ACCELERATION_DEG_S2 * STEP_S
            self.speed_deg_s += max(-change, min(change, wanted - self.speed_deg_s))
            free_deg = self.angle_deg + self.speed_deg_s * STEP_S
            self.angle_deg, force = max(self.walls_deg[0], min(self.walls_deg[1], free_deg)), 0.0
            if self.angle_deg != free_deg:
                self.speed_deg_s, force = 0.0, min(abs(error_deg) / FULL_FORCE_DEG, 1.0)
            self._strain_s = self._strain_s + STEP_S if force == 1 else 0.0
            if self._strain_s > OVERLOAD_S:
                self.alarm(OVERLOADED)
                powered = False
            self.path_deg.append(self.angle_deg)
            self.forces.append(force)

    def _sign(self):
        return -1 if self["drive_mode"] & 0x01 else 1

    def _position(self):
        return round(self._sign() * self.angle_deg / self._tick_deg) + self._ticks // 2 + self["homing_offset"]

    def _ordered(self):
        goal_deg = self._sign() * (self["goal"] - self["homing_offset"] - self._ticks // 2) * self._tick_deg
        if self["drive_mode"] & 0x04 and self["speed"]:
            return goal_deg, min(abs(goal_deg - self.angle_deg) / (self["speed"] / 1000), TOP_SPEED_DEG_S)
        return goal_deg, min(6 * self._rpm * self["speed"] or TOP_SPEED_DEG_S, TOP_SPEED_DEG_S)
