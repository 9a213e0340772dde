"""One deliberate look, and how long the camera has had of it."""

from attentiond.messages.intentions import Focus
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Gaze

ON_TARGET_DEG = 3.0
PATIENCE_S = 3.0
"""A look that the head has not got to by then, say because of a surprise, counts as made."""
SCAN_S = 0.25
"""A view must be held this long for its things to be segmented twice."""


class Look:
    def __init__(self, focus: Focus, t: float) -> None:
        self.focus = focus
        self._asked_t = t
        self._arrived_t: float | None = None

    def held_s(self, memory: WorkingMemory, gaze: Gaze) -> float:
        """Counted to the capture of the newest frame, so that what the look shows is already in memory."""
        if self._arrived_t is None:
            target = memory.find(self.focus.target)
            direction = target.course.at(gaze.t) if target else self.focus.direction
            there = gaze.arrived and gaze.line_of_sight.angle_to(direction) < ON_TARGET_DEG
            if not there and memory.t - self._asked_t < PATIENCE_S:
                return 0.0
            self._arrived_t = gaze.t
        return max(memory.t - self._arrived_t, 0.0)
