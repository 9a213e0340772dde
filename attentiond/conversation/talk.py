"""A conversation, as the robot follows it: voices and faces in, utterances and turns out."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from attentiond.config import Config
from attentiond.conversation import turns
from attentiond.conversation.floor import BEHIND_CAMERA, ROBOT, UNSEEN_LEFT, UNSEEN_RIGHT, Floor, Spell
from attentiond.conversation.speaker import Speakers
from attentiond.conversation.speech import Scene, Sides, Speech
from attentiond.geometry import wrap_deg
from attentiond.messages.conversation import Turn, Utterance
from attentiond.messages.memories import BLIND_AFTER_S, Person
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
INTERJECTION_S = 0.8
"""Somebody who chips in and is done this soon after a turn for the robot has not taken it away."""
FOR_THE_ROBOT = ("robot", "group")
DEAF_AFTER_S = 1.0
UNENTRAINED_BEAT_S = 0.22


class Conversation:
    def __init__(self, config: Config, first_number: int = 1, robot: bool = True) -> None:
        # With no robot, its place goes to whoever may be behind the camera, or else left or right would always win.
        ahead: Sides = {ROBOT: "robot"} if robot else {BEHIND_CAMERA: "unknown"}
        self._faceless: Sides = {**ahead, UNSEEN_LEFT: "left", UNSEEN_RIGHT: "right"}
        self._hears, self._entrained = config.microphone.in_use, config.faculties.entrainment
        self._floor, self._speakers, self._numbers = Floor(), Speakers(), count(first_number)
        self._scenes: deque[Scene] = deque([Scene(0.0, ())], maxlen=KEPT_SCENES)
        self._speech: Speech | None = None
        self._said: Utterance | None = None
        self._interrupted: Utterance | None = None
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

    def see(self, t: float, people: tuple[Person, ...]) -> None:
        if self._hears:
            self._scenes.append(Scene(t, people))
            self._speakers.see(people)

    def hear(self, voice: Voice) -> Iterator[object]:
        if self._own:  # it was on its way when the robot began
            return
        self._heard_t = voice.t
        self._speakers.hear(voice)
        if voice.end_t > self._end_t:
            self._end_t = voice.end_t
            yield from self._follow(voice)
        if speech := self._speech:
            speech.watch(self._scenes)
            estimate = self._estimate(speech, voice.t)
            if voice.silence_s and (reason := self._ends(speech, estimate, voice)):
                yield from self._yield_floor(speech, voice.t, reason)
            else:
                yield from self._go_on(estimate)
        elif self.turn and not self.turn.may_speak and voice.t - max(voice.end_t, voice.listening_t) > LAPSE_S:
            yield from self._announce(Turn(voice.t, "open", True, "nobody speaks"))

    def hear_own_voice(self, voice: OwnVoice, now: float) -> Iterator[object]:
        if self._own:
            self._own.end_t = voice.until_t
        elif voice.until_t > now:
            if self._speech:
                yield self._close(self._speech, now)
            answered = {self._said.speaker: 1.0} if self._said and self._said.speaker else {}
            self._own = Spell(ROBOT, now, voice.until_t, addressees=answered)
            self._floor.add(self._own)
            yield from self._announce(Turn(now, "robot", False, "the robot speaks"))
        yield from self.tick(now)

    def tick(self, t: float) -> Iterator[object]:
        if self._own and t >= self._own.end_t:
            self._end_t, self._own = self._own.end_t, None
            yield from self._announce(Turn(t, "open", not self._hears, "the robot has spoken"))
        elif t - self._heard_t > DEAF_AFTER_S:
            yield from self.cut_off(t, "the sound has stopped")

    def cut_off(self, t: float, reason: str) -> Iterator[object]:
        """End the utterance, if there is one. No silence was heard, so it is not known that the robot may speak."""
        if self._speech:
            yield (said := self._close(self._speech, t))
            yield from self._announce(_turn(said, False, reason))

    def _yield_floor(self, speech: Speech, t: float, reason: str) -> Iterator[object]:
        yield (said := self._close(speech, t))
        asked = self._interrupted
        if asked and asked.addressee in FOR_THE_ROBOT and said.end_t - asked.end_t < INTERJECTION_S:
            said = replace(asked, t=t)
        yield from self._announce(_turn(said, said.addressee in FOR_THE_ROBOT, reason))

    def _follow(self, voice: Voice) -> Iterator[Utterance]:
        present, people = self._speech.speaker if self._speech else None, self._people(voice.t)
        who, ruled_out = self._speakers.identify(voice, people, present)
        speech = self._speech or self._open(who, voice.start_t)
        spell, placed = speech.spell, bool(voice.azimuths_deg)
        if voice.start_t > spell.end_t:
            speech.broke_t = spell.end_t
        azimuth_deg = voice.azimuths_deg[0] if placed and not voice.drowned else None
        same_place = _same_place(azimuth_deg, speech.azimuth_deg)
        doubted = spell.end_t - max(voice.start_t, spell.start_t) < DOUBTED_S[placed and not ruled_out]
        if who == present or (who is None and same_place and not ruled_out):
            self._rival = None
        elif (doubted and speech.broke_t is None) or (present is None and same_place):
            speech.attribute(who)
        elif doubted and speech.broke_t is not None:
            spell.end_t = speech.broke_t
            yield from self._hand_over(speech, who, voice.start_t, voice.t)
        else:
            self._rival = self._rival if self._rival and self._rival[0] == who else (who, spell.end_t)
            if voice.end_t - self._rival[1] < TAKES_OVER_S[placed]:
                return
            yield from self._hand_over(speech, who, self._rival[1], voice.t)
        if speech is self._speech and spell.duration_s > LONGEST_S:
            yield from self._hand_over(speech, present, spell.end_t, voice.t)
        speech = self._speech or speech
        speech.spell.end_t = voice.end_t
        speech.azimuth_deg = speech.azimuth_deg if azimuth_deg is None else azimuth_deg

    def _hand_over(self, speech: Speech, who: int | None, start_t: float, t: float) -> Iterator[Utterance]:
        yield (said := self._close(speech, t))
        self._interrupted = said
        self._open(who, start_t)

    def _people(self, t: float) -> tuple[Person, ...]:
        seen_t, people = self._scenes[-1]
        return people if t - seen_t < BLIND_AFTER_S else ()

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

    def _open(self, speaker: int | None, start_t: float) -> Speech:
        before = self._floor.spells[-1] if self._floor.spells else None
        self._speech, self._rival = Speech(next(self._numbers), speaker, start_t, before, self._faceless), None
        self._floor.add(self._speech.spell)
        return self._speech

    def _close(self, speech: Speech, t: float) -> Utterance:
        self._speech, self._said = None, self._estimate(speech, t, final=True)
        return self._said

    def _estimate(self, speech: Speech, t: float, final: bool = False) -> Utterance:
        return speech.estimate(t, self._floor, self._people(t), final)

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
