"""Each fault of the servos or their line, injected in mid-turn through `attentiond run` and the real SDK."""

import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.daemon import Daemon
from benchmarks.scenarios import FIRST_SEED
from benchmarks.servos import robot
from drivers.dynamixel.joint import RELAPSE_S
from tests.fakes.servo_bus import FAULTS, FakeServos

ROUNDS = {"XL430": 20, "AX-12A": 4}
LIMITS_DEG = (40, 25)
LASTS_S = (0.3, 0.9)
MOVED_DEG, GIVE_UP_S = 2.0, 10.0


def send_far(daemon: Daemon, servos: FakeServos) -> None:
    """Toward the further limit of each axis, and well beyond it."""
    pan, tilt = (-1 if servos.state(id)["angle_deg"] > 0 else 1 for id in (1, 2))
    daemon.client.send("look_at", azimuth_deg=120 * pan, elevation_deg=70 * tilt, hold_s=30)


def episode(daemon: Daemon, servos: FakeServos, fault: str, lasts_s: float) -> tuple[float, bool]:
    """From the fault's end until the axis truly obeys and `status` is clean, and whether `status` had shown it."""
    id, shown = 2 if fault == "heat" else 1, False
    send_far(daemon, servos)
    time.sleep(0.2)
    servos.inject(fault, id)
    end = time.monotonic() + lasts_s
    while time.monotonic() < end:
        shown |= not daemon.client.send("status")["healthy"]
        time.sleep(0.04)
    servos.heal()
    healed, healed_deg = time.monotonic(), servos.state(id)["angle_deg"]
    send_far(daemon, servos)
    while time.monotonic() - healed < GIVE_UP_S:
        healthy = daemon.client.send("status")["healthy"]
        shown |= not healthy
        if healthy and abs(servos.state(id)["angle_deg"] - healed_deg) > MOVED_DEG:
            break
        time.sleep(0.02)
    return time.monotonic() - healed, shown


def measure(data: Path) -> dict[str, float]:
    """A crash ends the benchmark with an error."""
    rng, figures = np.random.default_rng(FIRST_SEED), {}
    limits = [
        f"head.{name}={{min_deg=-{deg}, max_deg={deg}}}" for name, deg in zip(("pan", "tilt"), LIMITS_DEG, strict=True)
    ]
    for kind, rounds in ROUNDS.items():
        outcomes = defaultdict(list)
        with robot(*limits, seed=FIRST_SEED, face_deg=10, kind=kind, fps=15) as (daemon, servos, *_):
            for _ in range(rounds):
                began = time.monotonic()
                for fault in (each for each in FAULTS if each != "watchdog" or kind == "XL430"):
                    outcomes[fault].append(episode(daemon, servos, fault, rng.uniform(*LASTS_S)))
                # A servo that shuts down again at once is meant to rest for longer.
                time.sleep(max(began + RELAPSE_S + 3 - time.monotonic(), 0))
            status, motions = daemon.client.send("status"), [servos.motion(id) for id in (1, 2)]
        for fault, episodes in outcomes.items():
            recoveries_s, shown = zip(*episodes, strict=True)
            figures |= {
                f"{kind}_{fault}_recovery_s_max": max(recoveries_s),
                f"{kind}_{fault}_shown": float(np.mean(shown)),
            }
        past_deg = [np.abs(motion.angles_deg).max() - limit for motion, limit in zip(motions, LIMITS_DEG, strict=True)]
        figures |= {
            f"{kind}_past_a_limit_deg": float(max(past_deg)),
            f"{kind}_top_pan_speed_deg_s": motions[0].top_speed_deg_s,
            f"{kind}_deadlines_missed": status["deadlines_missed"],
            f"{kind}_errors_raised": status["restarts"],
        }
    return figures
