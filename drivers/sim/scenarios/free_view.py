"""A person stands and looks at the robot, beside a table of coloured things. Nothing else happens."""

import math

from drivers.sim.furniture import table
from drivers.sim.scenarios.scenario import Scenario, Story
from drivers.sim.scenarios.staging import particulars, person_in_view, scatter
from drivers.sim.scorer import Scorer
from drivers.sim.world import World

DURATION_S = 12.0
PERSON_DISTANCES_M = (1.0, 3.0)
TABLE_AZIMUTHS_DEG = (20.0, 26.0)
"""On the other side from the person."""
TABLE_DISTANCES_M = (1.8, 2.4)
THINGS = 4


def play(world: World, scorer: Scorer) -> Story:
    person = person_in_view(world, PERSON_DISTANCES_M)
    face_m = person.center_m(0.0)
    azimuth_deg = math.copysign(world.rng.uniform(*TABLE_AZIMUTHS_DEG), -face_m[1])
    spot = world.room.facing_robot(azimuth_deg, world.rng.uniform(*TABLE_DISTANCES_M))
    things = [scorer.watch(thing) for thing in scatter(world, table(world.room, spot, world.rng), THINGS)]
    face = scorer.watch(person)
    yield from world.wait(DURATION_S)
    return {
        "face_fixated": face.fixated,
        "face_share": scorer.time_share(face),
        "object_share": scorer.time_share(*things),
        "time_to_face_s": DURATION_S if face.first_t is None else face.first_t,
        "objects_fixated": sum(thing.fixated for thing in things),
        "gaze_shifts": scorer.gaze_shifts,
        "false_surprises": len(scorer.heard("surprise")),
        "max_decision_gap_s": scorer.max_decision_gap_s(),
        **particulars(person),
    }


SCENARIO = Scenario(
    play,
    shares=("face_fixated",),
    means=("face_share", "object_share", "objects_fixated", "gaze_shifts", "false_surprises"),
    medians=("time_to_face_s",),
    maxima=("max_decision_gap_s",),
)
