"""Memory over 20 minutes live and an hour offline, with people coming and going."""

import multiprocessing
import pickle
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import psutil

from actors.offline import OfflineRunner
from attentiond.cli.room import in_room, rig_of
from attentiond.config import Config, load_config
from attentiond.devices import Audio, Frame
from attentiond.topics import Topics
from benchmarks.daemon import Daemon
from benchmarks.scenarios import FIRST_SEED
from drivers.sim.trial import Trial

LIVE_S, OFFLINE_S, WARM_UP_S = 1200.0, 3600.0, 180.0
"""The warm-up comes on top. It is long enough for every kind of act to have happened."""
FILM_S, FPS = 90.0, 10
SETTLED = 10
"""A figure is the median of this many samples, one a second, since pictures in flight come and go."""


def live(data: Path) -> dict[str, float]:
    """The simulated room's endless day. Its own process is not counted."""
    samples_mb, events = [], Counter[str]()
    with Daemon("--seed", FIRST_SEED) as daemon:
        presence, began = daemon.client.subscribe("presence"), time.monotonic()
        while time.monotonic() - began < WARM_UP_S + LIVE_S:
            time.sleep(1)
            if time.monotonic() - began >= WARM_UP_S:
                samples_mb.append(daemon.process.memory_info().rss / 1e6)
            while message := presence.receive(0):
                events[message["event"]] += 1
        status = daemon.client.send("status")
    return _growth(samples_mb, events) | {key: status[key] for key in ("deadlines_missed", "restarts")}


def offline(data: Path) -> dict[str, float]:
    """Rendering costs more than seeing, so a film of that day from a fixed camera is played over and over.

    It is played in a new process, where no memory that the renderer has freed can hide growth.
    """
    config = in_room(load_config(None, ["camera.mount=base", "microphone.mount=base"]), audible=True)
    with tempfile.TemporaryDirectory() as folder:
        _shoot(config, film := Path(folder, "film"))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(_play, config, film, FILM_S, WARM_UP_S, OFFLINE_S).result()


def _shoot(config: Config, film: Path) -> None:
    trial, readings = Trial("demo", FIRST_SEED, rig_of(config)), list[Audio | Frame]()
    assert trial.microphones
    for t in (shot / FPS for shot in range(round(FILM_S * FPS))):
        while trial.microphones.due_t <= t:
            trial.advance(trial.microphones.due_t)
            readings.append(trial.microphones.capture())
        readings.append(Frame(t, cv2.imencode(".jpg", trial.capture(t))[1]))
    with film.open("wb") as file:
        pickle.dump(readings, file)


def _play(config: Config, film: Path, film_s: float, warm_up_s: float, length_s: float) -> dict[str, float]:
    with film.open("rb") as file:
        readings = pickle.load(file)
    topics, samples_mb, events, process = Topics(), [], Counter[str](), psutil.Process()

    def publish(message: object) -> None:
        events.update(fields["event"] for topic, fields in topics.of(message) if topic == "presence")

    runner = OfflineRunner(config, None, [publish])
    for showing in range(round((warm_up_s + length_s) / film_s)):
        for reading in readings:
            t = showing * film_s + reading.t
            if isinstance(reading, Audio):
                runner.post(audio := replace(reading, t=t), audio.end_t)
                continue
            runner.run_until(t)
            runner.post(Frame(t, cv2.imdecode(reading.image, cv2.IMREAD_COLOR)), t + config.camera.latency_ms / 1000)
            if t >= warm_up_s + len(samples_mb):
                samples_mb.append(process.memory_info().rss / 1e6)
    return _growth(samples_mb, events)


def _growth(samples_mb: list[float], events: Counter[str]) -> dict[str, float]:
    first_mb, last_mb = statistics.median(samples_mb[:SETTLED]), statistics.median(samples_mb[-SETTLED:])
    return {
        "resident_mb": first_mb,
        "growth_mb": last_mb - first_mb,
        "peak_growth_mb": max(samples_mb) - first_mb,
        "entered": events["entered"],
        "left": events["left"],
    }
