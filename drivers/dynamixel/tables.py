"""The servos' control tables, after ROBOTIS's e-Manual."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Protocol = Literal[1, 2]
PROTOCOLS: tuple[Protocol, ...] = (2, 1)
DEG_S_PER_RPM = 6.0


class Register(NamedTuple):
    address: int
    size: int
    signed: bool = False

    def encode(self, value: int) -> bytes:
        return value.to_bytes(self.size, "little", signed=self.signed)

    def decode(self, data: bytes) -> int:
        return int.from_bytes(data, "little", signed=self.signed)


@dataclass(frozen=True, slots=True)
class ControlTable:
    """What the families have in common. In each, `goal` and `speed` lie side by side."""

    protocol: Protocol
    ticks: int
    tick_deg: float
    speed_unit_deg_s: float
    min_position: Register
    max_position: Register
    temperature_limit: Register
    torque: Register
    goal: Register
    speed: Register
    position: Register
    temperature: Register
    acceleration: Register | None = None


X = ControlTable(
    protocol=2,
    ticks=4096,
    tick_deg=360 / 4096,
    speed_unit_deg_s=0.229 * DEG_S_PER_RPM,
    min_position=Register(52, 4),
    max_position=Register(48, 4),
    temperature_limit=Register(31, 1),
    torque=Register(64, 1),
    goal=Register(116, 4, signed=True),
    speed=Register(112, 4),
    position=Register(132, 4, signed=True),
    temperature=Register(146, 1),
    acceleration=Register(108, 4),
)
AX = ControlTable(
    protocol=1,
    ticks=1024,
    tick_deg=300 / 1024,
    speed_unit_deg_s=0.111 * DEG_S_PER_RPM,
    min_position=Register(6, 2),
    max_position=Register(8, 2),
    temperature_limit=Register(11, 1),
    torque=Register(24, 1),
    goal=Register(30, 2),
    speed=Register(32, 2),
    position=Register(36, 2),
    temperature=Register(43, 1),
)
MX = replace(AX, ticks=4096, tick_deg=360 / 4096, speed_unit_deg_s=0.114 * DEG_S_PER_RPM, acceleration=Register(73, 1))
MX_12W = replace(MX, speed_unit_deg_s=0.916 * DEG_S_PER_RPM)
MAX_SPEED_UNITS = 1023

# Of the X table alone.
DRIVE_MODE, TIME_BASED_PROFILE = Register(10, 1), 0x04
OPERATING_MODE, POSITION_CONTROL = Register(11, 1), 3
HOMING_OFFSET, MAX_HOMING_TICKS = Register(20, 4, signed=True), 1024
VELOCITY_LIMIT = Register(44, 4)
SHUTDOWN = Register(63, 1)
HARDWARE_ERROR = Register(70, 1)
WATCHDOG, WATCHDOG_UNIT_S = Register(98, 1, signed=True), 0.02
FIRMWARE, FIRST_WITH_WATCHDOG = Register(6, 1), 38

# Of the AX and MX table alone.
MAX_TORQUE = Register(14, 2)
TORQUE_LIMIT = Register(34, 2)

VOLTAGE_ALARM = 0x01
ALARMS = {VOLTAGE_ALARM: "has the wrong supply voltage", 0x04: "has overheated", 0x20: "is overloaded"}
"""Bits of the hardware error on 2.0, and of each reply's error byte on 1.0."""
X_ALARMS = ALARMS | {0x08: "has a faulty encoder", 0x10: "has an electrical fault or too weak a supply"}

# fmt: off
_NAMES = {
    AX: {12: "AX-12A", 18: "AX-18A", 300: "AX-12W"},
    MX: {29: "MX-28", 310: "MX-64", 320: "MX-106"},
    MX_12W: {360: "MX-12W"},
    X: {
        30: "MX-28(2.0)", 311: "MX-64(2.0)", 321: "MX-106(2.0)",
        1000: "XH430-W350", 1001: "XD430-T350", 1010: "XH430-W210", 1011: "XD430-T210", 1020: "XM430-W350",
        1030: "XM430-W210", 1040: "XH430-V350", 1050: "XH430-V210", 1060: "XL430-W250", 1070: "XC430-W150",
        1080: "XC430-W240", 1090: "2XL430-W250", 1100: "XH540-W270", 1101: "XD540-T270", 1110: "XH540-W150",
        1111: "XD540-T150", 1120: "XM540-W270", 1130: "XM540-W150", 1140: "XH540-V270", 1150: "XH540-V150",
        1160: "2XC430-W250", 1170: "XW540-T260", 1180: "XW540-T140", 1190: "XL330-M077", 1200: "XL330-M288",
        1210: "XC330-T181", 1220: "XC330-T288", 1230: "XC330-M181", 1240: "XC330-M288", 1270: "XW430-T333",
        1280: "XW430-T200", 1310: "XW540-H260",
    },
}
# fmt: on


class Model(NamedTuple):
    name: str
    table: ControlTable


MODELS = {number: Model(name, table) for table, names in _NAMES.items() for number, name in names.items()}
"""By model number. Any other model, such as the XL-320, has other addresses, and must not be written to."""
