"""The SDK's pitfalls: each is shown on the bare SDK, and then shown not to reach the driver."""

import time
from contextlib import closing
from importlib.resources import files
from itertools import count

import pytest
from dynamixel_sdk import COMM_PORT_BUSY, COMM_SUCCESS, GroupSyncRead, PacketHandler, PortHandler

from drivers.dynamixel import tables
from drivers.dynamixel.line import PORT_ERRORS, Line, LineError
from drivers.dynamixel.tables import MODELS, Register, X
from tests.fakes.servo import X_REGISTERS
from tests.fakes.servo_wire import status

SDK = PacketHandler(2)
SDK_TABLES = files("dynamixel_easy_sdk") / "control_table"


@pytest.fixture
def servos(fake_servos):
    return fake_servos({"angle_deg": -190}, {})


@pytest.fixture
def bare(servos):
    port = PortHandler(servos.port)
    port.openPort()
    yield port
    port.closePort()


@pytest.fixture
def line(servos):
    with closing(Line(servos.port, 1_000_000)) as line:
        line.attempts = 1
        yield line


def patiently(request, attempts=20):
    """On a busy machine, the fake may answer too late."""
    try:
        return request()
    except LineError:
        if not attempts:
            raise
        return patiently(request, attempts - 1)


def rows_of(name):
    return [row.split("\t") for row in (SDK_TABLES / name).read_text().splitlines()]


def test_every_x_model_has_the_registers_that_the_sdks_own_tables_give():
    expected = {
        "Min Position Limit": X.min_position,
        "Max Position Limit": X.max_position,
        "Temperature Limit": X.temperature_limit,
        "Torque Enable": X.torque,
        "Goal Position": X.goal,
        "Profile Velocity": X.speed,
        "Present Position": X.position,
        "Present Temperature": X.temperature,
        "Drive Mode": tables.DRIVE_MODE,
        "Operating Mode": tables.OPERATING_MODE,
        "Homing Offset": tables.HOMING_OFFSET,
        "Velocity Limit": tables.VELOCITY_LIMIT,
        "Shutdown": tables.SHUTDOWN,
        "Hardware Error Status": tables.HARDWARE_ERROR,
        "Bus Watchdog": tables.WATCHDOG,
        "Profile Acceleration": X.acceleration,
        "Firmware Version": tables.FIRMWARE,
    }
    listed = {int(number): name for number, name in rows_of("dynamixel.model")[1:]}
    listed[1280] = "xw430_t200.model"  # the SDK has its table, and the e-Manual its number
    assert {number for number, name in listed.items() if name.startswith(("x", "2x", "mx"))} - MODELS.keys() == {350}
    for number, model in MODELS.items():
        if model.table is X:
            assert listed[number] == model.name.removesuffix("(2.0)").lower().replace("-", "_") + ".model"
            theirs = {row[2].title(): row[:2] for row in rows_of(listed[number]) if len(row) == 3}
            for name, register in expected.items():
                assert theirs[name] == [str(register.address), str(register.size)], (model.name, name)
    assert {register[:2] for register in expected.values()} <= {entry[:2] for entry in X_REGISTERS.values()}


def test_the_fake_speaks_as_the_manual_shows():
    assert status(2, 1, 0, bytes.fromhex("060426")).hex() == "fffffd000107005500060426655d"
    assert status(1, 1, 0, b"\x20").hex() == "ffff01030020db"


def test_a_position_is_signed(bare, line):
    unsigned = next(value for _ in range(20) if (value := SDK.read4ByteTxRx(bare, 1, 132)[0]))
    assert unsigned == 2**32 - 114
    assert patiently(lambda: line.read(2, [1], X.position))[0].value == -114


def test_a_failed_read_is_no_zero(bare, line):
    assert SDK.read4ByteTxRx(bare, 9, 132)[0] == 0
    with pytest.raises(LineError, match=r"servo 9 on .* does not answer"):
        line.read(2, [9], X.position)


def test_an_error_reply_without_data_is_no_index_error_and_no_value(bare, line):
    with pytest.raises(IndexError):
        any(SDK.read4ByteTxRx(bare, 1, 250)[0] for _ in range(20))
    with pytest.raises(LineError):
        line.read(2, [1], Register(250, 2))  # the SDK would give the checksum


def test_a_late_reply_is_never_taken_for_the_next_ones(servos, bare, line):
    servos.delay(0.05)
    mistaken = (SDK.read1ByteTxRx(bare, 2, address)[0] for address in (146, 64) * 15)
    assert 35 in list(mistaken)[1::2]  # the temperature, as the torque
    for attempt in range(12):
        servos.delay(0.05 if attempt % 3 else 0)
        for register, truth in ((X.temperature, 35), (X.torque, 0)):
            try:
                assert line.read(2, [2], register)[0].value == truth
            except LineError:
                continue
    servos.heal()
    assert patiently(lambda: line.read(2, [2], X.temperature))[0].value == 35


def test_a_sync_read_keeps_the_error_bytes(servos, bare, line):
    servos.inject("overload", 2)
    group = GroupSyncRead(bare, SDK, 132, 4)
    group.addParam(2)
    assert any(group.txRxPacket() == COMM_SUCCESS for _ in range(20))
    assert [reply.error for reply in patiently(lambda: line.read(2, [1, 2], X.position))] == [0, 0x80]


def test_an_unplug_does_not_leave_the_port_busy(servos, bare, line):
    line.open()
    servos.unplug()
    with pytest.raises(PORT_ERRORS):
        SDK.ping(bare, 1)
    with pytest.raises(LineError, match="unplugged"):
        line.identify(2, 1)
    servos.plug_in()
    bare.openPort()
    assert SDK.ping(bare, 1)[1] == COMM_PORT_BUSY
    assert patiently(lambda: line.identify(2, 1)) == 1060


def test_the_port_is_not_shared(servos, line):
    line.open()
    with pytest.raises(LineError, match="another program is using it"):
        Line(servos.port, 1_000_000).open()


def test_waiting_does_not_spin_and_heeds_no_wall_clock(line, monkeypatch):
    port, reads = line.open(), count()
    monkeypatch.setattr(time, "time", lambda: 0.0)
    monkeypatch.setattr(port.ser, "read", lambda size, read=port.ser.read: (next(reads), read(size))[1])
    with pytest.raises(LineError):
        line.identify(2, 9)
    assert next(reads) < 10


def test_a_port_that_takes_nothing_more_does_not_block(servos, line):
    servos.inject("stall")
    with pytest.raises(LineError, match="stalled"):
        any(line.write(2, 0, {9: bytes(500)}) for _ in range(10_000))


def test_an_adapter_is_asked_for_low_latency(line, monkeypatch):
    asked = []
    monkeypatch.setattr("serial.Serial.set_low_latency_mode", lambda port, wanted: asked.append(wanted))
    line.open()
    assert asked == [True]


def test_what_an_earlier_request_left_unread_is_dropped_whichever_way_the_sdk_clears_its_port(line, monkeypatch):
    monkeypatch.setattr(PortHandler, "clearPort", lambda port: port.ser.flush())
    SDK.readTx(port := line.open(), 1, X.position.address, 4)
    until = time.monotonic() + 30
    while not port.ser.in_waiting:
        assert time.monotonic() < until
        time.sleep(0.005)
    port.clearPort()
    assert not port.ser.in_waiting
