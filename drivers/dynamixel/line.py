"""The serial line to the servos. It gives a checked value or raises `LineError`, and always within a timeout."""

import errno
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import cycle
from typing import NamedTuple, TypeVar

import serial
from dynamixel_sdk import COMM_RX_TIMEOUT, COMM_SUCCESS, PacketHandler, PortHandler

from attentiond.errors import AttentiondError
from drivers.dynamixel.tables import PROTOCOLS, Protocol, Register

if sys.platform == "win32":
    PORT_ERRORS = (OSError,)
else:
    import termios

    PORT_ERRORS = (OSError, termios.error)

PATIENT_ATTEMPTS = 3
READ_WAIT_S = 0.005
WRITE_TIMEOUT_S = 0.05
MAX_REPLY_BYTES = 512
"""The SDK looks at the time only when the line is quiet, so endless noise would hold it for ever."""
FENCE_SIZES = range(9, 17)
"""Longer than any register."""
PACKET_LAYOUT = {1: (2, 4, 1), 2: (4, 8, 2)}
"""In a reply of each protocol: where the id is, where the error byte is, and the size of the checksum."""
OPEN_FAILURES = {
    errno.ENOENT: "there is no such device",
    errno.EACCES: "permission is denied (join its group, usually dialout, and log in again)",
    errno.EAGAIN: "another program is using it",
    errno.EBUSY: "another program is using it",
}


T = TypeVar("T")


class LineError(AttentiondError):
    """A servo's answer is missing or garbled, or the port has failed."""


class Reply(NamedTuple):
    value: int
    error: int


class Port(PortHandler):  # type: ignore[misc]
    """The SDK's own port spins while it waits, blocks on a full buffer, shares the device and uses the wall clock."""

    def setupPort(self, cflag_baud: int) -> bool:
        self.ser = serial.Serial(
            self.port_name, self.baudrate, timeout=READ_WAIT_S, write_timeout=WRITE_TIMEOUT_S, exclusive=True
        )
        self.is_open, self.tx_time_per_byte, self._received = True, 10_000 / self.baudrate, 0
        # An FTDI adapter holds each reply back for 16 ms unless it is told not to. Other ports have no such setting.
        with suppress(ValueError, NotImplementedError, AttributeError):
            self.ser.set_low_latency_mode(True)
        return True

    def getCFlagBaud(self, baudrate: int) -> int:
        return baudrate  # pyserial sets any rate, and the SDK's list lacks some that the servos have

    def getCurrentTime(self) -> float:
        return 1000 * time.monotonic()

    def isPacketTimeout(self) -> bool:
        """A reply that came in time counts, even if this thread was kept from reading it."""
        return bool(self.getTimeSinceStart() > self.packet_timeout and not self.ser.in_waiting)

    def clearPort(self) -> None:
        self._received = 0
        self.ser.reset_input_buffer()  # older SDKs wait for the output here, and keep the stale input

    def readPort(self, length: int) -> bytes:
        data: bytes = self.ser.read(length)
        self._received += len(data)
        if self._received > MAX_REPLY_BYTES:
            raise LineError(f"the servo port {self.port_name} is full of noise")
        return data


class Line:
    """Not thread-safe. Nothing that is written is acknowledged: what matters must be read back."""

    def __init__(self, path: str, baud: int) -> None:
        self.path, self.baud = path, baud
        self.attempts = PATIENT_ATTEMPTS
        """At each request. A running servo loop makes one, since it asks again with its next tick."""
        self._handlers = {protocol: PacketHandler(protocol) for protocol in PROTOCOLS}
        self._port: Port | None = None
        self._fences = cycle(FENCE_SIZES)
        self._in_step: set[int] = set()
        """The servos that have no reply still on its way."""

    def identify(self, protocol: Protocol, servo: int) -> int:
        """The model number."""
        return self._attempt(lambda: self._fence(protocol, servo))

    def find(self, servo: int) -> tuple[Protocol, int]:
        """The protocol on which a servo answers, and its model number."""

        def on_either() -> tuple[Protocol, int]:
            with suppress(LineError):
                return 2, self._fence(2, servo)
            return 1, self._fence(1, servo)

        return self._attempt(on_either)

    def read(self, protocol: Protocol, servos: Sequence[int], register: Register) -> list[Reply]:
        """One register of each servo."""
        if protocol == 1 and len(servos) > 1:
            return [reply for servo in servos for reply in self.read(protocol, [servo], register)]
        return self._attempt(lambda: self._read(protocol, servos, register))

    def write(self, protocol: Protocol, address: int, data: Mapping[int, bytes]) -> None:
        """To several servos at once, by id. Each gets the same number of bytes."""
        flat = [byte for servo, own in data.items() for byte in (servo, *own)]
        with self._transaction() as port:
            self._handlers[protocol].syncWriteTxOnly(port, address, len(flat) // len(data) - 1, flat, len(flat))

    def reboot(self, servo: int) -> None:
        """Protocol 2.0 only."""
        with self._transaction() as port:
            self._handlers[2].reboot(port, servo)
        self._in_step.clear()

    def ping_all(self) -> list[int]:
        """The ids that answer on protocol 2.0, which takes most of a second."""
        with self._transaction() as port:
            return sorted(self._handlers[2].broadcastPing(port)[0])

    def open(self) -> Port:
        """Any request opens the port, if it is not open."""
        if self._port is None:
            port = Port(self.path)
            try:
                port.setBaudRate(self.baud)
            except (*PORT_ERRORS, ValueError) as error:
                cause = OPEN_FAILURES.get(getattr(error, "errno", 0), f"it is no serial port for {self.baud} baud")
                raise LineError(f"cannot open the servo port {self.path}: {cause}") from error
            self._port = port
        return self._port

    def close(self, discard: bool = False) -> None:
        """Closing waits for what is unsent, which on a stalled adapter takes half a minute unless it is discarded."""
        port, self._port = self._port, None
        self._in_step.clear()
        if port is not None:
            with suppress(*PORT_ERRORS), port.ser:
                if discard:
                    port.ser.reset_output_buffer()

    def _attempt(self, request: Callable[[], T]) -> T:
        for _ in range(self.attempts - 1):
            with suppress(LineError):
                return request()
        return request()

    def _fence(self, protocol: Protocol, servo: int) -> int:
        """Replies do not say what they answer, so after a timeout a late one would pass for the next. This reads the
        model number by asking for a number of bytes that no recent request did, and skips all before them."""
        size = next(self._fences)
        with self._transaction() as port:
            self._handlers[protocol].readTx(port, servo, 0, size)
            while True:
                sender, _, data = self._receive(port, protocol, servo)
                if (sender, len(data)) == (servo, size):
                    self._in_step.add(servo)
                    return int.from_bytes(data[:2], "little")

    def _read(self, protocol: Protocol, servos: Sequence[int], register: Register) -> list[Reply]:
        """Not by `GroupSyncRead`, which drops the error bytes."""
        for servo in servos:
            if servo not in self._in_step:
                self._fence(protocol, servo)
        handler, replies = self._handlers[protocol], []
        with self._transaction() as port:
            if len(servos) > 1:
                handler.syncReadTx(port, register.address, register.size, list(servos), len(servos), False)
            else:
                handler.readTx(port, servos[0], register.address, register.size)
            for servo in servos:
                # The SDK's own reads take a reply of any length, and fill a short one up with its checksum.
                sender, error, data = self._receive(port, protocol, servo)
                if (sender, len(data)) != (servo, register.size):
                    raise LineError(f"servo {servo} on {self.path} gives garbled answers")
                replies.append(Reply(register.decode(data), error))
        return replies

    @contextmanager
    def _transaction(self) -> Iterator[Port]:
        port = self.open()
        try:
            yield port
        except PORT_ERRORS as error:
            self.close(discard=True)
            raise LineError(f"the servo port {self.path} has stalled or been unplugged") from error
        except IndexError as error:  # the SDK's, at a reply that is shorter than any should be
            self._in_step.clear()
            raise LineError(f"the servo port {self.path} is full of noise") from error
        except LineError:
            self._in_step.clear()
            raise
        finally:
            port.is_using = False  # after an exception, the SDK would refuse the port for good

    def _receive(self, port: Port, protocol: Protocol, awaited: int) -> tuple[int, int, bytes]:
        """The next reply's sender, error byte and data."""
        handler = self._handlers[protocol]
        packet, result = handler.rxPacket(port) if protocol == 1 else handler.rxPacket(port, False)
        if result != COMM_SUCCESS:
            failure = "does not answer" if result == COMM_RX_TIMEOUT else "gives garbled answers"
            raise LineError(f"servo {awaited} on {self.path} {failure}")
        id_at, error_at, checksum = PACKET_LAYOUT[protocol]
        # The length counts from just before the error byte on 2.0, and from it on 1.0. Unstuffing leaves a tail.
        end = 4 + packet[3] if protocol == 1 else 7 + packet[5] + 256 * packet[6]
        return packet[id_at], packet[error_at], bytes(packet[error_at + 1 : end - checksum])
