import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.hearing import Hearing
from attentiond.config import Config
from attentiond.conversation import addressee, turns
from attentiond.conversation.floor import ROBOT, Floor, Spell
from attentiond.conversation.talk import LONGEST_S, Conversation
from attentiond.devices import Audio
from attentiond.hearing.pitch import WINDOW, pitch_hz
from attentiond.messages.conversation import Turn, Utterance
from attentiond.messages.sounds import OwnVoice, Voice
from benchmarks import meetings, speaker
from benchmarks.sound_direction import labels
from drivers.sim.sound.synthesis import phrase
from drivers.soundtrack import read_sound
from tests.shell import attentiond

HEARING = Config().hearing_from("a test")
ANN, BEN, CAT = 1, 2, 3


def voices(*spans, until_t):
    """What hearing says of speech in these spans, with no face and no direction."""
    for t in np.arange(spans[0][0] + 0.064, until_t, 0.064).tolist():
        start_t, end_t = [span for span in spans if span[0] < t][-1]
        end_t = min(end_t, t)
        yield Voice(t, start_t, end_t, t - end_t, 0.0, False, (), ((t, -30.0),), 0.0, end_t + 0.2)


def follow(heard, kind):
    talk = Conversation(HEARING)
    return [said for voice in heard for said in talk.hear(voice) if isinstance(said, kind)]


@given(st.floats(75, 380), st.floats(1e-4, 0.5))
def test_finds_the_pitch_of_a_buzz_at_any_level(hz, level):
    t = np.arange(WINDOW) / 16_000
    buzz = level * sum(np.sin(2 * np.pi * n * hz * t + n) / n for n in range(1, 6))
    assert pitch_hz(buzz.astype(np.float32)) == pytest.approx(hz, rel=0.03)


def test_noise_and_silence_have_no_pitch():
    assert pitch_hz(np.random.default_rng(0).standard_normal(WINDOW, np.float32)) == 0
    assert pitch_hz(np.zeros(WINDOW, np.float32)) == 0


def test_a_short_pause_is_part_of_the_utterance_and_a_long_one_ends_it():
    said = follow(voices((1, 2), (2.4, 3), (5, 6), until_t=8), Utterance)
    assert [(one.start_t, one.end_t) for one in said if one.final] == [(1, 3), (5, 6)]
    assert {(one.speaker, one.addressee) for one in said} == {(None, "unknown")}


def test_the_robot_may_speak_unasked_only_after_a_lapse():
    (cue,) = (turn for turn in follow(voices((1, 2), until_t=4.5), Turn) if turn.may_speak)
    assert cue.t == pytest.approx(4, abs=0.1)


def test_a_voice_that_never_pauses_is_cut_into_utterances():
    finals = [one for one in follow(voices((0, 70), until_t=70), Utterance) if one.final]
    assert [one.end_t - one.start_t for one in finals] == pytest.approx([LONGEST_S] * 2, abs=0.2)


def test_an_utterance_ends_when_the_microphone_stops_in_the_middle_of_it():
    talk = Conversation(HEARING)
    assert [said for voice in voices((1, 9), until_t=2) for said in talk.hear(voice)]
    said, turn = talk.tick(3.5)
    assert said.final
    assert not turn.may_speak
    assert not list(talk.tick(60))


def test_a_voice_that_was_on_its_way_does_not_take_the_floor_from_the_robot():
    talk, heard = Conversation(HEARING), list(voices((1, 9), until_t=2))
    list(talk.hear(heard[0]))
    *_, turn = talk.hear_own_voice(OwnVoice(5.0), 1.1)
    assert (turn.state, turn.may_speak) == ("robot", False)
    assert not [said for voice in heard[1:] for said in talk.hear(voice)]
    assert not list(talk.tick(4.9))
    assert [(turn.state, turn.may_speak) for turn in talk.tick(5.1)] == [("open", False)]


def test_a_bang_does_not_deafen_it_to_the_speech_that_follows():
    rng, hearing = np.random.default_rng(0), Hearing(HEARING)
    speech = phrase(rng, 1.0, finished=False)
    sound = rng.normal(0, 3e-5, 64 * 1024).astype(np.float32)
    sound[16_000:16_400] += rng.normal(0, 0.2, 400)
    sound[24_000 : 24_000 + len(speech)] += 1e-3 * speech / speech.std()
    blocks = (Audio(n * 0.032, block[None], n) for n, block in enumerate(sound.reshape(-1, 512)))
    *_, last = (said for block in blocks for said in hearing.step(block, block.end_t) if isinstance(said, Voice))
    assert last.end_t == pytest.approx(1.5 + len(speech) / 16_000, abs=0.2)


def test_looks_that_go_from_one_listener_to_another_are_for_the_group():
    assert addressee.group_chance([3.0, 3.0, 0.0]) > 0.5 > addressee.group_chance([5.0, 0.3, 0.0])


@pytest.mark.parametrize(("looks", "expected"), [({}, ANN), ({ROBOT: 1.0}, ROBOT), ({CAT: 1.0}, CAT)])
def test_an_answer_is_for_whoever_asked_unless_the_speaker_looks_at_another(looks, expected):
    floor, answer = Floor(), Spell(BEN, 2.5, 5.0)
    floor.add(Spell(ANN, 0.0, 2.0, addressees={BEN: 0.9}))
    floor.add(answer)
    answer.look(2.5, looks)
    chances = addressee.chances(floor, answer, dict.fromkeys((ROBOT, ANN, CAT), 0.0))
    assert max(chances, key=chances.get) == expected
    assert sum(chances.values()) == pytest.approx(1)


@given(st.floats(-4, 4), st.floats(-1, 1), st.floats(0, 1))
def test_a_look_at_the_robot_or_a_closing_tone_never_lengthens_the_wait(log_odds, finality, looks):
    wait_s = turns.wait_s(log_odds, finality, looks)
    assert turns.SHORTEST_WAIT_S <= turns.wait_s(log_odds, 1.0, 1.0) <= wait_s <= turns.LONGEST_WAIT_S


@given(st.lists(st.tuples(st.integers(1, 200), st.floats(-1, 3), st.floats(0.01, 20)), min_size=1, max_size=80))
def test_any_history_gives_finite_odds(history):
    floor, t = Floor(), 0.0
    for party, gap_s, duration_s in history:
        floor.add(spell := Spell(party, t + gap_s, t := t + gap_s + duration_s))
    assert math.isfinite(turns.shift_log_odds(floor, spell, 0.5))
    assert all(map(math.isfinite, addressee.cues(floor, spell, 1)))


def test_real_sentences_sound_more_final_at_their_end_than_in_their_middle(data):
    differences = []
    for clip in labels(data / "talking"):
        blocks, finality = list(read_sound(data / "talking" / clip["audio"], HEARING.microphone)), []
        for cut_t in (math.inf, float(clip["speech_start_s"]) + 0.7):
            hearing = Hearing(HEARING)
            heard = (block if block.t < cut_t else Audio(block.t, 0 * block.samples, block.serial) for block in blocks)
            said = [one for block in heard for one in hearing.step(block, block.end_t) if isinstance(one, Voice)]
            finality.append(said[-1].finality)
        differences.append(finality[0] - finality[1])
    assert sum(difference > 0 for difference in differences) >= 6


def test_beats_the_simple_rule_on_real_meetings_that_it_was_not_fitted_to(data):
    figures = meetings.held_out(data)
    assert figures["addressee"]["model"] > figures["addressee"]["looked_at_else_previous"]
    assert figures["hold_or_shift"]["timing"] > 0.6


@pytest.mark.parametrize("silent", [True, False])
def test_one_microphone_is_enough_to_tell_which_of_two_real_faces_speaks(data, silent):
    clips = labels(data / "talking")
    assert speaker.tiled(data, clips[1], clips[2], silent, on_left=silent)["right"]


def test_a_clip_that_ends_soon_after_the_words_still_gets_its_final_utterance(data, tmp_path):
    clip = labels(data / "talking")[5]
    assert attentiond("analyze", data / "talking" / clip["video"], "--out", tmp_path).returncode == 0
    events = map(json.loads, next(tmp_path.glob("*/events.jsonl")).read_text().splitlines())
    (said,) = (event for event in events if event["topic"] == "utterance" and event["final"])
    assert said["speaker"] is not None
    assert said["start_t"] == pytest.approx(float(clip["speech_start_s"]), abs=0.15)
    assert said["end_t"] == pytest.approx(float(clip["speech_end_s"]), abs=0.2)
