"""Every benchmark, in the order of a run. Those that a change to perception moves most come first."""

from enum import StrEnum
from typing import Any, NamedTuple


class Lane(StrEnum):
    ALONE = "alone"
    """Nothing else runs, since it times the processor or the loop."""
    LIVE = "live"
    """In real time and mostly waiting, so one at a time, beside the idle ones."""
    IDLE = "idle"
    """Offline and in bulk, on whatever time is left."""


ALONE, LIVE, IDLE = Lane
FEW_TRIALS, PAIRED_TRIALS = 12, 30
"""Live runs and ablations repeat the first trials of the full run, which gives their figures for comparison."""


class Benchmark(NamedTuple):
    name: str
    lane: Lane
    function: str
    """As `module:name`, so that only the process that measures imports it. It returns the figures, as plain values."""
    arguments: tuple[Any, ...] = ()
    """They follow the data folder."""


def module(name: str, lane: Lane, function: str = "") -> Benchmark:
    return Benchmark(name, lane, f"benchmarks.{function or name.replace('-', '_') + ':measure'}")


def scenario(name: str, trials: int, variant: str = "", *settings: str) -> Benchmark:
    full_name = f"{name}-{variant}" if variant else name
    return Benchmark(full_name, IDLE, "benchmarks.scenarios:measure", (name, trials, settings))


def live_scenario(name: str) -> Benchmark:
    return Benchmark(f"{name}-live", LIVE, "benchmarks.scenarios:measure", (name, FEW_TRIALS, (), True))


SUITE = (
    module("cpu", ALONE),
    module("load", ALONE),
    module("reaction", ALONE),
    module("faults", LIVE),
    scenario("show-object", 100),
    scenario("gaze-follow", 100),
    scenario("pointing", 100),
    scenario("eye-contact", 100),
    scenario("walk-by", 20),
    scenario("walk-by", 20, "base", "camera.mount=base"),
    scenario("crowd", 30),
    scenario("conversation", 24),
    module("studies", ALONE),
    module("direction", ALONE, "sound_direction:compare"),
    module("hearing", ALONE),
    module("attention", ALONE),
    module("scale", ALONE),
    module("servos", ALONE),
    module("dashboard", ALONE),
    module("clients", ALONE),
    *map(live_scenario, ("show-object", "gaze-follow", "pointing", "crowd", "startle")),
    module("deadline", LIVE),
    module("servo-faults", LIVE),
    module("recording", LIVE),
    module("soak-live", LIVE, "soak:live"),
    # The long ones that use one core start early, so that none is left to finish by itself.
    module("soak-offline", IDLE, "soak:offline"),
    module("faces", IDLE),
    scenario("show-object", PAIRED_TRIALS, "plain-search", "faculties.informed_search=false"),
    scenario("startle", 40),
    module("startle-noises", IDLE, "hearing:real_noises"),
    scenario("direct-attention", 50),
    module("observer", IDLE),
    module("long-file", IDLE),
    scenario("learn-gaze", 35),
    scenario("recover-partner", 1),
    module("speaker", IDLE),
    module("meetings", IDLE),
    module("mirror", IDLE),
    module("partner-logs", IDLE),
    module("bodies", IDLE),
    module("face-sizes", IDLE),
    module("rigs", IDLE),
    scenario("state-machine", 100),
    scenario("detection", 60),
    scenario("learn-partner", 6),
    scenario("learn-gaze-control", 17),
    scenario("gaze-follow", PAIRED_TRIALS, "no-gaze", "faculties.gaze_inference=false"),
    scenario("show-object", PAIRED_TRIALS, "no-weights", "faculties.top_down_weights=false"),
    scenario("conversation", FEW_TRIALS, "no-beat", "faculties.entrainment=false"),
    scenario("robot-initiates", 30),
    scenario("sudden-motion", 30),
    scenario("free-view", 12),
    scenario("poster", 16),
    scenario("startle", 16, "ears", "microphone.preset=ears"),
    scenario("misdirection", 10),
    scenario("nod-along", 12),
)
