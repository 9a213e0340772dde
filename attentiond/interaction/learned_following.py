"""The state VS under a learned policy, which chooses the way to look and what to pick there."""

from attentiond.config import Config
from attentiond.geometry import Direction
from attentiond.interaction.following import Following
from attentiond.interaction.schema import Cue
from attentiond.interaction.tables import Event
from attentiond.learning.gaze_policy import Pick, Plan, Way
from attentiond.memory.deixis import Guess
from attentiond.messages.memories import Person, Referent, WorkingMemory
from attentiond.ray import Ray, unit

ASIDE_DEG = {Way.LEFT: 90.0, Way.RIGHT: -90.0}
DOWNWARD_DEG = -20.0
"""Most things lie lower than a face."""
ASIDE_SIGMAS_DEG = 8.0, 13.0
"""A look to one side sweeps as wide a band as the least certain gaze."""
WORDS = {Way.LEFT: "to the left of", Way.RIGHT: "to the right of", Way.FOLLOW: "along the gaze of"}
WORTH_PICKING = 0.3
"""The least conspicuity of a thing that is picked with no line to speak for it."""


class LearnedFollowing(Following):
    """Pointing and showing are still answered in the built-in way, even if they begin after the look."""

    def __init__(self, cue: Cue, config: Config, plan: Plan) -> None:
        super().__init__(cue, config)
        self.plan = plan
        self.offers: dict[Pick, Referent | None] = dict.fromkeys(Pick)
        """What each pick would have been, when the robot made its own."""

    @property
    def by_policy(self) -> bool:
        return self.cue.kind == "gaze"

    def _line(self) -> Ray:
        gaze = super()._line()
        if self.plan.way is Way.FOLLOW or not self.by_policy:
            return gaze
        aside = Direction(Direction.of(gaze.origin_m).azimuth_deg + ASIDE_DEG[self.plan.way], DOWNWARD_DEG)
        return Ray("gaze", gaze.t, gaze.since_t, gaze.origin_m, aside.vector(), *ASIDE_SIGMAS_DEG)

    def _why_scan(self, partner: Person) -> str:
        if not self.by_policy:
            return super()._why_scan(partner)
        return f"looking {WORDS[self.plan.way]} person {partner.id}, by the learned policy"

    def _why(self, partner: Person) -> str:
        if not self.by_policy:
            return super()._why(partner)
        return f"is picked {WORDS[self.plan.way]} person {partner.id}, by the learned policy"

    def _settle(self, guess: Guess, memory: WorkingMemory, partner: Person) -> None:
        close = guess.best if guess.best.confidence >= guess.nothing else None
        offers = {Pick.CLOSE: close, Pick.FAR: _far_from(self._line(), close, memory), Pick.IGNORE: None}
        offer, before = offers[self.plan.pick], self._look
        if self.plan.pick is Pick.CLOSE or not self.by_policy:
            super()._settle(guess, memory, partner)
        elif self.target is None and offer is not None:
            self._look_at(memory.find(offer.id), memory, partner)
        elif self.target is None:
            self.outcome = Event.LOST
        if self._look is not before or self.outcome:
            self.offers = offers


def _far_from(line: Ray, close: Referent | None, memory: WorkingMemory) -> Referent | None:
    face = unit(line.origin_m)
    aside = line.direction - face * (line.direction @ face)
    others = (
        thing
        for thing in memory.things
        if thing.conspicuity > WORTH_PICKING
        and (close is None or thing.id != close.id)
        and thing.course.direction.vector() @ aside > 0
    )
    far = max(others, key=lambda thing: thing.conspicuity, default=None)
    return Referent("object", far.id, far.name, far.course.direction, 0.0) if far else None
