"""A person makes and breaks eye contact, and the `people` topic is scored against the truth, frame by frame."""

import math
from collections import Counter
from functools import partial
from typing import NamedTuple

from attentiond.arrays import Array
from attentiond.geometry import Direction, facing
from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.scenarios.gestures import FAR_M, HEAD_SHARES
from drivers.sim.scenarios.reports import Entry, face_of
from drivers.sim.scenarios.scenario import BY_DISTANCE, BY_SKIN, Breakdown, Result, Scenario, Story
from drivers.sim.scenarios.staging import PARTNER_DISTANCES_M, particulars, partner_in_view
from drivers.sim.scorer import Scorer
from drivers.sim.world import TICK_S, World

SPELLS = ("frontal", "turned", "averted", "away")
CONTACT_SPELLS = ("frontal", "turned")
NEAR_DISTANCES_M = (1.0, 2.0)
DETECTION_SPELLS = 2
SPELLS_S = (1.0, 1.5)
SETTLE_S = 0.3
REPORT_S = 0.3
"""For the last frames to be reported."""
TURNED_DEG, AVERTED_DEG, AWAY_DEG = (10.0, 25.0), (15.0, 30.0), (35.0, 60.0)
MAX_SLANT_DEG = 25.0
"""Heads turn mostly sideways. Eyes are averted in any direction."""
FACE_RADIUS_M = 0.1


class _Truth(NamedTuple):
    spell: str
    face_m: Array
    in_picture: bool


def play(world: World, scorer: Scorer, distances_m: tuple[float, float], spells: int) -> Story:
    person = partner_in_view(world, distances_m)
    truths: dict[int, _Truth] = {}
    for spell in world.rng.permutation(SPELLS)[:spells].tolist():
        end_t = world.t + world.rng.uniform(*SPELLS_S)
        _begin(world, person, spell)
        yield from world.wait(SETTLE_S)
        while world.t < end_t:
            face_m = person.center_m(world.t)
            truths[round(world.t / TICK_S)] = _Truth(spell, face_m, world.in_picture(face_m, FACE_RADIUS_M))
            yield
    yield from world.wait(REPORT_S)
    return _counts(scorer, truths, 1 / world.rig.fps) | particulars(person)


def _begin(world: World, person: Person, spell: str) -> None:
    rng, eyes_m = world.rng, person.eyes_m(world.t)
    to_robot = Direction.of(ROBOT_M - eyes_m)
    sideways_deg = rng.choice((0, 180)) + rng.uniform(-MAX_SLANT_DEG, MAX_SLANT_DEG)

    def off_robot(angles_deg: tuple[float, float], bearing_deg: float) -> Direction:
        angle, bearing = math.radians(rng.uniform(*angles_deg)), math.radians(bearing_deg)
        left, up = math.sin(angle) * math.cos(bearing), math.sin(angle) * math.sin(bearing)
        return Direction.of(facing(*to_robot) @ (math.cos(angle), left, up))

    if spell == "frontal":
        person.look_at(ROBOT_M)
    elif spell == "turned":
        person.look_askance(ROBOT_M, _offset(off_robot(TURNED_DEG, sideways_deg), to_robot))
    elif spell == "averted":
        gaze = off_robot(AVERTED_DEG, rng.uniform(0, 360))
        person.look_askance(eyes_m + FAR_M * gaze.vector(), _offset(to_robot, gaze))
    else:
        gaze, eye_share = off_robot(AWAY_DEG, sideways_deg), 1 - rng.uniform(*HEAD_SHARES)
        yaw_deg, pitch_deg = _offset(to_robot, gaze)
        person.look_askance(eyes_m + FAR_M * gaze.vector(), Direction(yaw_deg * eye_share, pitch_deg * eye_share))


def _offset(head: Direction, gaze: Direction) -> Direction:
    return head.moved(-gaze.azimuth_deg, -gaze.elevation_deg)


def _counts(scorer: Scorer, truths: dict[int, _Truth], frame_s: float) -> Result:
    """Every frame that was taken counts, whether or not the daemon said anything about it."""
    messages = [message.fields for message in scorer.heard("people")]
    frames, claims, taken, detected = Counter[str](), Counter[str](), 0, 0
    for t in scorer.capture_times:
        truth = truths.get(round(t / TICK_S))
        taken += truth is not None
        if truth is None or not truth.in_picture:
            continue
        nearest = min(messages, key=lambda fields: abs(fields["t"] - t), default=None)
        entries: list[Entry] = nearest["people"] if nearest and abs(nearest["t"] - t) < frame_s / 2 else []
        entries = [entry for entry in entries if entry["box"] and face_of(entry, [truth.face_m]) is not None]
        frames[truth.spell] += 1
        detected += bool(entries)
        claims[truth.spell] += any(entry["eye_contact"] for entry in entries)
    return {
        "taken_frames": taken,
        "frames": frames.total(),
        "detected_frames": detected,
        "contact_frames": sum(frames[spell] for spell in CONTACT_SPELLS),
        "claims": claims.total(),
        "true_claims": sum(claims[spell] for spell in CONTACT_SPELLS),
        **{f"{spell}_frames": frames[spell] for spell in SPELLS},
        **{f"{spell}_claims": claims[spell] for spell in SPELLS},
    }


SEEING = {"detected": ("detected_frames", "frames"), "in_picture": ("frames", "taken_frames")}

SCENARIO = Scenario(
    partial(play, distances_m=NEAR_DISTANCES_M, spells=len(SPELLS)),
    ratios={
        "precision": ("true_claims", "claims"),
        "recall": ("true_claims", "contact_frames"),
        **SEEING,
        **{f"claimed_when_{spell}": (f"{spell}_claims", f"{spell}_frames") for spell in SPELLS},
    },
    breakdowns=(Breakdown(("precision", "recall", "detected"), BY_SKIN),),
    topics=("people",),
)
DETECTION = Scenario(
    partial(play, distances_m=PARTNER_DISTANCES_M, spells=DETECTION_SPELLS),
    ratios=SEEING,
    breakdowns=(Breakdown(("detected",), BY_SKIN), Breakdown(("detected",), BY_DISTANCE)),
    topics=("people",),
)
