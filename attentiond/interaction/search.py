"""Visual search for a colour: first what is in view, then what is remembered, then the most informative view."""

from collections.abc import Callable

from attentiond.color import Color
from attentiond.config import Config
from attentiond.interaction.look import SCAN_S, Look
from attentiond.memory.information import most_informative_view
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import Thing, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.selection import focus_on

FRESH_S = 0.6
"""A thing that was seen this lately is in view."""
GOOD_MATCH = 0.35
"""Conspicuity times likeness. A poorer match, such as a dull book, is settled for only if nothing better turns up."""
SEEN_ENOUGH = 0.12
"""When no view is more unknown than this, there is nowhere better to look."""


class ColorSearch:
    def __init__(self, wanted: Color, config: Config, eligible: Callable[[Thing], bool] = lambda thing: True) -> None:
        self.wanted, self._config, self._eligible = wanted, config, eligible
        self.found: Thing | None = None
        self.exhausted = not config.camera_turns
        """Whether all that can be seen has been."""
        self._look: Look | None = None
        self._checked: set[int] = set()

    def step(self, memory: WorkingMemory, gaze: Gaze) -> Focus | None:
        """Where to look now. None leaves it to free view, under the search's attentional set."""
        t, name = memory.t, self.wanted.name
        matches = [thing for thing in memory.things if thing.color.matches(self.wanted) and self._eligible(thing)]
        matches = sorted((thing for thing in matches if self.exhausted or self._fit(thing) > GOOD_MATCH), key=self._fit)
        self.found = next((thing for thing in reversed(matches) if t - thing.course.t < FRESH_S), None)
        if self.found:
            return focus_on(self.found, t, f"ends the search for {name}")
        if not (self._config.camera_turns and self._config.faculties.informed_search):
            return None
        if self._look is None or self._look.held_s(memory, gaze) >= SCAN_S:
            if remembered := next((thing for thing in reversed(matches) if thing.id not in self._checked), None):
                self._checked.add(remembered.id)
                self._look = Look(focus_on(remembered, t, f"is remembered, in the search for {name}"), t)
            else:
                view, unknown = most_informative_view(memory.map, memory.view, self._config.head, gaze.line_of_sight)
                self.exhausted |= unknown < SEEN_ENOUGH
                self._look = Look(Focus(Kind.PLACE, view, None, f"searching for {name}"), t)
        return self._look.focus

    def _fit(self, thing: Thing) -> float:
        return thing.conspicuity * thing.color.likeness(self.wanted)
