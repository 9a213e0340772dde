"""Manners: the mode that a client chose, glances at newcomers, and not staring."""

import math
import random
from dataclasses import replace

from attentiond.config import Config, Mode
from attentiond.geometry import Direction, clamp
from attentiond.interaction.conversing import Conversing
from attentiond.interaction.exchange import Exchange
from attentiond.interaction.goals import ABSORPTION, Goal
from attentiond.interaction.look import Look
from attentiond.interaction.tables import State
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import Person, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.selection import focus_on

GLANCE_S = 0.6
NEWCOMER_S = 3.0
"""Somebody who came in while the robot was busy is still owed a glance for this long."""
ALREADY_THERE_S = 1.5
"""Those who are found this soon after the partner came with them."""

MUTUAL_GAZE_S, AVERTS_S = (5.0, 7.0), 0.7
"""A listener looks away for about one second in seven, the turn of the head included."""
SPEAKER_AVERTS_S = 1.7
LATER_BY_S = {"robot": -3.0, "open": 0.0, "theirs": 5.0}
"""A speaker looks away for two seconds in five. A listening robot puts it off, since its motors hide the words."""
AVERT_ASIDE_DEG, AVERT_DOWN_DEG = (7.0, 11.0), 4.0
"""Little enough to keep the partner in view."""
HANDS_BELOW_FACE_M = 0.6
HANDS_S, HANDS_EVERY_S = 1.3, 8.0
STILL_DEG_S = 5.0
DROOPS_DEG = -25.0


class Manners:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.exchange = Exchange(config)
        self._conversing = Conversing(config)
        self._interlocutor: int | None = None
        self.mode: Mode = config.social.mode
        self._kept: int | None = None
        """The person whom the robot stays on or follows."""
        self._met: dict[int, float] = {}
        self._greeted: set[int] = set()
        self._aside: tuple[Look, float] | None = None
        self._random = random.Random(0)
        self._gazed_at: int | None = None
        self._avert_t = self._hands_t = 0.0

    @property
    def partner(self) -> int | None:
        return self._kept if self._kept in self._met else self._interlocutor or self.exchange.partner

    @property
    def resting(self) -> Goal | None:
        """The goal of a mode that does not depend on what is seen."""
        if self.mode not in ("idle", "sleep"):
            return None
        pan, tilt = self._config.head.pan, self._config.head.tilt
        elevation_deg = clamp(DROOPS_DEG if self.mode == "sleep" else 0.0, tilt.min_deg, tilt.max_deg)
        direction = Direction(clamp(0.0, pan.min_deg, pan.max_deg), elevation_deg)
        reason = "asleep" if self.mode == "sleep" else "idle"
        return Goal(Focus(Kind.COMMAND, direction, None, reason, on_base=True), absorption=0.0)

    def set_mode(self, mode: Mode, person: int | None) -> None:
        self.mode, self._kept = mode, person or (self.partner if mode == "stay_on_partner" else None)
        self.break_off()

    def break_off(self) -> None:
        self.exchange.break_off()
        self._aside = self._gazed_at = self._interlocutor = None

    def step(self, memory: WorkingMemory, gaze: Gaze) -> Goal:
        self._met = {person.id: self._met.get(person.id, memory.t) for person in memory.people}
        self._greeted &= set(self._met)
        self._interlocutor = None
        if self.mode == "glance_and_return":
            if (focus := self._conversing.step(memory, gaze)) and self._talk_comes_first(focus, memory):
                self.exchange.break_off()
                self._interlocutor = focus.target
                return self._politely(Goal(focus, absorption=ABSORPTION[State.RA]), memory, gaze)
            goal = self.exchange.step(memory, gaze)
            if self.exchange.machine.state in (State.RA, State.AJA):
                return self._politely(goal, memory, gaze)
        elif self.mode in ("stay_on_partner", "follow"):
            if person := self._kept_person(memory):
                why = "is followed" if self.mode == "follow" else "is the partner"
                goal = Goal(focus_on(person, memory.t, why), absorption=0.0)
                return goal if self.mode == "follow" else self._politely(goal, memory, gaze)
            goal = Goal()
        else:
            goal = Goal()
        self._aside = self._gazed_at = None
        return goal

    def _talk_comes_first(self, focus: Focus, memory: WorkingMemory) -> bool:
        """Talkers glance about, and at each other. Only one who is alone with the robot has their gaze followed."""
        gestures = any(one.attention.pointing or one.attention.showing for one in memory.people)
        if gestures or (self.exchange.cue in ("pointing", "showing") and self.exchange.machine.state is State.VS):
            return False
        return len(memory.people) > 1 or focus.target != self.exchange.partner

    def _kept_person(self, memory: WorkingMemory) -> Person | None:
        """Somebody who is followed is waited for. A partner who leaves is replaced."""
        person = next((person for person in memory.people if person.id == self._kept), None)
        if person is None and self.mode == "stay_on_partner":
            person = max(memory.people, key=lambda one: one.attention.level + one.saliency, default=None)
            self._kept = person.id if person else None
        return person

    def _politely(self, goal: Goal, memory: WorkingMemory, gaze: Gaze) -> Goal:
        """Look at the partner, but not without a break."""
        t, partner = memory.t, memory.find(self.partner)
        if self._aside is not None and self._gazed_at in (None, self.partner):
            look, dwell_s = self._aside
            if look.held_s(memory, gaze) < dwell_s:
                return replace(goal, focus=look.focus)
            self._gazed_at = None
        self._aside = None
        if not isinstance(partner, Person):
            return goal
        talk = memory.turn.state if memory.turn else "open"
        if self._gazed_at != partner.id or partner.course.speed_deg_s > STILL_DEG_S:
            self._gazed_at, self._avert_t = partner.id, t + self._random.uniform(*MUTUAL_GAZE_S)
        if self.mode == "glance_and_return" and (newcomer := self._newcomer(memory, partner.id)):
            self._greeted.add(newcomer.id)
            self._aside = Look(focus_on(newcomer, t, "has just come in"), t), GLANCE_S
        elif self.mode == "glance_and_return" and t >= self._hands_t and (hands := self._hidden_hands(partner, memory)):
            self._aside, self._hands_t = (Look(hands, t), HANDS_S), t + HANDS_EVERY_S
        elif t >= self._avert_t + LATER_BY_S[talk] and self._config.social.avert_gaze:
            aside_deg = self._random.choice((-1, 1)) * self._random.uniform(*AVERT_ASIDE_DEG)
            away = partner.course.direction.moved(aside_deg, -AVERT_DOWN_DEG)
            self._aside = (
                Look(Focus(Kind.PLACE, away, None, f"averting the gaze from person {partner.id}"), t),
                SPEAKER_AVERTS_S if talk == "robot" else AVERTS_S,
            )
        return replace(goal, focus=self._aside[0].focus) if self._aside else goal

    def _hidden_hands(self, partner: Person, memory: WorkingMemory) -> Focus | None:
        """Somebody close by gestures below the picture's edge. A look that takes in their hands keeps their face."""
        half_deg, attention = memory.view.half_fov_deg[1], partner.attention
        cut_off = math.degrees(math.atan2(HANDS_BELOW_FACE_M, partner.rough_distance_m)) > half_deg
        if not (cut_off and attention.gesturing and self._config.camera_turns):
            return None
        lower = partner.course.direction.moved(0.0, -half_deg / 2)
        return Focus(Kind.PLACE, lower, None, f"the hands of person {partner.id} are moving")

    def _newcomer(self, memory: WorkingMemory, partner: int) -> Person | None:
        since_t = max(memory.t - NEWCOMER_S, self._met[partner] + ALREADY_THERE_S)
        return next((one for one in memory.people if self._met[one.id] > since_t and one.id not in self._greeted), None)
