"""People talk to the robot and to each other. Who speaks, to whom, and when may the robot answer?

`addressee_f1`: the mean F1 of robot, left and right, by the final `utterance` that covers most of each turn.
`early_addressee_f1`: the same, by what had been published 0.4 s after the turn's first sound left the mouth.
`first_sequence_addressee_f1` and `sequence_addressee_f1`: Mazzola's other two scores. The same, by what had been
published after a turn's first 0.8 s, and after each whole 0.8 s of it.
`turn_cue_s`: from the end of each turn for the robot to `may_speak`; 1.8 s if it never comes. Pooled over trials.
`false_cues`: how often `may_speak` came before the end of those turns, for each pause in them. `timeout_false_cues` is
the same for a perfect silence detector and a timeout of 350 ms, and `long_timeout_false_cues` for one of 700 ms.
`false_cues_when_facing` is of the pauses before which the speaker did not look away.
`intrusions`: the share of the turns for somebody else in or just after which `may_speak` came.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from drivers.sim.people.person import Person
from drivers.sim.scenarios.reports import face_of
from drivers.sim.scenarios.scenario import Result, Scenario, Story
from drivers.sim.scenarios.talkers import AWAITS_ROBOT_S, GAPS_S, Talkers, Turn
from drivers.sim.scorer import Scorer, Watch
from drivers.sim.world import TICK_S, World

SETTLES_S = 2.0
TURNS = 6
EARLY_S, SEQUENCE_S = 0.4, 0.8
MOMENTS = ("", "early_", "first_sequence_", "sequence_")
STARTS_WITHIN_S = 0.3
TIMEOUT_S, LONG_TIMEOUT_S = 0.35, 0.7
HEARD_AFTER_S = 0.1
"""A cue that comes this soon after the speaker has gone on was still given in the pause."""
SIDES = ("robot", "left", "right")
COUNTS = (
    "turns",
    "speakers",
    "persons",
    "person_turns",
    "intruded",
    "pauses",
    "cut_in",
    "facing_pauses",
    "facing_cut_in",
    "over_timeout",
    "over_long_timeout",
)

Fields = Mapping[str, Any]


def play(world: World, scorer: Scorer) -> Story:
    talkers = Talkers(world)
    watches = {person: scorer.watch(person) for person in talkers.people}
    yield from world.wait(SETTLES_S)
    yield from talkers.talk(TURNS)
    return {
        **score(talkers, scorer),
        **_gazes(talkers.turns, watches),
        "max_decision_gap_s": scorer.max_decision_gap_s(),
    }


def score(talkers: Talkers, scorer: Scorer) -> Result:
    counts: Counter[str] = Counter()
    cues_s, sequences = [], []
    for turn in talkers.turns:
        final = _final(scorer, turn)
        whole = range(1, int((turn.end_t - turn.start_t) / SEQUENCE_S) + 1)
        later = [_side_after(scorer, turn, number * SEQUENCE_S) for number in whole]
        first = [[_side_after(scorer, turn, after_s)] for after_s in (EARLY_S, SEQUENCE_S)]
        for prefix, sides in zip(MOMENTS, ([final.get("addressee")], *first, later), strict=True):
            for side in sides:
                counts[f"{prefix}{turn.side}_hits"] += 2 * (side == turn.side)
                counts.update((f"{prefix}{turn.side}_cases", f"{prefix}{side}_cases"))
        sequences += [(turn.side, side) for side in later]
        counts["turns"] += 1
        counts["speakers"] += _who(scorer, talkers, final.get("speaker"), turn.end_t) is turn.speaker
        cued = [t for t, _, fields in scorer.heard("turn") if fields["may_speak"] and t > turn.start_t + HEARD_AFTER_S]
        if turn.addressee:
            counts["person_turns"] += 1
            counts["persons"] += _who(scorer, talkers, final.get("addressee_id"), turn.end_t) is turn.addressee
            until_t = next(
                (later.start_t for later in talkers.turns if later.start_t > turn.start_t), turn.end_t + GAPS_S[1]
            )
            counts["intruded"] += any(t < until_t + HEARD_AFTER_S for t in cued)
            continue
        cues_s.append(min([AWAITS_ROBOT_S, *(t - turn.end_t for t in cued if t >= turn.end_t)]))
        counts["cut_in"] += sum(t < turn.end_t for t in cued)
        for (_, from_t), (to_t, _) in pairwise(turn.phrases):
            counts["pauses"] += 1
            if [thing for t, thing in turn.looks if t < from_t][-1] is None:
                counts["facing_pauses"] += 1
                counts["facing_cut_in"] += any(from_t <= t < to_t + HEARD_AFTER_S for t in cued)
            counts["over_timeout"] += to_t - from_t > TIMEOUT_S
            counts["over_long_timeout"] += to_t - from_t > LONG_TIMEOUT_S
    keys = (*COUNTS, *(f"{p}{side}_{n}" for p in MOMENTS for side in SIDES for n in ("hits", "cases")))
    return {
        **{key: counts[key] for key in keys},
        "turn_cue_s": cues_s,
        "sequences": sequences,
        "people": len(talkers.people),
    }


def _final(scorer: Scorer, turn: Turn) -> Fields:
    """Empty if there was none."""

    def overlap_s(fields: Fields) -> float:
        return float(min(fields["end_t"], turn.end_t) - max(fields["start_t"], turn.start_t))

    finals = [fields for _, _, fields in scorer.heard("utterance") if fields["final"] and overlap_s(fields) > 0]
    return max(finals, key=overlap_s, default={})


def _side_after(scorer: Scorer, turn: Turn, after_s: float) -> str | None:
    """The newest estimate by then, of speech that began with this turn or later."""
    begun = (each for each in scorer.heard("utterance") if each.fields["start_t"] > turn.start_t - STARTS_WITHIN_S)
    sides = [fields["addressee"] for t, _, fields in begun if t <= turn.start_t + after_s]
    return sides[-1] if sides else None


def _who(scorer: Scorer, talkers: Talkers, number: int | None, t: float) -> Person | None:
    lists = (message.fields["people"] for message in reversed(scorer.heard("people")) if message.t <= t)
    entry = next((entry for people in lists for entry in people if entry["id"] == number), None)
    index = face_of(entry, [person.center_m(t) for person in talkers.people]) if entry else None
    return None if index is None else talkers.people[index]


def _gazes(turns: list[Turn], watches: Mapping[Person, Watch]) -> Result:
    """How much of the speech went with a look at a thing, and how much of it the robot watched."""
    seconds = [(thing, each_s) for turn in turns for thing, each_s in turn.seconds_on().items()]
    watched = sum(
        len(watches[turn.speaker].ticks.intersection(range(round(start_t / TICK_S), round(end_t / TICK_S))))
        for turn in turns
        for start_t, end_t in turn.phrases
    )
    return {
        "speech_s": sum(each_s for _, each_s in seconds),
        "on_things_s": sum(each_s for thing, each_s in seconds if thing),
        "watched_s": watched * TICK_S,
    }


SCENARIO = Scenario(
    play,
    ratios={
        **{f"{p}f1_{side}": (f"{p}{side}_hits", f"{p}{side}_cases") for p in MOMENTS for side in SIDES},
        "speaker": ("speakers", "turns"),
        "addressee_id": ("persons", "person_turns"),
        "false_cues": ("cut_in", "pauses"),
        "false_cues_when_facing": ("facing_cut_in", "facing_pauses"),
        "timeout_false_cues": ("over_timeout", "pauses"),
        "long_timeout_false_cues": ("over_long_timeout", "pauses"),
        "intrusions": ("intruded", "person_turns"),
        "speaker_watched": ("watched_s", "speech_s"),
        "speakers_on_things": ("on_things_s", "speech_s"),
    },
    averages={f"{p}addressee_f1": tuple(f"{p}f1_{side}" for side in SIDES) for p in MOMENTS},
    medians=("turn_cue_s",),
    maxima=("max_decision_gap_s",),
    topics=("fixation", "people", "utterance", "turn"),
    audible=True,
)
