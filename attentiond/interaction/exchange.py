"""The task-to-goal manager (Lanillos 2015, figure 3): runs the state machine, and acts out its states."""

from collections import deque
from dataclasses import replace

from attentiond.config import Config
from attentiond.interaction import schema
from attentiond.interaction.following import Following
from attentiond.interaction.goals import ABSORPTION, ANY_OBJECT, Goal
from attentiond.interaction.leading import Leading
from attentiond.interaction.learned_following import LearnedFollowing
from attentiond.interaction.look import SCAN_S, Look
from attentiond.interaction.pupil import Pupil
from attentiond.interaction.schema import AttentionState, Cue
from attentiond.interaction.state_machine import EVIDENCE_S, StateMachine
from attentiond.interaction.tables import OWN_EMISSION, Emission, Event, State
from attentiond.memory.information import most_informative_view
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.lessons import Attempt, Emissions
from attentiond.messages.memories import Engagement, Person, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.selection import focus_on

NOTICED_LEVEL = 0.15
STAYS_PARTNER = 1.3
SETTLED_S, STILL_M_S = 2.5, 0.15
"""The robot leads only somebody who has stood still and silent, with their arms at rest, for this long."""
WORTH_A_LOOK = 0.2
REASONS = {
    State.IA: "is invited to look at something",
    State.SHARE: "is invited to look at something",
    State.RA: "looks at the robot",
    State.VS: "looks at the robot",
    State.AJA: "has shared a look with the robot",
}


class Exchange:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.machine = StateMachine.of(config)
        self.pupil = Pupil(config)
        self.news: deque[Attempt | Emissions] = deque(maxlen=8)
        """For the caller to take and publish."""
        self.partner: int | None = None
        self.own = AttentionState(Emission.FV, None)
        self.cue: str | None = None
        self._act: Following | Leading | Look | None = None
        self._tried: deque[int] = deque(maxlen=4)
        self._t = self._restless_t = self._report_t = 0.0
        self._answered_t = -1.0
        """Cues that began before this have had their answer, however long they go on."""

    def break_off(self) -> None:
        self.machine.reset()
        self.partner, self._act, self.cue, self.own = None, None, None, AttentionState(Emission.FV, None)

    def step(self, memory: WorkingMemory, gaze: Gaze) -> Goal:
        t, machine = memory.t, self.machine
        dt, self._t = min(t - self._t, 0.5), t
        partner = self._choose_partner(memory)
        if partner is None:
            return Goal()
        cue = schema.cue_of(partner, t, self._config.faculties.gaze_inference)
        follows = (
            machine.state is State.SHARE
            and self._config.faculties.gaze_inference
            and schema.shares_focus(partner, self.own, memory)
        )
        # While the robot leads, a look away is an answer, and no new cue.
        if cue and (cue.since_t <= self._answered_t or (machine.state is State.SHARE and cue.kind == "gaze")):
            cue = None
        outcome = self._outcome(memory, gaze)
        before = machine.state
        evidence = schema.evidence_of(partner, t, cue, follows)
        if t >= self._report_t:
            self._report_t = max(self._report_t, t - EVIDENCE_S / 2) + EVIDENCE_S
            self.news.append(Emissions(t, partner.id, self.own.goal, evidence))
        if machine.step(dt, evidence, self.own.goal, outcome, self._can_lead(partner, t)) is not before:
            self._begin(memory, partner, cue, gaze)
        goal = self._play(memory, partner, cue, follows, gaze)
        return replace(goal, absorption=ABSORPTION[machine.state])

    def _outcome(self, memory: WorkingMemory, gaze: Gaze) -> Event | None:
        """What VS or SHARE has come to. With nothing to act on, or after a look round, that is nothing found."""
        act = self._act
        if isinstance(act, Following | Leading):
            return act.outcome
        looking_round = act is not None and act.held_s(memory, gaze) < SCAN_S
        return Event.LOST if self.machine.state in (State.VS, State.SHARE) and not looking_round else None

    def _choose_partner(self, memory: WorkingMemory) -> Person | None:
        """An exchange keeps its partner. Between exchanges, it is whoever attends most and has been attended least."""
        partner = next((person for person in memory.people if person.id == self.partner), None)
        if partner is None or self.machine.state is State.WAIT:

            def claim(person: Person) -> float:
                attention = person.attention
                keen = attention.level + (attention.contact or 0.0) + bool(attention.pointing or attention.showing)
                stays = STAYS_PARTNER if person is partner else 1.0
                return keen * (0.5 + person.novelty / 2) * stays if keen > NOTICED_LEVEL else 0.0

            partner = max((person for person in memory.people if claim(person)), key=claim, default=None)
        if (partner.id if partner else None) != self.partner:
            self.break_off()
            self.partner, self._restless_t = partner.id if partner else None, memory.t
        return partner

    def _can_lead(self, partner: Person, t: float) -> bool:
        attention = partner.attention
        if attention.gesturing or partner.speaking or attention.speed_m_s > STILL_M_S:
            self._restless_t = t
        willing = attention.engagement is Engagement.ENGAGED and partner.alive and t - self._restless_t > SETTLED_S
        return willing and self._config.head.driver != "none"

    def _begin(self, memory: WorkingMemory, partner: Person, cue: Cue | None, gaze: Gaze) -> None:
        state, t = self.machine.state, memory.t
        if isinstance(self._act, Following | Leading):
            self._answered_t = t
        if isinstance(self._act, LearnedFollowing) and self._act.by_policy and self._act.outcome:
            self.news.append(self.pupil.attempted(self._act, t, partner.id))
        self._act = None
        if state is State.VS and cue is not None:
            self._act = self.pupil.answer(cue)
        elif state is State.SHARE and (thing := schema.best_to_share(partner, memory, self._config, self._tried)):
            self._tried.append(thing.id)
            self._act = Leading(thing, partner, t, self.machine.grace_s[state])
        elif state is State.SHARE and self._config.camera_turns:
            view, unknown = most_informative_view(memory.map, memory.view, self._config.head, gaze.line_of_sight)
            if unknown > WORTH_A_LOOK:
                self._act = Look(Focus(Kind.PLACE, view, None, "looking for something to share"), t)
        if state is not State.AJA:
            self.cue, self.own = None, AttentionState(OWN_EMISSION[state], None)

    def _play(self, memory: WorkingMemory, partner: Person, cue: Cue | None, follows: bool, gaze: Gaze) -> Goal:
        state, act = self.machine.state, self._act
        if isinstance(act, Following):
            goal = act.step(memory, partner, cue, gaze)
            self.cue, self.own = act.cue.kind, AttentionState(Emission.DF if act.target else Emission.GF, act.target)
            return goal
        if isinstance(act, Leading):
            self.own = AttentionState(Emission.DF, act.target)
            return act.step(memory, partner, follows, gaze)
        if isinstance(act, Look):
            return Goal(act.focus, ANY_OBJECT)
        self.own = AttentionState(OWN_EMISSION[state], self.own.focus if state is State.AJA else None)
        return Goal() if state is State.WAIT else Goal(focus_on(partner, memory.t, REASONS[state]))
