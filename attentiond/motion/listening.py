"""The look that answers a sound. It sets off on a first direction, and corrects it on the way."""

from dataclasses import replace

from attentiond.geometry import Direction, wrap_deg
from attentiond.messages.intentions import Focus, Kind, Modality, Surprise
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.sounds import Sounds
from attentiond.motion.selection import focus_on

LISTENING_S = {Modality.SOUND: 2.0, Modality.VOICE: 2.8}
"""A wide turn of the head takes a second. Then comes a look, or the time to find a face."""
REASONS = {Modality.SOUND: "surprised by a sudden sound", Modality.VOICE: "heard a voice out of view"}
NEAR_DEG = 20.0
"""A source or a face this near to where the voice was heard is taken to be it."""
CORRECTS_DEG = 3.0
"""For less, the head is left at rest, in which it sees and hears better."""


class Listening:
    def __init__(self, surprise: Surprise, now: float) -> None:
        self.focus = Focus(Kind.SOUND, surprise.direction, None, REASONS[surprise.modality])
        self.until = now + LISTENING_S[surprise.modality]
        self._surprise = surprise

    def hear(self, sounds: Sounds) -> None:
        if self._surprise.modality is Modality.SOUND:
            heard = [sounds.onset.azimuth_deg] if sounds.onset and sounds.onset.t == self._surprise.t else []
        else:
            voices = (source.azimuth_deg for source in sounds.sources if source.speech)
            heard = [each for each in voices if each is not None and self._off_deg(each) < NEAR_DEG]
        if heard and heard[0] is not None and self.focus.target is None and self._off_deg(heard[0]) > CORRECTS_DEG:
            self.focus = replace(self.focus, direction=Direction(heard[0], self.focus.direction.elevation_deg))

    def follow(self, memory: WorkingMemory) -> None:
        """Go to the face that is found where the voice was."""
        if self._surprise.modality is Modality.VOICE and self.focus.target is None:
            seen = [(self._off_deg(person.course.direction.azimuth_deg), person) for person in memory.people]
            off_deg, person = min(seen, key=lambda pair: pair[0], default=(NEAR_DEG, None))
            if person is not None and person.box and off_deg < NEAR_DEG:
                self.focus = focus_on(person, memory.t, "is where the voice came from")

    def _off_deg(self, azimuth_deg: float) -> float:
        return abs(wrap_deg(azimuth_deg - self.focus.direction.azimuth_deg))
