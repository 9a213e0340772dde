"""A person nods, shakes their head, waves or beats time. Before that, as a control, they do all but keep a rhythm."""

import cmath
import math
import statistics
from collections.abc import Generator
from itertools import pairwise
from typing import NamedTuple

from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.people.posture import LEFT, RIGHT
from drivers.sim.people.swinging import Swing, SwingingPerson
from drivers.sim.scenarios.scenario import Breakdown, Result, Scenario, Story
from drivers.sim.scenarios.staging import particulars, partner_in_view
from drivers.sim.scorer import Scorer
from drivers.sim.world import Script, World

SIZES = {"nod": (4.0, 10.0), "shake": (6.0, 15.0), "wave": (0.06, 0.13), "beat": (0.05, 0.1)}
RATES_HZ = (0.8, 3.0)
DISTANCES_M = (1.2, 2.5)
SETTLES_S, CONTROL_S, SWINGS_S, JUDGED_S, AFTER_S = 2.0, 8.0, 9.0, 4.0, 4.0
"""The swing is judged over its last JUDGED_S."""
RATE_ERROR = 0.1
TURN_DEG = 1.0


class _Turn(NamedTuple):
    t: float
    tilt_deg: float
    side: int
    """1 at the top, and −1 at the bottom."""


def play(world: World, scorer: Scorer) -> Story:
    rng = world.rng
    person = SwingingPerson.in_place_of(partner_in_view(world, DISTANCES_M), world)
    movement = str(rng.choice(list(SIZES)))
    yield from world.wait(SETTLES_S)
    yield from _fidget(world, person)
    start_t = world.t
    person.swing = swing = Swing(
        movement, rng.uniform(*RATES_HZ), rng.uniform(*SIZES[movement]), start_t, start_t + SWINGS_S
    )
    if movement in ("nod", "shake"):
        person.lower_arm()
    yield from world.wait(SWINGS_S - JUDGED_S)
    turns = yield from _turns(world, JUDGED_S)
    yield from world.wait(AFTER_S - 1.5)
    later_turns = yield from _turns(world, 1.5)
    nodded = len(turns) >= max(swing.rate_hz * JUDGED_S, 3)  # half of those that the person made
    lead = sum(turn.side * cmath.exp(-1j * swing.phase_rad(turn.t)) for turn in turns)
    sizes_deg = [abs(one.tilt_deg - other.tilt_deg) / 2 for one, other in pairwise(turns)]
    return {
        **_published(scorer, swing, world.t),
        "nodded": nodded,
        "nod_deg": statistics.median(sizes_deg) if nodded else None,
        "nod_lead_deg": math.degrees(cmath.phase(lead)) if nodded else None,
        "nodded_on": len(later_turns) >= 3,
        "movement": movement,
        "rate_hz": swing.rate_hz,
        **particulars(person),
    }


def _fidget(world: World, person: Person) -> Script:
    """They talk, glance about, and raise a hand."""
    rng, end_t = world.rng, world.t + CONTROL_S
    person.speak(CONTROL_S)
    while world.t < end_t - 4.0:
        person.look_at(rng.uniform(-1, 1, 3) * (0.0, 1.0, 0.5), rng.uniform(0.4, 0.8))
        yield from world.wait(rng.uniform(0.5, 1.5))
    person.look_at(ROBOT_M)
    person.hold_up(int(rng.choice((LEFT, RIGHT))))
    yield from world.wait(end_t - world.t)


def _turns(world: World, duration_s: float) -> Generator[None, None, list[_Turn]]:
    """Where the robot's true tilt turns back, by TURN_DEG or more."""
    end_t, turns = world.t + duration_s, []
    furthest = _Turn(world.t, world.head.elevation_deg, 1)
    while world.t < end_t:
        onward_deg = furthest.side * (world.head.elevation_deg - furthest.tilt_deg)
        if onward_deg < -TURN_DEG:
            turns.append(furthest)
        if not -TURN_DEG <= onward_deg <= 0:
            furthest = _Turn(world.t, world.head.elevation_deg, furthest.side if onward_deg > 0 else -furthest.side)
        yield
    return turns[1:]  # the first may be only where the watch began


def _published(scorer: Scorer, swing: Swing, end_t: float) -> Result:
    said = [message.fields for message in scorer.heard("synchrony")]
    before = [each for each in said if SETTLES_S <= each["t"] < swing.start_t]
    judged = [each for each in said if swing.end_t - JUDGED_S <= each["t"] < swing.end_t]
    right = [
        each
        for each in said
        if each["movement"] == swing.movement and abs(each["rate_hz"] / swing.rate_hz - 1) < RATE_ERROR
    ]
    errors_rad = [math.radians(each["phase_deg"]) - swing.phase_rad(each["t"]) for each in judged if each in right]
    errors_deg = [abs(math.degrees(math.remainder(error_rad, math.tau))) for error_rad in errors_rad]
    last_t = max((each["t"] for each in said if each["movement"]), default=swing.end_t)
    return {
        "entrained": len(errors_deg) > len(judged) / 2,
        "synchrony": statistics.fmean([each["synchrony"] or 0.0 for each in judged] or [0.0]),
        "synchrony_control": statistics.fmean([each["synchrony"] or 0.0 for each in before] or [0.0]),
        "false_rhythm": any(each["movement"] for each in before),
        "time_to_entrain_s": right[0]["t"] - swing.start_t if right else SWINGS_S,
        "time_to_let_go_s": min(max(last_t, swing.end_t), end_t) - swing.end_t,
        "phase_error_deg": statistics.median(errors_deg or [180.0]),
    }


BY_MOVEMENT = {name: lambda result, name=name: result["movement"] == name for name in SIZES}

SCENARIO = Scenario(
    play,
    shares=("entrained", "false_rhythm", "nodded", "nodded_on"),
    means=("synchrony", "synchrony_control"),
    medians=("time_to_entrain_s", "time_to_let_go_s", "phase_error_deg", "nod_deg", "nod_lead_deg"),
    breakdowns=(Breakdown(("entrained", "nodded"), BY_MOVEMENT),),
    settings=("social.nod_along=true", "social.mode=stay_on_partner"),
    topics=("synchrony",),
)
