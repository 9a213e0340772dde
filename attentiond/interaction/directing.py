"""The command `direct_attention`: act as the inverse model says, check where the person looks, and try again."""

import math
from collections.abc import Iterator
from dataclasses import replace

from attentiond.commands import DirectAttention
from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.interaction import influence, schema
from attentiond.interaction.goals import Goal
from attentiond.interaction.influence import CHECKS_S, Standing
from attentiond.interaction.look import Look
from attentiond.interaction.naming import known
from attentiond.memory.deixis import Candidate, candidate_of, place_candidate
from attentiond.messages.directing import Behaviour, DirectingNews, Progress
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import Person, Thing, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.controller import turn_s
from attentiond.motion.selection import describe

SURE, SURE_FOR_S = 0.8, 0.2
"""Their attention is there once this has been likely for this long. A gaze that sweeps past is over sooner."""
LEAST_LEGIBLE = 0.2
"""A client may know better than the robot that its target can be made out."""
ANSWERS_S = 1.3
"""A look that begins longer than this after the head came to the target is no answer to the turn."""
UNSEEN_ANSWER_S = 3.0
"""A face that was out of sight may have turned at any time. This long after the turn, an answer would be over."""


class Directing:
    def __init__(
        self,
        command: DirectAttention,
        focus: Focus,
        memory: WorkingMemory | None,
        gaze: Gaze | None,
        partner: int | None,
        config: Config,
    ) -> None:
        if not config.faculties.gaze_inference:
            raise AttentiondError("direct_attention has to see where people look: set faculties.gaze_inference")
        if memory is None or gaze is None:
            raise AttentiondError("no picture has come yet")
        if not config.head.reaches(memory.view.base.from_room(focus.direction)):
            raise AttentiondError("the head cannot turn as far as that target")
        person = _addressee(command.person, focus.target, memory, partner)
        self.person, self._hold_s = person.id, command.hold_s
        self.ends_t: float | None = None
        """Once there is an outcome, when the head is given back."""
        self._focus = replace(focus, reason=f"directing person {self.person}: {focus.reason}")
        self.goal = Goal(self._face(person))
        range_m = math.hypot(*command.position_m) if command.position_m else None
        self._target: Candidate = place_candidate(focus.direction, range_m)
        self._behaviour: Behaviour | None = None
        self._look = Look(self._face(person), memory.t)
        self._look.held_s(memory, gaze)  # a head that already faces them has no turn to wait for
        self._showing = False
        self._attempts = 0
        self._pending, self._waited_s, self._t = 0.0, 0.0, memory.t
        self._turn_t, self._answer_by_t = math.inf, -math.inf
        self._contact_t: float | None = None
        self._sure_t: float | None = None

    def news(self, t: float, event: Progress, chance: float | None = None) -> DirectingNews:
        behaviour = self._behaviour if event == "trying" else None
        rounded = None if chance is None else round(chance, 3)
        return DirectingNews(t, event, self.person, self._focus.target, self._attempts, behaviour, rounded)

    def step(self, memory: WorkingMemory, gaze: Gaze, now: float, until: float) -> Iterator[DirectingNews]:
        person, target = memory.find(self.person), memory.find(self._focus.target)
        if not isinstance(person, Person):
            self.ends_t = now
            yield self.news(now, "person_left")
            return
        if target is not None:  # one that memory has lost is taken to be where it was
            self._target, self._focus = candidate_of(target), replace(self._focus, direction=target.course.direction)
        held_s = self._look.held_s(memory, gaze)
        if self._showing and held_s and self._answer_by_t == math.inf:
            self._answer_by_t = memory.t + ANSWERS_S
        there = self._check(person, memory)
        if self._sure_t is not None and memory.t - self._sure_t >= SURE_FOR_S:
            self.ends_t, self.goal = now + self._hold_s, Goal(self._focus)
            yield self.news(now, "succeeded", there)
            return
        standing = self._standing(person, memory, held_s, there, until - now)
        # A turn is never broken off, and the look that ends it has time to show what the person does.
        if held_s >= CHECKS_S and self._sure_t is None:
            yield from self._act(standing, person, memory.t, now)
        focus = self._look.focus
        self.goal = Goal.for_color(focus, target.color) if isinstance(target, Thing) else Goal(focus)

    def _check(self, person: Person, memory: WorkingMemory) -> float:
        ray = person.attention.gaze
        if ray is None and memory.t < min(self._answer_by_t, self._turn_t + UNSEEN_ANSWER_S):
            self._answer_by_t = max(self._answer_by_t, memory.t + CHECKS_S)
        answers = ray is not None and self._turn_t <= ray.since_t <= self._answer_by_t
        there = schema.chance_looks_at(
            person, self._target, memory, influence.chance_led(self._pending) if answers else 0.0
        )
        self._sure_t = (self._sure_t or memory.t) if there >= SURE else None
        return there

    def _standing(self, person: Person, memory: WorkingMemory, held_s: float, there: float, left_s: float) -> Standing:
        t, watching = memory.t, person.attention.contact if person.box else None
        facing = held_s > 0 and not self._showing
        self._contact_t = (self._contact_t or t) if facing and (watching or 0.0) > 0.5 else None
        self._waited_s = 0.0 if self._contact_t else self._waited_s + facing * (t - self._t)
        self._t = t
        return Standing(
            on_target_s=held_s if self._showing else None,
            watching=watching,
            contact_s=t - (self._contact_t or t),
            waited_s=self._waited_s,
            turn_s=turn_s(person.course.direction.angle_to(self._focus.direction)),
            legibility=max(schema.legibility(person, self._target, memory), LEAST_LEGIBLE),
            pending=self._pending,
            hint=there,
            left_s=left_s,
        )

    def _act(self, standing: Standing, person: Person, t: float, now: float) -> Iterator[DirectingNews]:
        behaviour, chance, *_ = influence.choose(standing)
        if behaviour == "look":
            self._attempts, self._pending = self._attempts + 1, chance
            self._turn_t, self._answer_by_t = t, math.inf
            self._look, self._showing = Look(self._focus, t), True
        elif behaviour != "hold" and self._showing:
            self._look, self._showing = Look(self._face(person), t), False
        if behaviour != self._behaviour:
            self._behaviour = behaviour
            yield self.news(now, "trying", chance)

    def _face(self, person: Person) -> Focus:
        return Focus(Kind.COMMAND, person.course.direction, person.id, f"catching the eye of {describe(person)}")


def _addressee(asked: int | None, target: int | None, memory: WorkingMemory, partner: int | None) -> Person:
    """Who was asked for; or else the partner; or else whoever attends most."""
    if asked is not None:
        person = known(memory, asked)
        if not isinstance(person, Person):
            raise AttentiondError(f"{asked} is an object's id, and only a person's attention can be directed")
        if asked == target:
            raise AttentiondError(f"person {asked} cannot be made to look at themselves")
        return person
    others = [person for person in memory.people if person.id != target]
    if not others:
        raise AttentiondError("the robot knows of nobody whose attention it could direct")
    return max(others, key=lambda one: (one.id == partner, one.attention.level, one.saliency))
