"""One servo's registers, in degrees. Its EEPROM is the builder's: it is read and honoured, and never written."""

import math

from attentiond.errors import AttentiondError
from attentiond.geometry import clamp
from attentiond.heads import AxisConfig
from attentiond.motion.controller import PERIOD_S
from drivers.dynamixel import tables
from drivers.dynamixel.line import Line, LineError, Reply
from drivers.dynamixel.tables import MODELS, Register

WATCHDOG_S = 0.2
"""An X servo that hears nothing for this long stops."""
CREEP_DEG_S = 20.0
"""While the torque comes on, and on the way back from beyond the servo's own limits."""
SAME_GOAL_DEG = 3.0
"""With the torque off, some firmware lets the goal follow the position."""
USUAL_TEMPERATURE_LIMIT_C = 70


class Dynamixel:
    """Constructing one only reads, and refuses a servo that cannot be driven safely."""

    def __init__(self, line: Line, axis: str, config: AxisConfig) -> None:
        self.line, self.id, self.name = line, config.id, f"the {axis} servo (id {config.id})"
        self._config = config
        line.open()
        try:
            protocol, number = line.find(self.id)
        except LineError as error:
            raise LineError(f"{self.name} does not answer on {line.path} at {line.baud} baud") from error
        if number not in MODELS:
            raise AttentiondError(f"{self.name} has the model number {number}, which is no X, AX or MX")
        self.model, self.table = MODELS[number]
        if protocol != self.table.protocol:
            raise AttentiondError(f"{self.name} is an {self.model}: set it to protocol {self.table.protocol}.0")
        table, self.is_x = self.table, protocol == 2
        self._tick_deg = -table.tick_deg if config.reversed else table.tick_deg
        self._center = table.ticks // 2 if config.center_ticks is None else config.center_ticks
        self.temperature_limit_c = self.read(table.temperature_limit) or USUAL_TEMPERATURE_LIMIT_C
        low, high = self.read(table.min_position), self.read(table.max_position)
        self._timed, self._top_speed, self._offset = False, tables.MAX_SPEED_UNITS, 0
        if self.is_x:
            if (firmware := self.read(tables.FIRMWARE)) < tables.FIRST_WITH_WATCHDOG:
                raise AttentiondError(f"{self.name} has firmware {firmware}, which has no bus watchdog: update it")
            self._timed = bool(self.read(tables.DRIVE_MODE) & tables.TIME_BASED_PROFILE)
            self._top_speed = self.read(tables.VELOCITY_LIMIT) or tables.MAX_SPEED_UNITS
            offset = self.read(tables.HOMING_OFFSET)
            self._offset = offset if abs(offset) <= tables.MAX_HOMING_TICKS else 0  # the servo ignores a larger one
        if low >= high or (self.is_x and self.read(tables.OPERATING_MODE) != tables.POSITION_CONTROL):
            raise AttentiondError(f"{self.name} is in a wheel or multi-turn mode: set it to position (joint) mode")
        self._range = max(low, self._offset), min(high, table.ticks - 1 + self._offset)
        if not self._range[0] <= self._center <= self._range[1]:
            span = f"{self._range[0]} to {self._range[1]}"
            raise AttentiondError(f"head.{axis}.center_ticks is {self._center}, but this {self.model} goes from {span}")
        self.reach_deg = tuple(sorted(map(self.degrees, self._range)))
        """The limits that the servo itself keeps. It ignores a goal beyond them."""
        step_deg = table.tick_deg
        self.limits_deg = (
            max(math.ceil(config.min_deg / step_deg) * step_deg, self.reach_deg[0]),
            min(math.floor(config.max_deg / step_deg) * step_deg, self.reach_deg[1]),
        )
        """With the config's too, in whole ticks, so that rounding never passes one."""
        self.vitals = table.torque, tables.WATCHDOG if self.is_x else tables.TORQUE_LIMIT
        """Above 0 while it is engaged. A reboot, a shutdown or the watchdog changes that."""

    def ask(self, register: Register) -> Reply:
        return self.line.read(self.table.protocol, [self.id], register)[0]

    def read(self, register: Register) -> int:
        return self.ask(register).value

    def write(self, register: Register, value: int) -> None:
        self.line.write(self.table.protocol, register.address, {self.id: register.encode(value)})

    def degrees(self, ticks: int) -> float:
        """With the torque off, an X servo counts whole turns too. Switching it on drops them."""
        within_a_turn = (ticks - self._offset) % self.table.ticks + self._offset if self.is_x else ticks
        return (within_a_turn - self._center) * self._tick_deg

    def order(self, goal_deg: float, position_deg: float, creep: bool = False) -> tuple[int, bytes]:
        """An address, and the bytes for it. Each goal comes with a speed, since after a reboot that is unlimited."""
        table, speed_deg_s = self.table, self._config.max_speed_deg_s
        ticks = int(clamp(round(self._center + goal_deg / self._tick_deg), *self._range))
        if creep or not self.reach_deg[0] <= position_deg <= self.reach_deg[1]:
            speed_deg_s = min(speed_deg_s, CREEP_DEG_S)
        if self._timed:
            speed = math.ceil(1000 * max(abs(self.degrees(ticks) - position_deg) / speed_deg_s, PERIOD_S))
        else:
            speed = int(clamp(speed_deg_s // table.speed_unit_deg_s, 1, self._top_speed))  # 0 is unlimited
        (first, one), (_, other) = sorted(
            (register.address, register.encode(value))
            for register, value in ((table.goal, ticks), (table.speed, speed))
        )
        return first, one + other

    def alarms(self) -> tuple[str, ...]:
        if self.is_x:
            bits, words = self.read(tables.HARDWARE_ERROR), tables.X_ALARMS
        else:
            bits, words = self.ask(self.table.torque).error, tables.ALARMS
        return tuple(word for bit, word in words.items() if bits & bit)

    def has_shut_down(self) -> bool:
        """Many servos are set to run on through an alarm of the voltage, which a reboot would only raise again."""
        if self.is_x:
            fatal = self.read(tables.SHUTDOWN) | ~tables.VOLTAGE_ALARM
            return bool(self.read(tables.HARDWARE_ERROR) & fatal) and not self.read(self.table.torque)
        return not self.read(tables.TORQUE_LIMIT)

    def engage(self) -> float:
        """Switch the torque on where the servo stands, arm its watchdog, and return where that is."""
        table = self.table
        position_deg = self.degrees(self.read(table.position))
        if self.is_x:
            self.write(tables.WATCHDOG, 0)  # one that has fired refuses goals
        if table.acceleration:
            self.write(table.acceleration, 0)  # the goals are smooth already, and this would add lag
        address, data = self.order(position_deg, position_deg, creep=True)
        self.line.write(table.protocol, address, {self.id: data})
        if abs(self.degrees(self.read(table.goal)) - clamp(position_deg, *self.reach_deg)) > SAME_GOAL_DEG:
            raise LineError(f"{self.name} does not take its goal")
        if self.is_x:
            self.write(tables.WATCHDOG, round(WATCHDOG_S / tables.WATCHDOG_UNIT_S))
        elif self.has_shut_down():
            self.write(tables.TORQUE_LIMIT, self.read(tables.MAX_TORQUE))
        self.write(table.torque, 1)
        if not self.is_engaged():
            raise LineError(f"{self.name} does not switch its torque on")
        return position_deg

    def is_engaged(self) -> bool:
        return all(self.read(register) > 0 for register in self.vitals)

    def disengage(self, limp: bool) -> None:
        """Leave it fit for the next program, which a fired watchdog would puzzle."""
        if self.is_x:
            self.write(tables.WATCHDOG, 0)
        if limp:
            self.write(self.table.torque, 0)
