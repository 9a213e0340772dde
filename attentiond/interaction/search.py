"""Visual search for a colour: first what is in view, then what is remembered, then the most informative view."""

from attentiond.color import Color
from attentiond.config import Config, Weights
from attentiond.geometry import Direction
from attentiond.memory.information import most_informative_view
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import Thing, WorkingMemory
from attentiond.motion.selection import focus_on

FRESH_S = 0.6
"""A thing that was seen this lately is in view."""
LOOK_S = 0.35
"""How long the camera must rest on a view for its things to be segmented twice."""
RESTING_DEG = 2.0
PATIENCE_S = 3.0


def search_weights(color: str) -> Weights:
    """The attentional set of a search: the colour counts, and little else."""
    return Weights(
        color_bias=6, color_contrast=1, intensity=0.2, orientation=0.2, motion=0.3, faces=0, bias_color=color
    )


class ColorSearch:
    def __init__(self, color: str, config: Config) -> None:
        self._name, self._wanted, self._config = color, Color.parse(color), config
        self.found: Thing | None = None
        self._looking: Focus | None = None
        self._since = self._resting_since = 0.0
        self._axis = Direction(0.0, 0.0)
        self._checked: set[int] = set()

    def step(self, memory: WorkingMemory, gaze: Direction) -> Focus | None:
        """Where to look now. None where the camera cannot turn, and nothing in its view will do."""
        t = memory.t
        matches = [thing for thing in memory.things if thing.color.matches(self._wanted)]
        matches.sort(key=lambda thing: -thing.saliency * thing.color.likeness(self._wanted))
        self.found = next((thing for thing in matches if t - thing.course.t < FRESH_S), None)
        if self.found:
            return focus_on(self.found, t, f"ends the search for {self._name}")
        if self._config.camera_turns and self._has_looked(memory):
            remembered = next((thing for thing in matches if thing.id not in self._checked), None)
            if remembered:
                self._checked.add(remembered.id)
                self._looking = focus_on(remembered, t, f"is remembered, in the search for {self._name}")
            else:
                direction, _ = most_informative_view(memory.map, memory.view, self._config.head, gaze)
                self._looking = Focus(Kind.PLACE, direction, None, f"searching for {self._name}")
            self._since = self._resting_since = t
        return self._looking

    def _has_looked(self, memory: WorkingMemory) -> bool:
        axis = memory.view.axis
        if axis.angle_to(self._axis) > RESTING_DEG:
            self._axis, self._resting_since = axis, memory.t
        rested = memory.t - self._resting_since > LOOK_S and memory.t - self._since > 2 * LOOK_S
        return self._looking is None or rested or memory.t - self._since > PATIENCE_S
