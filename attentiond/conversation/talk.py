"""A conversation, as the robot follows it: voices and faces in, utterances and turns out."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from attentiond.config import Config
from attentiond.conversation import turns
from attentiond.conversation.floor import ROBOT, Floor, Spell
from attentiond.conversation.speaker import Speakers
from attentiond.conversation.speech import Scene, Speech
from attentiond.geometry import wrap_deg
from attentiond.messages.conversation import Turn, Utterance
from attentiond.messages.memories import Person
from attentiond.messages.sounds import OwnVoice, Voice

KEPT_SCENES = 64
ESTIMATE_EVERY_S = 0.25
LONGEST_S = 30.0
"""A radio never pauses, and its utterances must end all the same."""
SPEAKING_FOR_S = 0.3
TAKES_OVER_S = {True: 0.18, False: 0.5}
DOUBTED_S = {True: 0.4, False: 1.5}
"""With a direction and without: how long another speaker must lead, and how long the first guess may yet be wrong."""
SAME_VOICE_DEG = 20.0
LAPSE_S = 2.0
"""A silence after which anybody may speak."""
DEAF_AFTER_S = 1.0
"""The pictures go on and the voice is no longer told: the microphone has stopped."""
UNENTRAINED_BEAT_S = 0.22


class Conversation:
    def __init__(self, config: Config) -> None:
        self._hears, self._entrained = config.microphone.in_use, config.faculties.entrainment
        self._floor, self._speakers, self._numbers = Floor(), Speakers(), count(1)
        self._scenes: deque[Scene] = deque([Scene(0.0, ())], maxlen=KEPT_SCENES)
        self._speech: Speech | None = None
        self._said: Utterance | None = None
        self._rival: tuple[int | None, float] | None = None
        self._heard_t = self._end_t = -math.inf
        self._own: Spell | None = None
        self.turn: Turn | None = None
        """None until somebody has spoken."""

    def speaking(self, person: Person, t: float) -> bool | None:
        """None while the robot hears nothing or only itself, or hears a voice that it can neither place nor see."""
        speech = self._speech
        if speech is None or t - speech.spell.end_t > SPEAKING_FOR_S:
            return None if self._own or not self._hears else False
        return None if speech.speaker is None and speech.azimuth_deg is None else speech.speaker == person.id

    def see(self, t: float, people: tuple[Person, ...]) -> Iterator[object]:
        if self._hears:
            self._scenes.append(Scene(t, people))
            self._speakers.see(people)
        if t - self._heard_t > DEAF_AFTER_S:
            yield from self.finish(t, "the sound has stopped")
        yield from self._let_time_pass(t)

    def hear(self, voice: Voice) -> Iterator[object]:
        self._heard_t = voice.t
        self._speakers.hear(voice)
        if voice.end_t > self._end_t:
            self._end_t = voice.end_t
            yield from self._follow(voice)
        if speech := self._speech:
            speech.watch(self._scenes)
            estimate = self._estimate(speech, voice.t)
            if voice.silence_s and (reason := self._ends(speech, estimate, voice)):
                yield from self.finish(voice.t, reason)
            else:
                yield from self._go_on(estimate)
        yield from self._let_time_pass(voice.t)

    def hear_own_voice(self, voice: OwnVoice, now: float) -> Iterator[object]:
        if self._own:
            self._own.end_t = voice.until_t
        elif voice.until_t > now:
            if self._speech:
                yield self._close(self._speech, now)
            answered = {self._said.speaker: 1.0} if self._said and self._said.speaker else {}
            self._own = Spell(ROBOT, now, voice.until_t, addressees=answered)
            self._floor.add(self._own)
            yield from self._announce(Turn(now, "robot", True, "the robot speaks"))
        yield from self._let_time_pass(now)

    def finish(self, t: float, reason: str) -> Iterator[object]:
        """End the utterance, if there is one, and open the floor."""
        if self._speech:
            yield (said := self._close(self._speech, t))
            yield from self._announce(_turn(said, said.addressee in ("robot", "group"), reason))

    def _follow(self, voice: Voice) -> Iterator[Utterance]:
        present, people = self._speech.speaker if self._speech else None, self._scenes[-1].people
        who = self._speakers.identify(voice, people, present)
        speech = self._speech or self._open(who, voice.start_t)
        azimuth_deg = voice.azimuths_deg[0] if voice.azimuths_deg and not voice.drowned else None
        same_place = _same_place(azimuth_deg, speech.azimuth_deg)
        ruled_out = who is None and self._speakers.is_silent(voice, people, present)
        doubted_s = DOUBTED_S[bool(voice.azimuths_deg) and not ruled_out]
        if who == speech.speaker or (who is None and same_place and not ruled_out):
            self._rival = None
        elif speech.spell.duration_s < doubted_s or (present is None and same_place):
            speech.attribute(who)
        elif (start_t := self._takes_over(who, speech, voice)) is None:
            return
        else:
            yield self._close(speech, voice.t)
            speech = self._open(who, start_t)
        if speech.spell.duration_s > LONGEST_S:
            yield self._close(speech, voice.t)
            speech = self._open(speech.speaker, speech.spell.end_t)
        speech.spell.end_t = voice.end_t
        speech.azimuth_deg = speech.azimuth_deg if azimuth_deg is None else azimuth_deg

    def _takes_over(self, who: int | None, speech: Speech, voice: Voice) -> float | None:
        """When another speaker began, once it is sure that they did."""
        if self._rival is None or self._rival[0] != who:
            self._rival = who, max(speech.spell.end_t, voice.start_t)
        placed, start_t = bool(voice.azimuths_deg), self._rival[1]
        after_a_break = placed and voice.start_t > speech.spell.end_t
        return start_t if after_a_break or voice.end_t - start_t >= TAKES_OVER_S[placed] else None

    def _ends(self, speech: Speech, estimate: Utterance, voice: Voice) -> str | None:
        t, silence_s = voice.t, voice.silence_s
        if t < (voice.beat_missed_t if self._entrained else voice.end_t + UNENTRAINED_BEAT_S):
            return None
        at_addressee = speech.looks_now(t, estimate.addressee)
        log_odds = turns.shift_log_odds(self._floor, speech.spell, speech.looks_now(t, "group"))
        if silence_s < turns.wait_s(log_odds, voice.finality, at_addressee):
            return None
        signs = {"a look at the addressee": (at_addressee or 0.0) > 0.5, "a closing tone": voice.finality > 0}
        return ", ".join([*filter(signs.get, signs), f"{silence_s:.1f} s of silence"])

    def _go_on(self, estimate: Utterance) -> Iterator[object]:
        said = self._said
        if not said or _gist(said) != _gist(estimate) or estimate.t - said.t >= ESTIMATE_EVERY_S:
            self._said = estimate
            yield estimate
            yield from self._announce(_turn(estimate, False, "somebody speaks"))

    def _let_time_pass(self, t: float) -> Iterator[Turn]:
        if self._own and t >= self._own.end_t:
            self._end_t, self._own = self._own.end_t, None
            yield from self._announce(Turn(t, "open", not self._hears, "the robot has spoken"))
        elif self.turn and self.turn.state == "open" and not self.turn.may_speak and t - self._end_t > LAPSE_S:
            yield from self._announce(Turn(t, "open", True, "nobody speaks"))

    def _open(self, speaker: int | None, start_t: float) -> Speech:
        before = self._floor.spells[-1] if self._floor.spells else None
        self._speech, self._rival = Speech(next(self._numbers), speaker, start_t, before), None
        self._floor.add(self._speech.spell)
        return self._speech

    def _close(self, speech: Speech, t: float) -> Utterance:
        self._speech, self._said = None, self._estimate(speech, t, final=True)
        return self._said

    def _estimate(self, speech: Speech, t: float, final: bool = False) -> Utterance:
        return speech.estimate(t, self._floor, self._scenes[-1].people, final)

    def _announce(self, turn: Turn) -> Iterator[Turn]:
        if self.turn is None or replace(turn, t=self.turn.t) != self.turn:
            self.turn = turn
            yield turn


def _turn(said: Utterance, may_speak: bool, reason: str) -> Turn:
    parties = said.id, said.speaker, said.addressee, said.addressee_id
    return Turn(said.t, "open" if said.final else "theirs", may_speak, reason, *parties)


def _gist(said: Utterance) -> tuple[object, ...]:
    return said.id, said.speaker, said.addressee, said.addressee_id


def _same_place(azimuth_deg: float | None, other_deg: float | None) -> bool:
    return azimuth_deg is None or other_deg is None or abs(wrap_deg(azimuth_deg - other_deg)) < SAME_VOICE_DEG
