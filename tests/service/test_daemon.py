"""One daemon under a service manager of our own, whose devices are absent when it starts."""

import os
import socket
import time
from contextlib import ExitStack, suppress
from unittest.mock import patch

import msgpack
import pytest
import zmq

from attentiond import AttentiondError
from benchmarks.clients import flooding, metrics, refusals, subscribing, vanishing
from benchmarks.fakes import HAS_ALSA
from benchmarks.faults import Bench

pytestmark = pytest.mark.skipif(not HAS_ALSA, reason="needs PortAudio and ALSA (Debian: libportaudio2)")
PATIENCE_S = 40


class Manager:
    def __init__(self, folder):
        self.stop_file = folder / "stopped"
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(address := str(folder / "notify"))
        self.environment = {
            "NOTIFY_SOCKET": address,
            "WATCHDOG_USEC": "800000",
            "ATTENTIOND_STOP_FILE": str(self.stop_file),
        }

    def lines(self, quiet_s=PATIENCE_S):
        self._socket.settimeout(quiet_s)
        with suppress(TimeoutError, BlockingIOError):
            while True:
                yield self._socket.recv(4096).decode()

    def is_told(self, words):
        """From now on."""
        list(self.lines(0))
        until = time.monotonic() + PATIENCE_S
        return next(words in line for line in self.lines() if words in line or time.monotonic() > until)


@pytest.fixture(scope="module")
def manager(tmp_path_factory):
    return Manager(tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def booted(manager):
    """It was stopped when it last ran. Gives the daemon, and its status before its devices came."""
    manager.stop_file.touch()
    with ExitStack() as stack:
        with patch.dict(os.environ, manager.environment):
            bench = Bench(stack, absent=True)
        assert "READY=1" in manager.lines()
        assert manager.is_told("WATCHDOG=1")
        bench.wait(lambda: bench.says("open the camera") and bench.says("open the microphone"), PATIENCE_S)
        status = bench.status()
        bench.camera.fault = bench.microphone.fault = None
        bench.daemon.client.send("resume")
        yield bench, status


@pytest.fixture
def bench(booted):
    return booted[0]


def assert_recovers(bench):
    assert bench.recovers(PATIENCE_S) is not None, str((bench.status(), [each[-1:] for each in bench.heard.values()]))


def test_devices_that_are_absent_at_boot_are_named_and_taken_up_when_they_come(booted):
    bench, at_boot = booted
    assert any(bench.camera.url in fault for fault in at_boot["faults"])
    assert any("'fakemic': no such device" in fault for fault in at_boot["faults"])
    assert_recovers(bench)


def test_a_stop_outlives_the_process(booted, manager):
    bench, at_boot = booted
    assert at_boot["stopped"]
    assert bench.wait(lambda: not manager.stop_file.exists(), PATIENCE_S) is not None
    bench.daemon.client.send("stop")
    assert manager.stop_file.exists()
    bench.daemon.client.send("resume")


@pytest.mark.parametrize("actor", ["perception", "memory"])
def test_the_person_is_seen_again_after_an_actor_has_raised_and_no_id_is_used_twice(bench, actor):
    def seen_id():
        assert_recovers(bench)
        return bench.heard["people"][-1]["people"][0]["id"]

    before = seen_id()
    with bench.sabotage(raises=actor):
        assert bench.wait(lambda: bench.says(f"{actor} failed"), PATIENCE_S) is not None
    assert (seen_id() == before) if actor == "perception" else (seen_id() > before + 100)


def test_a_flood_is_refused_shows_in_health_and_does_not_hold_up_a_stop(bench):
    assert refusals(bench.daemon, 1000) == 1000
    with flooding(bench.daemon), flooding(bench.daemon, (msgpack.packb({"command": "release"}),)):
        assert bench.wait(lambda: bench.says("floods"), PATIENCE_S) is not None
        assert bench.daemon.client.send("stop")
        assert bench.status()["stopped"]
    bench.daemon.client.send("resume")
    assert bench.status()["overflows"] == 0


def test_a_subscriber_that_never_reads_shows_in_health_and_costs_the_others_nothing(bench):
    decisions = bench.daemon.client.subscribe("fixation")
    with subscribing(bench.daemon, deaf=1), vanishing(bench.daemon):
        for azimuth_deg in range(10**5):  # each brings a decision, which fills the queue sooner
            bench.daemon.client.send("look_at", azimuth_deg=azimuth_deg % 90, hold_s=0.1)
            if bench.says("subscriber"):
                break
        numbers = [message["seq"] for message in iter(lambda: decisions.receive(0), None)]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))


def test_a_message_of_many_frames_or_of_too_many_bytes_is_refused(bench):
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.linger, dealer.rcvtimeo = 0, 1000 * PATIENCE_S
        dealer.connect(bench.daemon.command)
        dealer.send_multipart([msgpack.packb({"command": "stop"})] * 1000)
        assert "one frame" in msgpack.unpackb(dealer.recv())["error"]
    with pytest.raises(AttentiondError, match="bytes"):
        bench.daemon.client.send("label", name="x" * 2**21, id=1)


def test_bytes_that_are_no_zeromq_are_not_taken_for_a_command(bench):
    """As a web page can send them to loopback: no greeting, which is how ZeroMQ's oldest protocol begins."""
    command = msgpack.packb({"command": "status"})
    with socket.create_connection(("127.0.0.1", int(bench.daemon.command.rpartition(":")[2])), PATIENCE_S) as plain:
        plain.sendall(b"\x01\x00" + bytes([len(command) + 1, 0]) + command)
        with suppress(ConnectionResetError):
            assert all(b"healthy" not in answer for answer in iter(lambda: plain.recv(4096), b""))


def test_the_metrics_count_deadlines_latencies_and_drops(bench):
    assert_recovers(bench)
    assert bench.wait(lambda: metrics(bench.daemon)["frames_total"], PATIENCE_S) is not None
    found = metrics(bench.daemon)
    assert found["motor_tick_lateness_seconds_count"] > 0
    assert found["decision_gap_seconds_count"] > 0
    assert found['latency_seconds_sum{result="percept"}'] > 0.05 * found['latency_seconds_count{result="percept"}'] > 0
    assert found['commands_total{outcome="accepted"}'] > 0
    assert {"deadlines_missed_total", "frames_dropped_total", "sound_gaps_total"} <= set(found)


def test_the_watchdog_starves_while_vision_hangs(bench, manager):
    with bench.sabotage(hangs="perception"):
        until = time.monotonic() + PATIENCE_S
        while "WATCHDOG=1" in manager.lines(1.0):
            assert time.monotonic() < until
        assert bench.says("perception sees nothing")
    assert manager.is_told("WATCHDOG=1")


def test_it_ends_cleanly_with_both_devices_stalled(bench, manager):
    """The last test, since it ends the daemon."""
    bench.camera.fault = bench.microphone.fault = "stalled"
    assert manager.is_told("camera")
    children = bench.daemon.process.children()
    bench.daemon.process.terminate()
    assert "STOPPING=1" in manager.lines()
    assert bench.daemon.process.wait(PATIENCE_S) == 0
    assert bench.wait(lambda: not any(each.is_running() and each.status() != "zombie" for each in children)) is not None
