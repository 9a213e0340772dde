"""From topic maps to episodes, tables and the report."""

import csv
import io
import re
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.config import Config, load_config
from attentiond.observing.episodes import Episodes
from attentiond.studies.report import write_report
from attentiond.studies.sheet import cell, rows_of
from attentiond.studies.stamp import Stamp
from attentiond.studies.tables import Tables

HOSTILE = '=HYPERLINK("x"),<script>alert(1)</script>'


def target(letter):
    kind, number = ("person", int(letter)) if letter in "123" else ("object", ord(letter.lower()) - 90)
    known = {"kind": kind, "id": number, "name": None, "azimuth_deg": 0.0, "elevation_deg": 0.0}
    return {
        "?": None,
        ".": known | {"kind": "place", "id": None},
        "r": known | {"kind": "place", "id": None, "name": HOSTILE},
    }.get(letter, known)


def frames(*scripts):
    """A letter is half a second: a and b are objects 7 and 8, and in capitals are pointed at too; r is a region; a
    digit is a person; . is elsewhere; ? cannot be measured; and a space is away."""
    for tenth in range(5 * len(scripts[0])):
        people = []
        for number, script in enumerate(scripts, start=1):
            if (letter := script[tenth // 5]) != " ":
                since_t = len(script[: tenth // 5].rstrip(letter)) / 2
                people.append(
                    {"id": number, "name": None, "box": [100 * number, 50, 40, 40], "age_s": 0.0, "head_yaw_deg": 0.0}
                    | {"looking_at": target(letter), "pointing_at": target(letter) if letter.isupper() else None}
                    | {"showing": None, "eye_contact": None if letter == "?" else False, "gaze_since_t": since_t}
                )
        yield {"t": tenth / 10, "people": people}


def episodes(*scripts):
    finder = Episodes()
    return [episode for frame in frames(*scripts) for episode in finder.step(frame)] + finder.end()


def tabulate(folder, maps, seconds, observer=True, name="visit.mp4"):
    with closing(Tables(folder, name, Stamp.of(Config(), observer))) as tables:
        for topic, fields in maps:
            tables.hear(topic, fields)
        return tables.end(seconds)


def tier(path, name):
    return [(float(r["start_s"]), float(r["end_s"]), r["annotation"]) for r in rows_of(path) if r["tier"] == name]


def test_an_episode_runs_from_the_cue_through_a_glance_until_one_looks_away():
    (episode,) = episodes("1111aaaaaaaaaa".replace("1", "2"), "111111aa1aa...")
    assert (episode["participants"], episode["initiator"], episode["cue"]) == ([1, 2], 1, "gaze")
    assert (episode["target"]["id"], episode["start_t"], episode["joined_t"], episode["end_t"]) == (7, 2.0, 3.0, 5.4)


def test_the_cue_is_the_initiators_and_a_third_person_can_join():
    (episode,) = episodes("....aaaaa", "..aAAAaaa", "......aaa")
    assert (episode["participants"], episode["initiator"], episode["cue"]) == ([1, 2, 3], 2, "pointing")


@pytest.mark.parametrize(
    "scripts", [("aaaaaa", "bbbbbb"), ("aaa....", "..aaaaa"), ("aaaaaa", "??????"), ("2222", "1111")]
)
def test_no_episode_without_a_shared_look_at_a_thing(scripts):
    assert episodes(*scripts) == []


def test_a_moment_that_cannot_be_measured_ends_no_episode_but_looking_away_does():
    assert len(episodes("aaaaaaaaaaa", ".aaa????aaa")) == 1
    first, second = episodes("aaaaaaaaaaa", ".aaa....aaa")
    assert first["end_t"] == second["start_t"]


def test_nobody_is_called_the_initiator_when_the_other_could_not_be_seen_to_follow():
    (episode,) = episodes("..aaaaaa", "????aaaa")
    assert (episode["initiator"], episode["cue"]) == (None, None)


def test_not_measurable_is_never_not_looking(tmp_path):
    people = tabulate(tmp_path, (("people", frame) for frame in frames("2222..22", " 1?11?1 ")), 4.0)
    assert tier(tmp_path / "gaze_targets.csv", "person 2 looks at") == [
        (0.0, 0.5, "not measurable"),
        (0.5, 1.0, "person 1"),
        (1.0, 1.5, "not measurable"),
        (1.5, 2.5, "person 1"),
        (2.5, 3.0, "not measurable"),
        (3.0, 3.5, "person 1"),
        (3.5, 4.0, "not measurable"),
    ]
    assert tier(tmp_path / "eye_contact.csv", "person 1 and person 2")[2:] == [
        (1.0, 1.5, "not measurable"),
        (1.5, 2.0, "eye contact"),
        (2.0, 3.0, "no eye contact"),
        (3.0, 3.5, "eye contact"),
        (3.5, 4.0, "not measurable"),
    ]
    assert [(one["face_coverage"], one["gaze_coverage"]) for one in people] == [(1.0, 1.0), (0.75, 0.5)]
    assert tier(tmp_path / "fixations.csv", "person 1 fixates") == [
        (0, 2, "person 2"),
        (2, 3, "elsewhere"),
        (3, 4, "person 2"),
    ]


@given(st.lists(st.text("ab3r.? ", min_size=8, max_size=8), min_size=1, max_size=3))
def test_each_persons_tier_covers_the_recording_with_no_overlap(tmp_path_factory, scripts):
    folder = tmp_path_factory.mktemp("tables")
    for person in tabulate(folder, (("people", frame) for frame in frames(*scripts)), 4.0):
        rows = tier(folder / "gaze_targets.csv", f"person {person['person']} looks at")
        assert [0.0, *(end for _, end, _ in rows)] == [*(start for start, _, _ in rows), 4.0]
        measured_s = sum(end - start for start, end, label in rows if label != "not measurable")
        assert measured_s / 4 == pytest.approx(person["gaze_coverage"], abs=1e-3)


def test_an_utterance_is_one_row_even_if_the_recording_cuts_it_off(tmp_path):
    said = {"t": 2.0, "id": 1, "start_t": 1.0, "end_t": 2.0, "speaker": 1, "addressee": "left", "addressee_id": 2}
    said |= {"referents": [target("a")], "confidence": 0.8, "final": False}
    last = said | {"id": 2, "start_t": 4.0, "end_t": 5.0, "speaker": None, "addressee": "unknown", "addressee_id": None}
    tabulate(tmp_path, [("utterance", one) for one in (said, said | {"end_t": 3.0, "final": True}, last)], 5.0)
    assert [(r["tier"], r["end_s"], r["annotation"], r["referents"]) for r in rows_of(tmp_path / "utterances.csv")] == [
        ("person 1 speaks", "3.000", "to person 2", "object 7"),
        ("somebody speaks", "5.000", "to unknown", "object 7"),
    ]


def test_only_the_robots_exchanges_that_were_acknowledged_are_episodes(tmp_path):
    states = ("WAIT", "RA", "VS", "WAIT", "RA", "VS", "AJA", "WAIT")
    maps = (
        {
            "t": float(t),
            "state": state,
            "partner": 1,
            "target": 7 if t == 6 else None,
            "cue": "pointing" if t == 5 else None,
        }
        for t, state in enumerate(states)
    )
    tabulate(tmp_path, (("joint_attention", one) for one in maps), 9.0, observer=False)
    (row,) = rows_of(tmp_path / "joint_attention.csv")
    told = [row[key] for key in ("start_s", "end_s", "participants", "initiator", "target_id", "cue")]
    assert told == ["4.000", "7.000", "robot + person 1", "person 1", "7", "pointing"]


@given(st.text('=+-@;\t\r\n "a', max_size=8))
def test_no_text_starts_a_formula_however_a_spreadsheet_splits_it(text):
    line = io.StringIO()
    csv.writer(line).writerow([cell(text)])
    assert cell(text).replace("'", "") == text
    assert not any(re.match(r'[\s"]*[=+\-@]', piece) for piece in re.split("[;\t\r\n]", line.getvalue()))


def test_names_stay_text_in_the_tables_and_the_report(tmp_path):
    people = tabulate(tmp_path, (("people", frame) for frame in frames("rr")), 1.0, name=HOSTILE)
    (row,) = rows_of(tmp_path / "gaze_targets.csv")
    assert (row["target_name"], row["recording"], cell(-1.5)) == (f"'{HOSTILE}", f"'{HOSTILE}", "-1.500")
    assert (tmp_path / "gaze_targets.csv").read_text().splitlines()[1].split(",")[4] == row["annotation"]
    summary = {"length_s": 1.0, "people": people, "observer": True, "version": "1", "config_id": "c"}
    write_report(tmp_path, HOSTILE, summary | {"config": {"name": HOSTILE}}, None)
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert page.count("&lt;script&gt;") >= 5


def test_the_stamp_follows_the_model_and_holds_no_password():
    plain, secret = Stamp.of(Config(), False), Stamp.of(load_config(None, ["camera.source=rtsp://me:pw@cam"]), False)
    assert secret == plain
    assert (
        len(
            {
                plain.config_id,
                Stamp.of(Config(), True).config_id,
                Stamp.of(load_config(None, ["weights.faces=1"]), False).config_id,
            }
        )
        == 3
    )


def test_the_stamp_knows_a_learned_file_by_what_it_holds_and_not_by_its_path(tmp_path):
    def stamp(name, text):
        (tmp_path / name).write_text(text)
        return Stamp.of(load_config(None, [f"learning.transitions={tmp_path / name}"]), False)

    assert stamp("ann.json", "1") == stamp("ben.json", "1") != stamp("ben.json", "2")
    assert "ann" not in str(stamp("ann.json", "1").config["learning"])


def test_an_episode_within_another_cuts_neither_short(tmp_path):
    def episode(letter, start_t, end_t):
        who = {"participants": [1, 2], "initiator": 1, "cue": "gaze", "target": target(letter)}
        return "episode", who | {"start_t": start_t, "joined_t": start_t + 0.5, "end_t": end_t}

    tabulate(tmp_path, [episode("b", 4.0, 6.0), episode("a", 1.0, 9.0), episode("b", 9.0, 12.0)], 12.0)
    path, name = tmp_path / "joint_attention.csv", "person 1 + person 2 share"
    assert tier(path, name) == [(4, 6, "object 8"), (9, 12, "object 8")]
    assert tier(path, f"{name} (2)") == [(1, 9, "object 7")]
