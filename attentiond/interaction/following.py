"""The state VS: find what the partner looks at, points at or shows, and look at it."""

from attentiond.color import NAMED
from attentiond.config import Config
from attentiond.geometry import Direction, clamp, wrap_deg
from attentiond.interaction.goals import ANY_OBJECT, Goal
from attentiond.interaction.look import SCAN_S, Look
from attentiond.interaction.schema import CLEAR_OF_DEG, Cue
from attentiond.interaction.search import ColorSearch
from attentiond.interaction.tables import Event
from attentiond.memory.deixis import Guess, follow
from attentiond.memory.figure import within_reach
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import Person, Referent, Thing, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.selection import focus_on
from attentiond.ray import Ray
from attentiond.view import View

FIXATES_S = 0.7
MAX_SCANS = 3
SURE = 0.6
SCAN_ODDS = {"gaze": 1.0, "pointing": 0.06}
"""The robot looks along the arc first if an unseen target is this likely, beside the best one that it has seen.
A look is over sooner than a gesture, and so leaves less time to make sure."""
SHORT_SHARES = 0.4, 0.6
"""Of half the field of view, across and down."""
SWITCH_ODDS = 2.0
"""On the way to one thing, another must become this much likelier to take its place."""
ALIKE_SEARCH_S = 7.5
STRENGTH = {"gaze": 0, "pointing": 1, "showing": 2}
VERB = {"gaze": "looks at", "pointing": "points at", "showing": "shows"}


class Following:
    def __init__(self, cue: Cue, config: Config) -> None:
        self.cue, self._config = cue, config
        self.outcome: Event | None = None
        self.target: int | None = None
        self._look: Look | None = None
        self._scanning, self._scans, self._scanned_t = False, 0, 0.0
        self._alike: tuple[ColorSearch, float] | None = None
        self._shown: Thing | None = None
        self._alike_look: Look | None = None

    def step(self, memory: WorkingMemory, partner: Person, cue: Cue | None, gaze: Gaze) -> Goal:
        if self._alike is not None:
            return self._find_alike(*self._alike, memory, gaze)
        # The cue is kept when the partner glances back, or when the search takes them out of the picture.
        if cue is not None and STRENGTH[cue.kind] >= STRENGTH[self.cue.kind]:
            self.cue = cue
        held_s = self._look.held_s(memory, gaze) if self._look else 0.0
        if self.cue.shown is not None:
            shown = memory.find(self.cue.shown)
            self._shown = shown if isinstance(shown, Thing) else self._shown
            self._look_at(shown, memory, partner)
        elif not held_s or self._scanning:
            self._follow_ray(memory, partner, held_s, gaze)
        if self._look and not self._scanning and self._look.held_s(memory, gaze) >= FIXATES_S:
            self._finish(memory, partner)
        return Goal(self._look.focus if self._look else focus_on(partner, memory.t, "gives a cue"), ANY_OBJECT)

    def _follow_ray(self, memory: WorkingMemory, partner: Person, held_s: float, gaze: Gaze) -> None:
        """Look at the likeliest target, unless it may well be somewhere along the arc that the robot has not seen."""
        assert memory.candidates is not None
        guess = follow(self._line(), partner.id, memory.candidates, memory.map, self.cue.also)
        best, t = guess.best, memory.t
        odds = SCAN_ODDS["gaze" if self._scans else self.cue.kind]
        doubts = guess.unseen > max(guess.nothing, best.confidence * odds) and self.target is None
        onward = guess.unseen_at and _to_see(guess.unseen_at, memory.view, gaze.line_of_sight)
        can_scan = self._config.camera_turns and self._scans < MAX_SCANS
        reason = self._why_scan(partner)
        if self._look and self._scanning and held_s < SCAN_S and not self._revealed(best, memory):
            if (aim := _clear_of_things(self._look.focus.direction, memory)) != self._look.focus.direction:
                self._look = Look(Focus(Kind.PLACE, aim, None, reason), t)
        elif doubts and can_scan and onward and self._config.head.reaches(memory.view.base.from_room(onward)):
            self._look = Look(Focus(Kind.PLACE, _clear_of_things(onward, memory), None, reason), t)
            self._scanning, self._scans, self._scanned_t = True, self._scans + 1, t
        else:
            self._settle(guess, memory, partner)

    def _line(self) -> Ray:
        assert self.cue.ray is not None
        return self.cue.ray

    def _why_scan(self, partner: Person) -> str:
        return f"searching along the {self.cue.kind} of person {partner.id}"

    def _why(self, partner: Person) -> str:
        return f"is what person {partner.id} {VERB[self.cue.kind]}"

    def _settle(self, guess: Guess, memory: WorkingMemory, partner: Person) -> None:
        best = guess.best
        if best.confidence < guess.nothing:
            self.outcome = self.outcome if self.target else Event.LOST
        elif best.id is None:
            if self._look is None or self._scanning:
                focus = Focus(Kind.PLACE, best.direction, None, f"{best.name} {self._why(partner)}")
                self._look, self._scanning = Look(focus, memory.t), False
        elif best.confidence > SWITCH_ODDS * guess.chances.get(self.target or 0, 0.0):
            self._look_at(memory.find(best.id), memory, partner)

    def _revealed(self, best: Referent, memory: WorkingMemory) -> bool:
        """Whether the look along the arc has already turned up a likely target, and so can end early."""
        thing = memory.find(best.id)
        return isinstance(thing, Thing) and thing.first_t >= self._scanned_t and best.confidence > SURE

    def _look_at(self, target: Person | Thing | None, memory: WorkingMemory, partner: Person) -> None:
        if target is not None and target.id != self.target:
            self._look = Look(focus_on(target, memory.t, self._why(partner)), memory.t)
            self.target, self._scanning = target.id, False
        elif self._look is None:
            self.outcome = Event.LOST

    def _finish(self, memory: WorkingMemory, partner: Person) -> None:
        """As in the paper's Table I, a thing that is held up is taken as a request for another of its colour."""
        shown = self._shown
        if shown is None or not self._config.social.find_alike:
            self.outcome = Event.FOUND
            return

        def eligible(thing: Thing) -> bool:
            return thing.id != shown.id and not within_reach(partner, thing.course.direction)

        self._alike = ColorSearch(NAMED[shown.color.name], self._config, eligible), memory.t + ALIKE_SEARCH_S

    def _find_alike(self, search: ColorSearch, until: float, memory: WorkingMemory, gaze: Gaze) -> Goal:
        if self._alike_look is None:
            focus = search.step(memory, gaze)
            if focus and search.found:
                self._alike_look = Look(focus, memory.t)
            elif memory.t > until or (search.exhausted and not self._config.camera_turns):
                self.outcome = Event.FOUND
            return Goal.for_color(focus, search.wanted)
        if self._alike_look.held_s(memory, gaze) >= FIXATES_S:
            self.outcome = Event.FOUND
        return Goal.for_color(self._alike_look.focus, search.wanted)


def _to_see(place: Direction, view: View, here: Direction) -> Direction:
    """An aim that brings a place well into view. It stops short, and stays high, where things seldom are."""
    across_deg, down_deg = (share * half for share, half in zip(SHORT_SHARES, view.half_fov_deg, strict=True))
    aside_deg, up_deg = (
        wrap_deg(here.azimuth_deg - place.azimuth_deg),
        max(here.elevation_deg, CLEAR_OF_DEG) - place.elevation_deg,
    )
    return place.moved(clamp(aside_deg, -across_deg, across_deg), clamp(up_deg, -down_deg, down_deg))


def _clear_of_things(aim: Direction, memory: WorkingMemory) -> Direction:
    """A head that comes to rest on a thing seems to have chosen it."""
    things = [thing.course.direction for thing in memory.things if thing.conspicuity > 0.5]
    aims = (aim.moved(0.0, up_deg) for up_deg in (0.0, CLEAR_OF_DEG, -CLEAR_OF_DEG))
    return max(aims, key=lambda one: min((0.7 * CLEAR_OF_DEG, *map(one.angle_to, things))))
