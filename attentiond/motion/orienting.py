"""The look that answers a surprise. It stays with the cause, which seldom keeps still."""

from dataclasses import replace

import numpy as np

from attentiond.geometry import wrap_deg
from attentiond.memory import grid
from attentiond.memory.engagement import WALKING_M_S
from attentiond.memory.figure import gestures_at
from attentiond.memory.pointers import FASTEST_DEG_S, FLIGHT_S, SAME_COLOR
from attentiond.messages.intentions import ORIENTING_S, Focus, Kind, Surprise
from attentiond.messages.memories import Thing, WorkingMemory
from attentiond.motion.selection import focus_on

REACH_DEG, MAX_REACH_DEG = 10.0, 45.0
FRESH_S = 0.12
CARRIES_ON_S = 0.2


class Orienting:
    def __init__(self, surprise: Surprise, now: float) -> None:
        self.focus = Focus(Kind.PLACE, surprise.direction, None, f"surprised by sudden {surprise.modality}")
        self.until = now + ORIENTING_S
        self._surprise, self._seen_t = surprise, surprise.t
        self._thing: Thing | None = None
        self._known: set[int] | None = None

    def follow(self, memory: WorkingMemory) -> None:
        """Go with the person whose motion it was, or else with the thing that moved, or else with the motion."""
        if self.focus.target is not None:
            return
        here, t = self.focus.direction, memory.t
        if self._known is None:
            self._known = {person.id for person in memory.people}
        for person in memory.people:
            # The surprise may have come before their face was found.
            theirs = person.id not in self._known and gestures_at(person, self._surprise.direction)
            walks = self._thing is None and person.attention.speed_m_s > WALKING_M_S and gestures_at(person, here)
            if person.box and (theirs or walks):
                self.focus = focus_on(person, t, "moved suddenly")
                return
        # The head's own turn blinds it for a few frames, in which a falling thing gets far.
        reach_deg = min(REACH_DEG + FASTEST_DEG_S * (t - self._seen_t), MAX_REACH_DEG)
        thing = self._mover(memory, reach_deg)
        if thing is not None and t - thing.course.t < FRESH_S:
            self._thing, self._seen_t, direction = thing, t, thing.course.at(t)
        else:
            direction, cells = grid.centroid(np.where(memory.map.motion > 0.5, 1.0, 0.0), here, reach_deg)
            if cells:
                self._seen_t = t
            elif thing is not None:  # out of sight, as when it falls out of the picture: go where it was heading
                direction = thing.course.at(min(t, thing.course.t + CARRIES_ON_S))
        self.focus = replace(self.focus, direction=direction)

    def _mover(self, memory: WorkingMemory, reach_deg: float) -> Thing | None:
        """A thing that was lost in flight is often not known again where it lands, but turns up as a new one."""

        def is_near(thing: Thing) -> bool:
            return thing.course.direction.angle_to(self.focus.direction) < reach_deg

        if (before := self._thing) is None:
            moved = (thing for thing in memory.things if thing.moved_t >= self._surprise.t and is_near(thing))
            return max(moved, key=lambda thing: thing.saliency, default=None)
        landed = [thing for thing in memory.things if _may_have_become(before, thing) and is_near(thing)]
        same = memory.find(before.id)
        known = [same] if isinstance(same, Thing) else []
        return max(known + landed, key=lambda thing: thing.course.t, default=None)


def _may_have_become(lost: Thing, new: Thing) -> bool:
    """Whether a new thing is of its colour, and lies below the way that it was going."""
    if new.first_t <= lost.course.t or new.color.difference(lost.color) >= SAME_COLOR:
        return False
    was, there, (sideways_deg_s, _) = lost.course.direction, new.course.direction, lost.course.velocity_deg_s
    carried_deg = sideways_deg_s * min(new.first_t - lost.course.t, FLIGHT_S)
    aside_deg = wrap_deg(there.azimuth_deg - was.azimuth_deg - carried_deg / 2)
    return abs(aside_deg) < abs(carried_deg) / 2 + REACH_DEG and there.elevation_deg < was.elevation_deg
