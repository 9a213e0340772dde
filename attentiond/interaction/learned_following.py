"""The state VS under a learned policy, which chooses the way to look and what to pick there."""

from attentiond.config import Config
from attentiond.geometry import Direction
from attentiond.interaction.following import Following
from attentiond.interaction.schema import Cue
from attentiond.interaction.tables import Event
from attentiond.learning.gaze_policy import Pick, Plan, Way
from attentiond.memory.deixis import Guess, follow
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
        self.offers: dict[Plan, Referent | None] = {Plan(plan.way, pick): None for pick in Pick}
        """What each plan would have picked, when the robot made its own pick, as far as it could tell."""

    @property
    def by_policy(self) -> bool:
        return self.cue.kind == "gaze"

    def _line(self) -> Ray:
        return self._line_of(self.plan.way if self.by_policy else Way.FOLLOW)

    def _line_of(self, way: Way) -> Ray:
        gaze = super()._line()
        if way is Way.FOLLOW:
            return gaze
        aside = Direction(Direction.of(gaze.origin_m).azimuth_deg + ASIDE_DEG[way], DOWNWARD_DEG)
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
        offers = _offers(self.plan.way, self._line(), guess, memory)
        offer, before = offers[self.plan], self._look
        if self.plan.pick is Pick.CLOSE or not self.by_policy:
            super()._settle(guess, memory, partner)
        elif self.target is None and offer is not None:
            self._look_at(memory.find(offer.id), memory, partner)
        elif self.target is None:
            self.outcome = Event.LOST
        if self._look is not before or self.outcome:
            self.offers = offers | self._offers_of_other_ways(memory, partner)

    def _offers_of_other_ways(self, memory: WorkingMemory, partner: Person) -> dict[Plan, Referent]:
        """Only what they would have picked with no search. Else a way would be blamed for what it was not let see."""
        assert memory.candidates is not None
        offers: dict[Plan, Referent] = {}
        for way in (way for way in Way if way is not self.plan.way):
            guess = follow(line := self._line_of(way), partner.id, memory.candidates, memory.map, self.cue.also)
            if guess.unseen <= max(guess.nothing, guess.best.confidence):
                offers |= {plan: offer for plan, offer in _offers(way, line, guess, memory).items() if offer}
        return offers


def _offers(way: Way, line: Ray, guess: Guess, memory: WorkingMemory) -> dict[Plan, Referent | None]:
    close = guess.best if guess.best.confidence >= guess.nothing else None
    far = _far_from(line, close, memory)
    return {Plan(way, Pick.CLOSE): close, Plan(way, Pick.FAR): far, Plan(way, Pick.IGNORE): None}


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
