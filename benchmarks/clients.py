"""100,000 malformed commands, and 50 subscribers of which half never read: the loop's timing and memory."""

import re
import socket
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice, pairwise
from pathlib import Path

import httpx
import msgpack
import numpy as np
import zmq

from benchmarks.daemon import Daemon

COMMANDS, SUBSCRIBERS = 100_000, 50
WARM_UP_S, PHASE_S = 60.0, 60.0
MALFORMED = (
    b"",
    b"\xc1",
    b'{"command": "status"}',
    b"\x91" * 2000,
    b"\xdd\xff\xff\xff\xff",
    *map(
        msgpack.packb,
        (
            [1, 2],
            {"command": "lookat"},
            {"command": "look_at", "azimuth": 3},
            {"command": "look_at", "azimuth_deg": float("nan")},
            {"command": "look_at", "azimuth_deg": 1e9},
        ),
    ),
)


@contextmanager
def flooding(daemon: Daemon, payloads: tuple[bytes, ...] = MALFORMED) -> Iterator[None]:
    """A client that sends as fast as it can, and reads no reply."""
    done = threading.Event()

    def flood() -> None:
        with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
            # A small buffer, so that the flood is over soon after the client is.
            dealer.linger, dealer.sndtimeo, dealer.sndbuf = 0, 50, 4096
            dealer.connect(daemon.command)
            for payload in cycle(payloads):
                if done.is_set():
                    return
                with suppress(zmq.Again):
                    dealer.send(payload)

    (flooder := threading.Thread(target=flood)).start()
    try:
        yield
    finally:
        done.set()
        flooder.join()


@contextmanager
def vanishing(daemon: Daemon) -> Iterator[None]:
    """One client takes hold of the head and is gone before the reply. Others break off in the handshake."""
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.connect(daemon.command)
        dealer.send(msgpack.packb({"command": "look_at", "azimuth_deg": 170, "hold_s": 0.3}))
    for address in (daemon.publish, daemon.command):
        with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            connection.send(b"\xff\0\0")
    yield


@contextmanager
def subscribing(daemon: Daemon, deaf: int, reading: int = 0) -> Iterator[None]:
    """The deaf have so little room that the daemon's own queue for them fills within seconds."""
    done, poller = threading.Event(), zmq.Poller()

    def read() -> None:
        while not done.wait(0.1):
            while ready := poller.poll(0):
                for subscriber, _ in ready:
                    subscriber.recv_multipart()

    context = zmq.Context()
    subscribers = [context.socket(zmq.SUB) for _ in range(deaf + reading)]
    for index, subscriber in enumerate(subscribers):
        if index < deaf:
            subscriber.rcvhwm, subscriber.rcvbuf = 1, 4096
        else:
            poller.register(subscriber, zmq.POLLIN)
        subscriber.subscribe("")
        subscriber.connect(daemon.publish)
    (reader := threading.Thread(target=read)).start()
    try:
        yield
    finally:
        done.set()
        reader.join()
        context.destroy(linger=0)


def refusals(daemon: Daemon, commands: int) -> int:
    """Sends so many malformed commands, with 500 on their way at a time, and counts those that are refused."""
    refused, payloads = 0, cycle(MALFORMED)
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.linger, dealer.rcvtimeo = 0, 10_000
        dealer.connect(daemon.command)
        for payload in islice(payloads, ahead := min(commands, 500)):
            dealer.send(payload)
        for number in range(commands):
            refused += msgpack.unpackb(dealer.recv())["ok"] is False
            if number + ahead < commands:
                dealer.send(next(payloads))
    return refused


def metrics(daemon: Daemon) -> dict[str, float]:
    text = httpx.get(f"{daemon.dashboard.rstrip('/')}/metrics", trust_env=False).text
    return {name: float(value) for name, value in re.findall(r"^attentiond_(\S+) (\S+)$", text, re.MULTILINE)}


@contextmanager
def _phase(daemon: Daemon, name: str, figures: dict[str, float]) -> Iterator[None]:
    """At least `PHASE_S` long. The decisions are timed as a client gets them, and the ticks by the daemon's metrics."""
    before, arrivals, done = metrics(daemon), [], threading.Event()
    decisions, until = daemon.client.subscribe("fixation"), time.monotonic() + PHASE_S

    def watch() -> None:
        while not done.is_set():
            if decisions.receive(0.1):
                arrivals.append(time.monotonic())

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    yield
    time.sleep(max(until - time.monotonic(), 0.0))
    done.set()
    watcher.join()
    more = {key: value - before.get(key, 0.0) for key, value in metrics(daemon).items()}
    ticks = "motor_tick_lateness_seconds"
    figures[f"{name}_ticks_within_5ms"] = more[f'{ticks}_bucket{{le="0.005"}}'] / more[f"{ticks}_count"]
    figures[f"{name}_max_gap_ms"] = 1000 * max(later - earlier for earlier, later in pairwise(arrivals))
    figures[f"{name}_frames_dropped"] = more["frames_dropped_total"]
    figures[f"{name}_resident_mb"] = daemon.process.memory_info().rss / 1e6


def measure(data: Path) -> dict[str, float]:
    """In the simulated room, with people coming and going. `stop` is timed from the sending to its reply."""
    figures: dict[str, float] = {}
    with Daemon() as daemon:
        metrics(daemon)
        time.sleep(WARM_UP_S)
        with _phase(daemon, "calm", figures):
            pass
        with _phase(daemon, "malformed", figures):
            began = time.monotonic()
            figures["malformed_refused"] = refusals(daemon, COMMANDS)
            figures["malformed_took_s"] = time.monotonic() - began
        with subscribing(daemon, SUBSCRIBERS // 2, SUBSCRIBERS // 2), _phase(daemon, "subscribers", figures):
            pass
        with flooding(daemon, (*MALFORMED, msgpack.packb({"command": "state"}))):
            stops_ms = []
            for _ in range(100):
                time.sleep(0.05)
                began = time.monotonic()
                daemon.client.send("stop")
                stops_ms.append(1000 * (time.monotonic() - began))
                daemon.client.send("resume")
        figures["stop_in_flood_median_ms"], figures["stop_in_flood_max_ms"] = np.quantile(stops_ms, (0.5, 1)).tolist()
        figures["deadlines_missed"] = daemon.client.send("status")["deadlines_missed"]
    return figures
