"""The attention schema (Lanillos 2015, section IV-B): whose attention is where, and what it would take to move it.

The robot and each person are described alike, by a focus and a goal, in the robot's own frame.
"""

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

import numpy as np

from attentiond.config import Config
from attentiond.geometry import Direction, wrap_deg
from attentiond.interaction.state_machine import Evidence
from attentiond.interaction.tables import Emission
from attentiond.memory.deixis import Candidate, Candidates, candidate_of, density, drawn_to, follow
from attentiond.memory.engagement import WALKING_M_S
from attentiond.messages.memories import Person, Thing, WorkingMemory
from attentiond.ray import Ray, unit

ADDRESSED_S = 5.0
"""A gesture is meant for the robot if they looked at it this lately."""
OSTENSIVE_S, OSTENSIVE_LEVEL = 1.6, 0.35
"""A look is meant for the robot only if it comes straight after holding its eye."""
TOO_SOON_S = 0.9
GAZE_HELD_S = 0.25
MIN_GAZE_SHIFT_DEG = 12.0
FOLLOWED_CHANCE = 0.12

CLEAR_OF_DEG = 10.0
"""A head's aim cannot be read more finely than this."""
MIN_RESPONSE = 0.08

IDLE_SHARE, IDLE_PER_DEG2 = 0.6, 1 / (110 * 45)
"""Of the looks that nobody prompted, these go to nothing that the robot knows, anywhere ahead of the person."""


@dataclass(frozen=True, slots=True)
class Cue:
    """An act by which a person directs attention."""

    kind: Literal["gaze", "pointing", "showing"]
    since_t: float
    ray: Ray | None = None
    also: Ray | None = None
    """The gaze of somebody who points."""
    shown: int | None = None


@dataclass(frozen=True, slots=True)
class AttentionState:
    goal: Emission
    focus: int | None
    """A person's or a thing's id."""


def cue_of(person: Person, t: float, reads_gaze: bool) -> Cue | None:
    attention = person.attention
    looks_away = reads_gaze and attention.contact is not None and attention.contact < 0.5
    gaze = attention.gaze if looks_away else None
    if t - attention.contact_t > ADDRESSED_S or attention.speed_m_s > WALKING_M_S:
        return None
    if attention.showing:
        return Cue("showing", attention.showing_since_t, shown=attention.showing.id)
    if attention.pointing:
        return Cue("pointing", attention.pointing.since_t, attention.pointing, gaze)
    # An arm that is on its way will say more than the eyes do.
    if gaze is None or attention.gesturing or attention.level < OSTENSIVE_LEVEL:
        return None
    ostensive = gaze.since_t - attention.contact_t < OSTENSIVE_S and gaze.t - gaze.since_t >= GAZE_HELD_S
    shifted = gaze.direction @ unit(-gaze.origin_m) < math.cos(math.radians(MIN_GAZE_SHIFT_DEG))
    return Cue("gaze", attention.contact_t, gaze) if ostensive and shifted else None


def shares_focus(person: Person, own: AttentionState, memory: WorkingMemory) -> bool:
    """Whether they look at the thing that the robot looks at."""
    attention = person.attention
    if own.focus is None or attention.gaze is None or attention.contact is None or attention.contact > 0.5:
        return False
    guess = follow(attention.gaze, person.id, memory.candidates or Candidates(memory), memory.map)
    return guess.chances.get(own.focus, 0.0) > FOLLOWED_CHANCE


def evidence_of(person: Person, t: float, cue: Cue | None, follows: bool) -> Evidence | None:
    """What they seem to be doing, as soft evidence. None while they are out of view, or have only just looked away."""
    contact = person.attention.contact
    if person.box is None or contact is None:
        return None
    if follows:
        return {Emission.GF: 0.7, Emission.DF: 0.3}
    if cue is not None:
        return {Emission.DF: 1.0}
    if contact < 0.5 and t - person.attention.contact_t < (OSTENSIVE_S if person.attention.gesturing else TOO_SOON_S):
        return None
    return {Emission.EN: contact, Emission.FV: 1 - contact}


def chance_looks_at(person: Person, target: Candidate, memory: WorkingMemory, led: float) -> float:
    """That they look at the target. `led` is the chance, before their gaze was read, that the robot led them there."""
    ray, contact = person.attention.gaze, person.attention.contact
    if ray is None or contact is None or contact > 0.5 or person.box is None:
        return 0.0
    meant, known = Candidates(memory, [target]), memory.candidates or Candidates(memory)
    if_there = float((meant.ranges * density(ray, meant.points_m)).sum() / (meant.ranges.sum() + 1e-9))
    rivals = drawn_to(ray, person.id, known)
    rivals[[not _distinct(one, target) for one in known.all]] = 0
    own = float(drawn_to(ray, person.id, meant).sum())
    unprompted = (1 - IDLE_SHARE) / (own + float(rivals.sum()) + 1e-9)
    there = (led + (1 - led) * unprompted * own) * if_there
    elsewhere = unprompted * float((rivals * density(ray, known.points_m)).sum()) + IDLE_SHARE * IDLE_PER_DEG2
    return there / (there + (1 - led) * elsewhere)


def legibility(person: Person, target: Candidate, memory: WorkingMemory) -> float:
    """The chance that somebody who follows the robot's look at a target ends up on it, and on nothing beside it."""
    direction, face_m = target.referent.direction, person.face_m
    if direction.angle_to(person.course.direction) <= CLEAR_OF_DEG:
        return 0.0
    to_target = unit(direction.vector() * target.range_m - face_m)
    in_front = float(np.interp(to_target @ unit(-face_m), (-0.6, 0.0), (0.1, 1.0)))
    beside = (thing for thing in memory.things if thing.course.direction.angle_to(direction) < CLEAR_OF_DEG)
    rivals = sum(one.saliency for one in map(candidate_of, beside) if _distinct(one, target))
    return in_front * target.saliency / (target.saliency + rivals + 1e-6)


def _distinct(one: Candidate, target: Candidate) -> bool:
    """A target that is only a direction stands for whatever is there."""
    if target.referent.id is not None:
        return one.referent.id != target.referent.id
    return one.referent.direction.angle_to(target.referent.direction) > CLEAR_OF_DEG / 2


def predicted_response(partner: Person, thing: Thing, memory: WorkingMemory, config: Config) -> float:
    """The chance that, were the robot to look at a thing, the partner would be seen to look at it too."""
    direction = thing.course.direction
    if not config.head.reaches(memory.view.base.from_room(direction)):
        return 0.0
    seen_to = 1.0 if not config.camera_turns or _in_view_from(direction, partner, memory) else 0.7
    return thing.conspicuity**2 * legibility(partner, candidate_of(thing), memory) * seen_to


def best_to_share(partner: Person, memory: WorkingMemory, config: Config, tried: Container[int]) -> Thing | None:
    responses = [
        (predicted_response(partner, thing, memory, config) * (0.25 if thing.id in tried else 1.0), thing)
        for thing in memory.things
        if thing.conspicuity**2 > MIN_RESPONSE
    ]
    response, thing = max(responses, key=lambda pair: pair[0], default=(0.0, None))
    return thing if response > MIN_RESPONSE else None


def _in_view_from(aim: Direction, partner: Person, memory: WorkingMemory) -> bool:
    angles = zip(aim, partner.course.direction, memory.view.half_fov_deg, strict=True)
    return all(abs(wrap_deg(there - face)) < 0.85 * half_deg for there, face, half_deg in angles)
