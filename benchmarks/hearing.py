"""What hearing costs in the live daemon, and `startle` with real noises.

The noises' credits are in their folder's labels.csv (CC0 and CC BY).
"""

import tempfile
import time
import wave
from functools import partial
from itertools import repeat
from pathlib import Path
from unittest.mock import patch

import numpy as np

from attentiond.arrays import Array
from attentiond.cli.room import in_room
from attentiond.cli.sim import offline_trial
from attentiond.config import Config
from attentiond.devices import AUDIO_RATE_HZ
from benchmarks import sound_direction
from benchmarks.daemon import Daemon, write_video
from benchmarks.scenarios import FIRST_SEED
from drivers.sim.scenarios import SCENARIOS, startle
from drivers.sim.scenarios.scenario import Scenario
from drivers.soundtrack import read_samples

LOUD = ("glass", "door", "dog")
ORDINARY = ("clock_tick", "snap", "phone", "typing", "door")
"""A door is either, by how hard it is shut. Sneezes, cries and applause are neither, since people would disagree."""
TUNING = ("glass_1", "dog_1", "door_close", "clock_tick_1", "snap_1")
EXCERPT_S, LEAD_IN_S = 1.0, 0.005
TRIALS = 40
CPU_S = 20


def _excerpt(path: Path, rng: np.random.Generator) -> Array:
    """From where it first comes within 20 dB of its peak, so that a reaction is timed from the sound itself."""
    samples = read_samples(path)[0]
    start = max(int(np.argmax(np.abs(samples) > 0.1 * np.abs(samples).max())) - round(LEAD_IN_S * AUDIO_RATE_HZ), 0)
    return samples[start : start + round(EXCERPT_S * AUDIO_RATE_HZ)]


def recorded(data: Path, tuning: bool = False) -> Scenario:
    """`startle`, at its own levels, with recordings in place of its synthetic sounds."""
    paths = {data / "noises" / row["file"]: row["label"] for row in sound_direction.labels(data / "noises")}
    chosen = {path: label for path, label in paths.items() if (path.stem in TUNING) == tuning}
    loud, ordinary = (
        {path.stem: partial(_excerpt, path) for path, label in chosen.items() if label in labels}
        for labels in (LOUD, ORDINARY)
    )
    return startle.with_sounds(loud, ordinary)


def real_noises(data: Path) -> dict[str, object]:
    scenario, config = recorded(data), in_room(Config(), audible=True)
    with patch.dict(SCENARIOS, startle=scenario):
        results = [offline_trial("startle", config, FIRST_SEED + trial) for trial in range(TRIALS)]
    summary = scenario.summarise(results)
    return {"trials": TRIALS, **summary["metrics"], "intervals": summary["intervals"]}


def core_share(data: Path) -> float:
    """What a file of two talkers on four microphones adds to the live daemon, threads and publishing included."""
    talk = np.hstack([recording.samples for recording in sound_direction.arrays(data, 2)] * 2)
    shares = []
    with tempfile.TemporaryDirectory() as scratch:
        wall = repeat(np.full((120, 160, 3), 128, np.uint8), 5 * 2 * CPU_S)
        video, sound = write_video(Path(scratch, "wall.mp4"), wall, (160, 120), 5), Path(scratch, "talk.wav")
        with wave.open(str(sound), "wb") as file:
            file.setparams((len(talk), 2, AUDIO_RATE_HZ, 0, "NONE", ""))
            file.writeframes((talk.T * 32767).astype("<i2").tobytes())
        array = "--set", "microphone.preset=respeaker_usb", "--set", "microphone.channels=[0,1,2,3]"
        for source in ("none", sound):
            with Daemon("--camera", video, *array, "--set", f"microphone.source={source}") as daemon:
                before_s = daemon.cpu_s()
                time.sleep(CPU_S)
                shares.append((daemon.cpu_s() - before_s) / CPU_S)
    return shares[1] - shares[0]


def measure(data: Path) -> dict[str, object]:
    return {"core_share": core_share(data)}
