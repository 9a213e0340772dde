"""Reading one person: eye contact, what they look at, point at and hold up, and how engaged they are."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from attentiond.bodies.body import Body, Hand
from attentiond.geometry import Direction
from attentiond.memory.deixis import Candidates, follow
from attentiond.memory.engagement import EngagementFilter, attends
from attentiond.memory.figure import may_be_worn, moves_arms
from attentiond.memory.gaze import GazeFilter, PointingFilter
from attentiond.messages.memories import Attention, Person, Referent, Thing, WorkingMemory
from attentiond.messages.percepts import PersonSighting
from attentiond.view import View

STALE_S = 0.7
GESTURE_PAUSE_S = 0.7
"""Long enough for an arm that has stopped to be read as pointing or showing."""
SPEED_SMOOTHING_S = 0.4
IN_HAND_M = 0.2
CAME_WITH_HAND_S = 2.0
"""A held thing moved, or first appeared, this shortly before the hand stopped. What is merely behind a hand did not."""
SHOWN_FOR_S = 0.35
STEADY_M_S = 0.3
HELD_CONSPICUITY = 0.6
VIVID, SMALLEST_M = 0.13, 0.05
FINGER_SEEN = 0.8
HAND_FADES_S = 1.5


class Reader:
    def __init__(self) -> None:
        self._gaze, self._pointing, self._engagement = GazeFilter(), PointingFilter(), EngagementFilter()
        self._body: tuple[float, Body] | None = None
        self._holding: tuple[int, float] | None = None
        """A thing's id, and since when it has been in a raised hand."""
        self._t: float | None = None
        self._speed_m_s = 0.0
        self._contact_t = self._gestured_t = -math.inf
        self.attention = Attention()

    def update(
        self, memory: WorkingMemory, person: Person, sighting: PersonSighting | None, candidates: Candidates
    ) -> Attention:
        """Take in one frame. `sighting` is None if the person was not measured in it."""
        t, ego_map = memory.t, memory.map
        if moves_arms(person, self.attention.gesturing, ego_map.motion):
            self._gestured_t = t
        if sighting is None:
            if t - person.course.t > STALE_S:
                self._holding = None
                self.attention = Attention(
                    engagement=self._engagement.state, level=self._engagement.level, contact_t=self._contact_t
                )
            self.attention = replace(self.attention, gesturing=t - self._gestured_t < GESTURE_PAUSE_S)
            return self.attention
        dt, self._t = min(t - (self._t or t), STALE_S), t
        self._gaze.update(t, sighting.face, person.face_m, memory.view)
        if sighting.body is not None:
            self._body = t, sighting.body
            self._pointing.update(t, sighting.body.pointing)
        body = self._body[1] if self._body and t - self._body[0] < HAND_FADES_S else None
        holding = self._held(t, memory.view, person, body, memory.things)
        gaze, pointing = self._gaze.ray, None if self._holding else self._pointing.steady(t)
        contact = attends(self._gaze.eye_contact, sighting.face)
        if contact > 0.5:
            self._contact_t = t
        speed_m_s = math.radians(person.course.speed_deg_s) * person.rough_distance_m
        self._speed_m_s += (speed_m_s - self._speed_m_s) * -math.expm1(-dt / SPEED_SMOOTHING_S)
        self._engagement.update(dt, 1.0 if pointing or holding else contact, person.rough_distance_m, self._speed_m_s)

        if self._gaze.eye_contact:
            looking_at: Referent | None = Referent("robot", None, None, Direction(0.0, 0.0), contact)
        else:
            looking_at = follow(gaze, person.id, candidates, ego_map).best if gaze else None
        averted = None if contact > 0.5 else gaze
        self.attention = Attention(
            engagement=self._engagement.state,
            level=self._engagement.level,
            eye_contact=self._gaze.eye_contact,
            contact=contact,
            contact_t=self._contact_t,
            speed_m_s=self._speed_m_s,
            gesturing=t - self._gestured_t < GESTURE_PAUSE_S,
            body_yaw_deg=body.yaw_deg if body else None,
            gaze=gaze,
            pointing=pointing,
            looking_at=looking_at,
            pointing_at=follow(pointing, person.id, candidates, ego_map, averted).best if pointing else None,
            showing=holding,
            showing_since_t=self._holding[1] if self._holding else t,
        )
        return self.attention

    def _held(
        self, t: float, view: View, person: Person, body: Body | None, things: Sequence[Thing]
    ) -> Referent | None:
        """The thing in a raised hand, once it has been held still for a moment."""
        held_id = self._holding[0] if self._holding else None
        grips = [
            (_grip(thing, hand, body, view, t, thing.id == held_id), thing)
            for hand in (body.hands if body else ())
            if body and hand.raised
            for thing in things
            if not may_be_worn(person, thing.course.direction, thing.color)
        ]
        score, thing = max(grips, key=lambda pair: pair[0], default=(0.0, None))
        if thing is None or not score:
            self._holding = None
            return None
        if self._holding is None or thing.id != held_id:
            self._holding = thing.id, t
        if t - self._holding[1] < SHOWN_FOR_S:
            return None
        return Referent("object", thing.id, thing.name, thing.course.direction, min(score, 1.0))


def _grip(thing: Thing, hand: Hand, body: Body, view: View, t: float, already: bool) -> float:
    """How surely a thing is in a hand, or 0."""
    if thing.conspicuity < HELD_CONSPICUITY or t - thing.course.t > STALE_S:
        return 0.0
    palm, m_per_deg = view.apparent(np.array(hand.center_m)), math.radians(math.hypot(*hand.center_m))
    apart_m = palm.angle_to(thing.course.direction) * m_per_deg
    if apart_m > IN_HAND_M:
        return 0.0
    above_m = (thing.course.direction.elevation_deg - palm.elevation_deg) * m_per_deg
    plainly = thing.color.saturation > VIVID and min(thing.size_deg) * m_per_deg > SMALLEST_M and above_m > apart_m / 2
    moved = t - thing.moved_t < CAME_WITH_HAND_S
    came = moved or (plainly and t - thing.first_t < CAME_WITH_HAND_S)
    # Fingers under a thing can look as if they point.
    points = body.pointing is not None and body.pointing.confidence > FINGER_SEEN and not (plainly and moved)
    steady = thing.course.speed_deg_s * m_per_deg < STEADY_M_S
    return thing.conspicuity * (1.5 - apart_m / IN_HAND_M) if already or (came and steady and not points) else 0.0
