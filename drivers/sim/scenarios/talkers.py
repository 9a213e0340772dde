"""Two or three people who stand before the robot, among things, and talk to it and to each other.

They look away before most of their pauses, and at their listener as they finish (Kendon 1967). Most turns end with a
finished sentence, and most pauses break one off (Gravano and Hirschberg 2011).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from attentiond.arrays import Array
from attentiond.devices import AUDIO_RATE_HZ
from attentiond.geometry import Direction, wrap_deg
from drivers.sim.furniture import support
from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.people.posture import UP
from drivers.sim.scenarios.gestures import REACTIONS_S, gaze_at
from drivers.sim.scenarios.noises import SPEECH_DB, utter
from drivers.sim.sound.synthesis import PLAYBACK_SPEEDS, phrase
from drivers.sim.things import Thing
from drivers.sim.world import NOTICE_S, TICK_S, Script, World

DISTANCES_M = (1.5, 2.5)
APART_DEG = {2: (25.0, 45.0), 3: (22.0, 30.0)}
MIDDLE_DEG = 10.0
THINGS = 3
THING_DISTANCES_M, THING_HEIGHTS_M, THING_ASIDE_DEG = (0.9, 2.6), (0.45, 1.3), 55.0
CLEAR_OF_PEOPLE_M, CLEAR_OF_FACES_DEG = 0.6, 12.0

REPLIES = 0.5
"""The chance that a turn goes back to the previous speaker. Otherwise any listener is as likely, the robot too."""
PHRASES = (1, 3)
PAUSES_S = (0.2, 1.2)
GAPS_S, OVERLAPS_S, OVERLAP_CHANCE = (0.1, 0.6), (0.1, 0.5), 0.15
AWAITS_ROBOT_S = 1.8
FINISHED_AT_END, FINISHED_AT_PAUSE = 0.8, 0.25
GAZE_CUE_CHANCE, GAZE_CUES_S = 0.7, (0.3, 0.8)
AVERTS_CHANCE, AVERTS_S = 0.8, (0.2, 0.5)
TURNS_TO_LISTENER_S = (0.1, 0.5)
GLANCE_CHANCE, GLANCES_S = 0.28, (0.7, 1.4)
"""Of a look at a thing as each phrase begins. With the looks away, that makes 30% of the speaking time."""


@dataclass(slots=True)
class Turn:
    speaker: Person
    addressee: Person | None
    """None is the robot."""
    phrases: list[tuple[float, float]] = field(default_factory=list)
    """When each begins and ends."""
    looks: list[tuple[float, Thing | None]] = field(default_factory=list)
    """When the speaker turns to a thing or, with None, to the addressee."""

    @property
    def start_t(self) -> float:
        return self.phrases[0][0]

    @property
    def end_t(self) -> float:
        return self.phrases[-1][1]

    @property
    def side(self) -> str:
        if self.addressee is None:
            return "robot"
        own_deg, their_deg = (
            Direction.of(one.center_m(self.start_t)).azimuth_deg for one in (self.speaker, self.addressee)
        )
        return "left" if wrap_deg(their_deg - own_deg) > 0 else "right"

    def seconds_on(self) -> dict[Thing | None, float]:
        """Of the speaking time."""
        seconds: dict[Thing | None, float] = {}
        for (from_t, target), (to_t, _) in zip(self.looks, [*self.looks[1:], (math.inf, None)], strict=True):
            overlap_s = sum(max(min(to_t, end_t) - max(from_t, start_t), 0.0) for start_t, end_t in self.phrases)
            seconds[target] = seconds.get(target, 0.0) + overlap_s
        return seconds


class Talkers:
    def __init__(self, world: World) -> None:
        self._world, rng = world, world.rng
        count = int(rng.integers(2, 4))
        azimuths_deg = np.cumsum(rng.uniform(*APART_DEG[count], count))
        azimuths_deg += rng.uniform(-MIDDLE_DEG, MIDDLE_DEG) - azimuths_deg.mean()
        places_m = [world.room.on_floor(azimuth_deg, rng.uniform(*DISTANCES_M)) for azimuth_deg in azimuths_deg]
        self.people = [world.add_person(place_m) for place_m in places_m]
        middle_m = np.sum(places_m, axis=0) / (count + 1)
        for person, place_m in zip(self.people, places_m, strict=True):
            person.turn_to(Direction.of(middle_m - place_m).azimuth_deg)
        self._voices = {one: (rng.uniform(*PLAYBACK_SPEEDS), rng.uniform(*SPEECH_DB)) for one in self.people}
        self.things = [self._stand_thing(places_m) for _ in range(THINGS)]
        self.turns: list[Turn] = []

    def talk(self, turns: int) -> Script:
        world, rng = self._world, self._world.rng
        speaker, before, start_t = self.people[rng.integers(len(self.people))], None, world.t + 1.0
        for _ in range(turns):
            listeners = [None, *(one for one in self.people if one is not speaker)]
            replies = before not in (None, speaker) and rng.uniform() < REPLIES
            turn = Turn(speaker, before if replies else listeners[rng.integers(len(listeners))])
            self.turns.append(turn)
            world.start(self._speak(turn, self._plan(turn, start_t)))
            if turn.addressee is None:
                gap_s, following = AWAITS_ROBOT_S, self.people[rng.integers(len(self.people))]
            else:
                overlaps = rng.uniform() < OVERLAP_CHANCE
                gap_s, following = -rng.uniform(*OVERLAPS_S) if overlaps else rng.uniform(*GAPS_S), turn.addressee
            before, speaker, start_t = speaker if turn.addressee else None, following, turn.end_t + gap_s
            yield from world.wait(start_t - TURNS_TO_LISTENER_S[1] - 2 * TICK_S - world.t)
        yield from world.wait(self.turns[-1].end_t + AWAITS_ROBOT_S - world.t)

    def _plan(self, turn: Turn, t: float) -> list[Array]:
        """Fills in the turn's times, and returns the sound of each phrase."""
        rng, sounds = self._world.rng, []

        def thing() -> Thing:
            return self.things[rng.integers(len(self.things))]

        look_t = t - rng.uniform(*TURNS_TO_LISTENER_S)
        for left in reversed(range(rng.integers(PHRASES[0], PHRASES[1] + 1))):
            finished = rng.uniform() < (FINISHED_AT_PAUSE if left else FINISHED_AT_END)
            sounds.append(phrase(rng, self._voices[turn.speaker][0], finished))
            end_t = t + len(sounds[-1]) / AUDIO_RATE_HZ
            turn.phrases.append((t, end_t))
            looks = (
                [(look_t, thing()), (t + rng.uniform(*GLANCES_S), None)]
                if rng.uniform() < GLANCE_CHANCE
                else [(look_t, None)]
            )
            last: tuple[float, Thing | None] = end_t, None
            if not left:
                last = end_t - rng.uniform(*GAZE_CUES_S), None if rng.uniform() < GAZE_CUE_CHANCE else thing()
            elif rng.uniform() < AVERTS_CHANCE:
                last = end_t - rng.uniform(*AVERTS_S), thing()
            turn.looks += [*(look for look in looks if look[0] < last[0]), last]
            look_t = t = end_t + rng.uniform(*PAUSES_S)
        return sounds

    def _speak(self, turn: Turn, sounds: list[Array]) -> Script:
        world, speaker = self._world, turn.speaker
        world.start(self._look(turn))
        for other in self.people:
            if other is not speaker:
                world.start(self._heed(other, turn))
        for (start_t, _), samples in zip(turn.phrases, sounds, strict=True):
            yield from _until(world, start_t - NOTICE_S)
            utter(world, speaker, samples, self._voices[speaker][1])

    def _look(self, turn: Turn) -> Script:
        world = self._world
        for t, thing in turn.looks:
            yield from _until(world, t)
            target = thing or turn.addressee
            if thing is None and turn.addressee is None:
                turn.speaker.shift_gaze(ROBOT_M, world.rng.uniform(0.6, 1.0))
            elif target is not None:
                gaze_at(world, turn.speaker, target.center_m(world.t))

    def _heed(self, listener: Person, turn: Turn) -> Script:
        world = self._world
        yield from _until(world, turn.start_t + world.rng.uniform(*REACTIONS_S))
        if self.turns[-1] is turn:
            gaze_at(world, listener, turn.speaker.center_m(world.t))

    def _stand_thing(self, places_m: list[Array]) -> Thing:
        """Anywhere that hides no face, at any height from a low table's to a shelf's."""
        world, rng = self._world, self._world.rng
        faces = [Direction.of(person.center_m(world.t)) for person in self.people]
        while True:
            foot_m = world.room.on_floor(
                rng.uniform(-THING_ASIDE_DEG, THING_ASIDE_DEG), rng.uniform(*THING_DISTANCES_M)
            )
            top_m = foot_m + UP * rng.uniform(*THING_HEIGHTS_M)
            clear = all(math.dist(foot_m, place_m) > CLEAR_OF_PEOPLE_M for place_m in places_m)
            if clear and all(Direction.of(top_m).angle_to(face) > CLEAR_OF_FACES_DEG for face in faces):
                support(world.room, top_m, rng)
                return world.add_thing(top_m)


def _until(world: World, t: float) -> Script:
    yield from world.wait(t - world.t)
