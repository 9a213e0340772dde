"""Whose voice it is: the face that is where the sound comes from, and whose lips move with it."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from attentiond.geometry import clamp, wrap_deg
from attentiond.messages.memories import Person
from attentiond.messages.sounds import Voice

# Scores are log odds against a speaker who is not seen.
AT_THE_VOICE, WEAKER_SOURCE = 3.0, 1.5
VOICE_SIGMA_DEG = 7.0
MOVING_LIPS, STILL_LIPS_PER_S, MOST_STILL = 1.5, 5.0, 4.5
"""Lips that stay still for about a second outweigh a direction: the voice is a television's, behind them."""
IN_TIME = 5.0
"""For a correlation of 1."""
BESIDE_A_DIRECTION = 0.2
"""Then moving lips only settle a near tie: listeners' lips move too."""
STAYS = 0.3

JUDGED_S, BEFORE_S = 2.0, 0.1
STEP_S, MAX_STEP_S = 0.06, 0.15
"""Changes are taken over about half a syllable."""
JITTER, JITTER_PX = 0.004, 0.2
"""About twice the scatter of a still mouth's measured opening: in face widths, and in pixels besides."""
TOO_SMALL_PX, LARGE_ENOUGH_PX = 30.0, 60.0
"""On a small face, lips that seem still may not be."""
LEVEL_JITTER_DB = 3.0
LIPS_READ_DEG, LIPS_READ_S, MAX_LIPS_READ = 20.0, 0.6, 4


def may_be_speaking(t: float, voice: Voice, people: Sequence[Person]) -> list[int]:
    """The tracks of the faces whose lips are worth reading."""
    if t - voice.end_t > LIPS_READ_S:
        return []
    near = [one for one in people if one.box and min(_offs_deg(voice, one), default=0.0) < LIPS_READ_DEG]
    return [person.track for person in sorted(near, key=lambda person: person.rough_distance_m)[:MAX_LIPS_READ]]


def _offs_deg(voice: Voice, person: Person) -> list[float]:
    return [abs(wrap_deg(each - person.course.at(voice.t).azimuth_deg)) for each in voice.azimuths_deg]


class Speakers:
    def __init__(self) -> None:
        self._envelope: deque[tuple[float, float]] = deque(maxlen=96)
        self._lips: dict[int, deque[tuple[float, float]]] = {}

    def see(self, people: Sequence[Person]) -> None:
        self._lips = {person.id: self._lips.get(person.id) or deque(maxlen=48) for person in people}
        for person in people:
            lips, t = self._lips[person.id], person.course.t
            if person.face.mouth is not None and (not lips or t - lips[-1][0] >= STEP_S):
                lips.append((t, person.face.mouth))

    def hear(self, voice: Voice) -> None:
        self._envelope.extend(voice.envelope)

    def identify(self, voice: Voice, people: Sequence[Person], present: int | None) -> tuple[int | None, bool]:
        """`present` is whom the voice has been taken for so far. If it is nobody's, also: do their lips rule it out?"""
        scores, ruled_out = {}, False
        for person in people:
            score = STAYS * (person.id == present)
            fits = enumerate(AT_THE_VOICE - (off / VOICE_SIGMA_DEG) ** 2 / 2 for off in _offs_deg(voice, person))
            score += max((fit - WEAKER_SOURCE * rank for rank, fit in fits), default=0.0)
            if score <= -MOVING_LIPS and person.id != present:
                continue
            lips = self._lips_say(person, voice)
            ruled_out |= person.id == present and lips < -AT_THE_VOICE
            if score > -MOVING_LIPS:
                scores[person.id] = score + (min(lips, BESIDE_A_DIRECTION * lips) if voice.azimuths_deg else lips)
        best = max(scores, key=scores.__getitem__, default=None)
        return (best, False) if best is not None and scores[best] > 0 else (None, ruled_out)

    def _lips_say(self, person: Person, voice: Voice) -> float:
        since_t = max(voice.start_t - BEFORE_S, voice.t - JUDGED_S)
        lips = [reading for reading in self._lips.get(person.id, ()) if since_t <= reading[0] <= voice.t]
        if len(lips) < 2:
            return 0.0
        times, openings = np.array(lips).T
        steps_s = np.diff(times)
        close = steps_s < MAX_STEP_S
        if not close.any():
            return 0.0
        opens, swells = np.diff(openings)[close], np.diff(np.interp(times, *np.array(self._envelope).T))[close]
        jitter, moved = JITTER + JITTER_PX / person.face.box.w, float(opens @ opens)
        activity = math.log(math.sqrt(moved / len(opens)) / jitter + 1e-3)
        in_time = float(opens @ swells) / math.sqrt((moved + 10 * jitter**2) * (swells @ swells + LEVEL_JITTER_DB**2))
        stillest = min(STILL_LIPS_PER_S * float(steps_s[close].sum()), MOST_STILL)
        stillest *= clamp((person.face.box.w - TOO_SMALL_PX) / (LARGE_ENOUGH_PX - TOO_SMALL_PX), 0.0, 1.0)
        # Any lips that plainly move may be the speaker's, however ill they keep time.
        timed = IN_TIME * max(in_time, 0.2 * in_time) if activity > 0 else 0.0
        return clamp(6 * activity, -stillest, MOVING_LIPS) + timed
