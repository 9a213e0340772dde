"""Checks of the servos. They are pinged and read, and nothing is ever written to them."""

import statistics
import time
from contextlib import closing, suppress
from pathlib import Path

from serial.tools.list_ports import comports

from attentiond.cli.doctor.findings import Finding, Findings, forbidden, lasting_name
from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.heads import AxisConfig, HeadConfig
from attentiond.motion.controller import PERIOD_S
from drivers.dynamixel.joint import HOT_WITHIN_C
from drivers.dynamixel.line import PATIENT_ATTEMPTS, Line, LineError
from drivers.dynamixel.servo import Dynamixel
from drivers.dynamixel.tables import MODELS

ADAPTERS = {(0x0403, 0x6014), (0x2F5D, 0x2202)}
"""The USB ids of the U2D2 and the OpenRB-150. Other ports are left alone, since opening one resets many boards."""
BY_ID = Path("/dev/serial/by-id")
BAUDS = (1_000_000, 57_600, 115_200, 2_000_000, 3_000_000, 4_000_000)
LOW_IDS = range(21)
"""Protocol 1.0 must be asked one id at a time, and each silence takes 34 ms."""
TIMED_READS, ANSWERED_SHARE = 20, 0.75
SLOW_READ_S = PERIOD_S / 5
"""A tick takes up to three reads and a write."""
WIZARD = "with ROBOTIS's Dynamixel Wizard"
NO_ANSWER = "check their power supply and cables. New servos all have id 1: connect one at a time, and number them"


def servos(config: Config) -> Findings:
    head = config.head
    if head.driver == "bus":
        yield Finding("ok", "a client moves the motors")
    elif head.driver == "dynamixel" or "port" in head.model_fields_set:
        yield from _port(head, head.port)
    else:
        ports = comports()
        for port in ports:
            if (port.vid, port.pid) in ADAPTERS:
                yield from _port(head, lasting_name(port.device, BY_ID))
            elif port.vid is not None:
                yield Finding(
                    "note", f"{port.device} was left alone", f"if it has servos, --set head.port={port.device}"
                )
        if not any(port.vid for port in ports):
            yield Finding("note", "there is no USB adapter, so the robot has no head", "plug it in, or set head.port")


def _port(head: HeadConfig, port: str) -> Findings:
    if refusal := forbidden(port):
        yield refusal
        return
    try:
        with closing(Line(port, head.baud)) as line:
            line.open()
            if head.driver == "dynamixel":
                try:
                    yield from _examine(line, head.axes)
                    return
                except LineError as error:
                    yield Finding("FAIL", str(error), "set head.baud and the ids to those that answer")
        yield from _search(head, port)
    except AttentiondError as error:
        fix = "check its cable and head.port, and stop the daemon if it is running"
        yield Finding("FAIL", str(error), fix if isinstance(error, LineError) else f"change it {WIZARD}, or the config")


def _search(head: HeadConfig, port: str) -> Findings:
    found: dict[int, dict[int, int]] = {}
    for baud in dict.fromkeys((head.baud, *BAUDS)):
        with closing(Line(port, baud)) as line:
            if models := _models_on(line, {head.pan.id, head.tilt.id}):
                found[baud] = models
        if sum(map(len, found.values())) >= len(head.axes):
            break
    if not found:
        yield Finding("FAIL", f"no servo answers on {port} at any usual baud rate", f"{NO_ANSWER} {WIZARD}")
    for baud, models in found.items():
        names = (f"id {id} ({MODELS[model].name if model in MODELS else 'unknown'})" for id, model in models.items())
        words = f"{port} at {baud} baud has {', '.join(names)}"
        if len(found) > 1:
            yield Finding("FAIL", words, f"give all the servos one baud rate {WIZARD}")
        elif head.driver == "dynamixel":
            yield Finding("note", words)
        elif len(models) > len(head.axes):
            yield Finding("note", words, 'set head.driver = "dynamixel" and the ids of the two that are the head')
        else:
            ids = dict(zip(head.axes, models, strict=False))
            chosen = {"head.driver": "dynamixel", "head.port": port, "head.baud": baud, "head.tilt": False}
            yield Finding("ok", words, config=chosen | {f"head.{name}.id": id for name, id in ids.items()})
            with closing(Line(port, baud)) as line:
                yield from _examine(line, {name: head.axes[name].model_copy(update={"id": ids[name]}) for name in ids})


def _models_on(line: Line, likely: set[int]) -> dict[int, int]:
    models, answering = {}, []
    line.open()
    with suppress(LineError):
        answering = line.ping_all()
    for id in answering or sorted({*LOW_IDS, *likely}):
        line.attempts = PATIENT_ATTEMPTS if answering or id in likely else 1
        with suppress(LineError):
            models[id] = line.identify(2 if answering else 1, id)
    return models


def _examine(line: Line, axes: dict[str, AxisConfig]) -> Findings:
    for name, axis in axes.items():
        servo = Dynamixel(line, name, axis)
        angle_deg, celsius = servo.degrees(servo.read(servo.table.position)), servo.read(servo.table.temperature)
        yield Finding("ok", f"{servo.name} is an {servo.model}, at {angle_deg:.0f}° and {celsius} °C")
        for alarm in servo.alarms():
            yield Finding("FAIL", f"{servo.name} {alarm}", "check its load and its supply, and switch it off and on")
        if celsius >= servo.temperature_limit_c - HOT_WITHIN_C:
            yield Finding("note", f"{servo.name} is hot", "let it cool, and balance the head on its axis")
        if not axis.min_deg <= angle_deg <= axis.max_deg:
            fix = "if the head faces ahead now, run attentiond calibrate --center before attentiond run"
            yield Finding("note", f"{servo.name} stands beyond its limits", fix)
        low_deg, high_deg = servo.reach_deg
        if low_deg > axis.min_deg + 1 or high_deg < axis.max_deg - 1:
            fix = f"narrow head.{name}.min_deg and max_deg to that"
            yield Finding("note", f"{servo.name} goes only from {low_deg:.0f}° to {high_deg:.0f}°", fix)
    yield _speed(servo)


def _speed(servo: Dynamixel) -> Finding:
    times_s, servo.line.attempts = [], 1
    for _ in range(TIMED_READS):
        start = time.perf_counter()
        with suppress(LineError):
            servo.read(servo.table.position)
            times_s.append(time.perf_counter() - start)
    if len(times_s) < TIMED_READS * ANSWERED_SHARE:
        fix = "reseat the cables, and check that no two servos share an id"
        return Finding("FAIL", f"{TIMED_READS - len(times_s)} of {TIMED_READS} answers were lost", fix)
    words = f"a reading takes {1000 * statistics.median(times_s):.1f} ms"
    if statistics.median(times_s) < SLOW_READ_S:
        return Finding("ok", words)
    fix = "lower the adapter's latency_timer to 1, as deploy/70-attentiond.rules does"
    if servo.line.baud < BAUDS[0]:
        fix = f"set the servos to {BAUDS[0]} baud {WIZARD}, and head.baud too"
    return Finding("note", f"{words}, so the head may move unevenly", fix)
