"""The process in which fake servos answer on a pty, in both protocols. `servo_bus.py` starts and steers it."""

import json
import math
import os
import random
import struct
import sys
import termios
import time
import tty
from collections import Counter, deque
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from tests.fakes.servo import OVERLOADED, STEP_S, VOLTAGE, Servo

HEADER = b"\xff\xff\xfd\x00"
PING, READ, WRITE, REBOOT, STATUS, SYNC_READ, SYNC_WRITE = 1, 2, 3, 8, 0x55, 0x82, 0x83
EVERYONE = 254
RETURN_DELAY_S = 0.0005


def crc(data):
    value = 0
    for byte in data:
        value ^= byte << 8
        for _ in range(8):
            value = (value << 1 ^ 0x8005 if value & 0x8000 else value << 1) & 0xFFFF
    return value


def status(protocol, id, error, data=b""):
    if protocol == 1:
        body = bytes([id, len(data) + 2, error, *data])
        return b"\xff\xff" + body + bytes([~sum(body) & 0xFF])
    body = bytes([STATUS, error, *data]).replace(b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")
    packet = HEADER + struct.pack("<BH", id, len(body) + 2) + body
    return packet + struct.pack("<H", crc(packet))


def take_packets(buffer):
    """Yields the protocol, id, instruction and parameters of each whole packet, and removes it from the buffer."""
    while len(buffer) >= 6:
        protocol = 2 if buffer.startswith(HEADER) else 1
        size = 7 + int.from_bytes(buffer[5:7], "little") if protocol == 2 else 4 + buffer[3]
        if buffer.startswith(b"\xff\xff") and len(buffer) < size <= 100:
            return
        packet = bytes(buffer[:size])
        if protocol == 2 and crc(packet[:-2]) == int.from_bytes(packet[-2:], "little"):
            yield 2, packet[4], packet[7], packet[8:-2].replace(b"\xff\xff\xfd\xfd", b"\xff\xff\xfd")
        elif packet.startswith(b"\xff\xff") and size >= 6 and sum(packet[2:]) & 0xFF == 0xFF:
            yield 1, packet[2], packet[4], packet[5:-1]
        else:
            size = 1
        del buffer[:size]


class Wire:
    """Its public methods are what a test may call. Times are by `time.monotonic`, which all processes share."""

    def __init__(self, link, servos, baud, stepped):
        self._link, self._baud, self._started = Path(link), baud, 0.0 if stepped else time.monotonic()
        self._stepped_t = 0.0 if stepped else None
        self._servos = {servo["id"]: Servo(self._started, **servo) for servo in servos}
        self._buffer, self._replies, self._random = bytearray(), deque(), random.Random(0)
        self._master = self._slave = self._trouble = None
        self._late_s, self._instructions = 0.0, Counter()
        self.plug_in()

    def plug_in(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self._link.symlink_to(os.ttyname(self._slave))

    def unplug(self):
        self._link.unlink()
        os.close(self._master)
        os.close(self._slave)
        self._master = None
        self._replies.clear()
        self._buffer.clear()

    def inject(self, fault, id=1):
        """One of `servo_bus.FAULTS`, or one of the rarer ones below. The id matters to a fault of one servo."""
        servo = self._servos[id]
        match fault:
            case "unplug":
                self.unplug()
            case "stall" | "garbage" | "noise" | "crackle":
                self._trouble = fault
            case "late":
                self.delay(0.05)
            case "overload":
                servo.alarm(OVERLOADED)
            case "voltage":
                servo.alarm(VOLTAGE)
            case "heat":
                servo.heat(servo["temperature_limit"] + 3)
            case "blocked":
                servo.walls_deg = (servo.angle_deg, servo.angle_deg)
            case "reboot":
                servo.reboot()
            case "watchdog":
                servo["watchdog"] = -1
            case _:
                raise ValueError(fault)

    def heal(self):
        """End every fault's cause. What a servo has latched stays, as it would."""
        self._trouble, self._late_s = None, 0.0
        if self._master is None:
            self.plug_in()
        for servo in self._servos.values():
            servo.walls_deg = (-math.inf, math.inf)
            servo.heat(35)

    def step_to(self, t):
        """Only for servos that are `stepped`. What was written before is heard before."""
        if self._master is not None and self._trouble != "stall":
            self._hear()
        self._stepped_t = t
        self._advance()

    def delay(self, seconds):
        self._late_s = seconds

    def heat(self, id, celsius):
        self._servos[id].heat(celsius)

    def wall(self, id, low_deg=-math.inf, high_deg=math.inf):
        self._servos[id].walls_deg = (low_deg, high_deg)

    def reboot(self, id, boot_s):
        self._servos[id].reboot(boot_s)

    def turn_by_hand(self, id, angle_deg):
        self._servos[id].angle_deg = angle_deg

    def state(self, id=1):
        servo = self._servos[id]
        more = ("angle_deg", "speed_deg_s", "reboots", "eeprom_writes")
        return servo.registers() | {name: getattr(servo, name) for name in more}

    def angles_at(self, times):
        """For each time, the true angle of each servo."""
        steps = [max(round((t - self._started) / STEP_S), 0) for t in times]
        return [[each.path_deg[min(step, len(each.path_deg) - 1)] for each in self._servos.values()] for step in steps]

    def history(self, id=1, since=0.0):
        """The first step's time, and from then on the true angles and the forces, one every `STEP_S`."""
        servo, first = self._servos[id], max(round((since - self._started) / STEP_S), 0)
        return self._started + first * STEP_S, servo.path_deg[first:], servo.forces[first:]

    def goals(self, id=1, since=0.0):
        return [goal for goal in self._servos[id].goals if goal[0] >= since]

    def instructions(self):
        """How many of each it has received."""
        return dict(self._instructions)

    def serve(self, callers):
        while True:
            due_s = self._replies[0][0] - time.monotonic() if self._replies else 0.1
            listening = self._master is not None and self._trouble != "stall"
            ready = wait(
                callers + [self._master] * listening, 0 if due_s < 0.002 or self._trouble == "noise" else due_s
            )
            if not ready and (due_s < 0.002 or self._trouble == "noise"):
                time.sleep(max(min(due_s, 0.001), 0))  # finer than `wait` can
            self._advance()
            if self._master in ready:
                self._hear()
            while self._replies and self._replies[0][0] <= time.monotonic():
                self._say(self._replies.popleft()[1])
            if self._trouble == "noise":
                self._say(self._random.randbytes(200))
            for caller in set(ready) & set(callers):
                try:
                    name, arguments, keywords = caller.recv()
                except (EOFError, OSError):
                    if caller is callers[0]:
                        return
                    callers.remove(caller)
                else:
                    caller.send(getattr(self, name)(*arguments, **keywords))

    def _advance(self):
        for servo in self._servos.values():
            servo.advance(time.monotonic() if self._stepped_t is None else self._stepped_t)

    def _say(self, data):
        with suppress(BlockingIOError):
            os.write(self._master, data)

    def _hear(self):
        with suppress(BlockingIOError):
            self._buffer += os.read(self._master, 4096)
        if termios.tcgetattr(self._slave)[5] != getattr(termios, f"B{self._baud}"):
            self._buffer.clear()
        free_t = time.monotonic() + 10 * len(self._buffer) / self._baud + self._late_s
        spoils = 0.08 if self._trouble == "crackle" else bool(self._trouble)
        for packet in take_packets(self._buffer):
            self._instructions[packet[2]] += 1
            for reply in self._answers(*packet):
                free_t += RETURN_DELAY_S + 10 * len(reply) / self._baud
                self._replies.append((free_t, self._garbled(reply) if self._random.random() < spoils else reply))

    def _garbled(self, reply):
        spoilt = bytearray(reply)
        spoilt[self._random.randrange(len(reply))] ^= self._random.randrange(1, 256)
        return self._random.choice((spoilt, reply[:-2], self._random.randbytes(len(reply)), b"\xff" * 40))

    def _answers(self, protocol, id, instruction, parameters):
        listening = {
            own: servo
            for own, servo in self._servos.items()
            if servo.protocol == protocol and servo.t >= servo.awake_t and id in (own, EVERYONE)
        }
        for servo in listening.values():
            servo.heard()
        address, size = (int.from_bytes(parameters[at : at + protocol], "little") for at in (0, protocol))
        rest = parameters[2 * protocol :]
        if instruction == SYNC_WRITE:
            for at in range(0, len(rest), size + 1):
                if rest[at] in listening:
                    listening[rest[at]].write(address, rest[at + 1 : at + 1 + size])
            return
        for own in rest if instruction == SYNC_READ else listening:
            if (servo := listening.get(own)) is None:
                return  # in a sync read, each waits for the one before
            if instruction == PING:
                data = struct.pack("<HB", servo["model"], servo["firmware"]) if protocol == 2 else b""
                yield status(protocol, own, servo.error_byte(), data)
            elif instruction == READ or (instruction == SYNC_READ and protocol == 2):
                if address + size > 200:
                    yield status(protocol, own, servo.error_byte(7 if protocol == 2 else 0x08))
                elif servo["status_level"] >= 1:
                    yield status(protocol, own, servo.error_byte(), servo.read(address, size))
            elif instruction == WRITE:
                refusal = servo.write(address, parameters[protocol:])
                if servo["status_level"] == 2:
                    yield status(protocol, own, servo.error_byte(refusal))
            elif instruction == REBOOT and protocol == 2:
                yield status(protocol, own, servo.error_byte())
                servo.reboot()


if __name__ == "__main__":
    arguments, descriptors = json.loads(sys.argv[1])
    Wire(*arguments).serve([Connection(descriptor) for descriptor in descriptors])
