"""A person walks across the robot's view and stops. The head should follow them, and stop when they do."""

import statistics

import numpy as np

from attentiond.geometry import Direction
from drivers.sim.people.movement import GAIT_RAMP_S
from drivers.sim.scenarios.scenario import Scenario, Story
from drivers.sim.scorer import Scorer
from drivers.sim.world import World

LINE_M = 2.0
SPEED_M_S = 1.0
STARTS_M = (0.98, 1.06)
"""To one side. Any further out, and part of the face would leave a fixed 65° camera's picture."""
STOPS_M = (0.6, 1.06)
"""To the other side."""
WAITS_S = (2.0, 2.5)
STAND_S = 2.0
CATCH_UP_S = 0.7
BODY_TURN_DEG = 55.0
"""From facing the robot's side of the room toward the way they walk."""
MAX_LOOK_AHEAD_M = 0.6
"""They look at a point up to this far beside the robot, which turns their face by up to 17°."""
WORST_DEG = 180.0


def play(world: World, scorer: Scorer) -> Story:
    rng, floor_m = world.rng, world.room.floor_m
    leftward = int(rng.choice((-1, 1)))
    person = world.add_person(np.array((LINE_M, -leftward * rng.uniform(*STARTS_M), floor_m)))
    stop_m = np.array((LINE_M, leftward * rng.uniform(*STOPS_M), floor_m))
    person.look_at(np.array((0.0, leftward * rng.uniform(0, MAX_LOOK_AHEAD_M), 0.0)))
    person.turn_to(180 - leftward * BODY_TURN_DEG)
    yield from world.wait(rng.uniform(*WAITS_S))

    braking_t = world.t + person.walk_to(stop_m, SPEED_M_S) - GAIT_RAMP_S
    yield from world.wait(GAIT_RAMP_S + CATCH_UP_S)
    errors_deg = []
    while world.t < braking_t:
        errors_deg.append(world.off_axis_deg(person.center_m(world.t)))
        yield

    pans_deg = []
    while world.t < braking_t + GAIT_RAMP_S:
        pans_deg.append(world.head.azimuth_deg)
        yield
    face = scorer.watch(person)
    while world.t < braking_t + GAIT_RAMP_S + STAND_S:
        pans_deg.append(world.head.azimuth_deg)
        yield

    final_deg = Direction.of(person.center_m(world.t)).azimuth_deg
    overshoot_deg = max(0.0, *(leftward * (pan_deg - final_deg) for pan_deg in pans_deg))
    return {
        "fixated": face.fixated,
        # A head that never arrives cannot overshoot, and must not score well for it.
        "overshoot_deg": overshoot_deg if face.fixated else WORST_DEG,
        "pursuit_error_deg": statistics.fmean(errors_deg),
        "max_decision_gap_s": scorer.max_decision_gap_s(),
        "skin_tone": person.appearance.skin_tone,
    }


SCENARIO = Scenario(
    play,
    shares=("fixated",),
    medians=("overshoot_deg", "pursuit_error_deg"),
    maxima=("max_decision_gap_s",),
    settings=("camera.latency_ms=100",),
)
