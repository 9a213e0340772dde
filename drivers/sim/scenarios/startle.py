"""While somebody talks to the robot, ordinary sounds come from all round, and then a crash from one side.

`reoriented`: within 2 s the head has panned to the crash, or as far as it can, and stays there for a fixation.
`reaction_s`: from when the crash leaves its source to the first decision that aims near it.
`false_alarms`: the share of ordinary sounds after which a sound or a voice is published as a surprise. Those that the
partner's voice or the motors set off count too.
`returned`: the head is back on the partner within 4 s more.
"""

from functools import partial

from attentiond.geometry import Direction
from drivers.sim.people.person import Person
from drivers.sim.scenarios.noises import crash, ordinary_sound, reachable_deg, say
from drivers.sim.scenarios.scenario import Scenario, Story
from drivers.sim.scenarios.staging import person_in_view
from drivers.sim.scorer import FIXATION_S, Scorer, first_fixation
from drivers.sim.sound.synthesis import LOUD, ORDINARY, Repertoire
from drivers.sim.world import Script, World

PARTNER_DISTANCES_M = (1.2, 2.5)
PAUSES_S = (0.3, 2.0)
SETTLES_S = 2.0
ORDINARY_SOUNDS = 3
INTERVALS_S = (1.1, 1.5)
TIME_LIMIT_S, RETURN_LIMIT_S = 2.0, 4.0
FACING_DEG, AIM_DEG = 10.0, 20.0
"""In azimuth alone, and wider than for a thing that is seen: there is nothing at the crash to look at."""


def play(loud: Repertoire, ordinary: Repertoire, world: World, scorer: Scorer) -> Story:
    partner = person_in_view(world, PARTNER_DISTANCES_M)
    partner.look_at(world.view.position_m)
    world.start(_chat(world, partner))
    yield from world.wait(SETTLES_S)
    false_alarms = counted = 0
    for _ in range(ORDINARY_SOUNDS):
        ordinary_sound(world, ordinary)
        yield from world.wait(world.rng.uniform(*INTERVALS_S))
        alarms = sum(message.fields["modality"] in ("sound", "voice") for message in scorer.heard("surprise"))
        false_alarms, counted = false_alarms + (alarms > counted), alarms

    name, emission = crash(world, loud)
    azimuth_deg = Direction.of(emission.position_m).azimuth_deg
    goal_deg, away_t = reachable_deg(world, azimuth_deg), world.t

    def faced() -> bool:
        nonlocal away_t
        if abs(world.head.azimuth_deg - goal_deg) > FACING_DEG:
            away_t = world.t
        return world.t - away_t >= FIXATION_S

    reoriented = yield from world.until(faced, TIME_LIMIT_S)
    answers_s = (
        t - emission.t
        for t, _, fields in scorer.heard("fixation")
        if t >= emission.t and abs(reachable_deg(world, fields["azimuth_deg"]) - goal_deg) <= AIM_DEG
    )
    reaction_s = next(answers_s, TIME_LIMIT_S)
    back = yield from first_fixation(world, [partner], RETURN_LIMIT_S)
    return {
        "reoriented": reoriented,
        "reaction_s": reaction_s,
        "returned": reoriented and back is not None,
        "alarming_sounds": false_alarms,
        "ordinary_sounds": ORDINARY_SOUNDS,
        "max_decision_gap_s": scorer.max_decision_gap_s(),
        "sound": name,
        "level_db": emission.level_db,
        "azimuth_deg": azimuth_deg,
    }


def _chat(world: World, partner: Person) -> Script:
    while True:
        yield from world.wait(world.rng.uniform(*PAUSES_S))
        yield from world.wait(say(world, partner))


def with_sounds(loud: Repertoire, ordinary: Repertoire) -> Scenario:
    return Scenario(
        partial(play, loud, ordinary),
        shares=("reoriented", "returned"),
        ratios={"false_alarms": ("alarming_sounds", "ordinary_sounds")},
        medians=("reaction_s",),
        maxima=("max_decision_gap_s",),
        audible=True,
    )


SCENARIO = with_sounds(LOUD, ORDINARY)
