"""Other robots, in the simulated room: a base that turns, a head on the bus, and what a lens and pushed frames cost."""

import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import msgpack
import numpy as np

from actors.offline import OfflineRunner
from attentiond.commands import parse_command
from attentiond.config import CameraConfig, load_config
from attentiond.devices import Frame
from attentiond.geometry import Direction
from benchmarks.scenarios import FIRST_SEED
from drivers.bus_camera import BusCamera
from tests.rigs.calibrations import saved
from tests.rigs.mobile import ClientHead, Mobile

SEEDS = range(FIRST_SEED, FIRST_SEED + 4)
STAYS = "social.initiative=0", "social.avert_gaze=false"
CLIENTS = {
    "feedback_50_hz": {"reports_every": 1},
    "feedback_10_hz": {"reports_every": 5},
    "hobby": {"reports_every": 0},
    "hobby_100_ms_slower": {"reports_every": 0, "delay_s": 0.1},
}


def turn_base(seed: int, mount: str, reports: bool) -> dict[str, Any]:
    """A quarter turn in 1.5 s, and back, before one person."""
    room, side = Mobile(f"camera.mount={mount}", *STAYS, seed=seed), 1 if seed % 2 else -1
    person, room.reports = room.person(15 * side), reports
    room.run(2)
    start = room.now
    for turn_deg in (90 * side, -90 * side):
        room.move(1.5, turn_deg)
        room.run(2)
    said = [(each["t"], one) for each in room.said("people", start) for one in each["people"]]
    errors_deg = [
        Direction(one["azimuth_deg"], one["elevation_deg"]).angle_to(room.truth(person, t + 0.06)) for t, one in said
    ]
    events = [news["event"] for news in room.said("presence") if news["event"] != "engaged"]
    return {"kept": events == ["entered"], "surprises": len(room.said("surprise", start)), "errors_deg": errors_deg}


def centre_face(seed: int, client: dict[str, Any]) -> dict[str, float]:
    room = ClientHead(*STAYS, seed=seed, **client)
    face, pans_deg = Direction.of(room.person(25).center_m(0)), []
    for _ in range(40):
        room.run(0.05)
        pans_deg.append(room.world.head.azimuth_deg - face.azimuth_deg)
    return {"overshoot_deg": max(pans_deg), "error_deg": abs(pans_deg[-1]), "surprises": len(room.said("surprise"))}


def lens_cost_ms() -> dict[str, float]:
    """Processor time a frame, for the same pictures, whatever the daemon takes their lens to be."""
    room = Mobile(seed=SEEDS[0])
    room.person(10)
    images = [room._camera.capture(0.0) for _ in range(60)]
    with tempfile.TemporaryDirectory() as folder:
        lens = load_config(None, [f"camera.calibration={saved(Path(folder), 'plumb_bob')}"])
    costs_ms: dict[str, float] = {}
    for name, config in (("pinhole", load_config()), ("lens", lens)) * 3:
        runner, started = OfflineRunner(config, None, ()), time.process_time()
        for index, image in enumerate(images):
            runner.post(Frame(index / 30, image), index / 30)
            runner.run_until(index / 30)
        costs_ms[name] = min(costs_ms.get(name, np.inf), 1000 * (time.process_time() - started) / len(images))
    return costs_ms


def push_cost_ms() -> dict[str, float]:
    """What the bus's thread spends on one pushed frame, after ZeroMQ has delivered it."""
    costs_ms = {}
    for width, height in ((640, 480), (3840, 2160)):
        image = cv2.resize(np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8), (width, height))
        for kind, data in (("raw", image.tobytes()), ("jpeg", cv2.imencode(".jpg", image)[1].tobytes())):
            payload = msgpack.packb({"command": "frame", "image": data, "width": width, "height": height})
            camera, started = BusCamera(CameraConfig()), time.process_time()
            for now in range(20):
                camera.push(parse_command(payload), now)
            costs_ms[f"{kind}_{height}"] = 1000 * (time.process_time() - started) / 20
    return costs_ms


def measure(data: Path, seeds: range = SEEDS) -> dict[str, Any]:
    results: dict[str, Any] = {"trials": len(seeds)}
    for mount, reports in (("head", True), ("base", True), ("base", False)):
        trials = [turn_base(seed, mount, reports) for seed in seeds]
        errors_deg = np.concatenate([trial["errors_deg"] for trial in trials])
        results[f"camera_on_{mount}{'' if reports else '_unreported'}"] = {
            "id_kept": float(np.mean([trial["kept"] for trial in trials])),
            "surprises": sum(trial["surprises"] for trial in trials),
            "median_error_deg": float(np.median(errors_deg)),
            "max_error_deg": float(errors_deg.max()),
        }
    for name, client in CLIENTS.items():
        turns = [centre_face(seed, client) for seed in seeds]
        results[name] = {f"max_{key}": max(turn[key] for turn in turns) for key in turns[0]}
    return {**results, "frame_ms": lens_cost_ms(), "push_ms": push_cost_ms()}
