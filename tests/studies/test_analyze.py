"""`analyze` on a study's files: folders, resuming, the user's own files, phone videos and the observer."""

import json
import os
import pty
import subprocess
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from attentiond.cli.analysis import Analysis
from attentiond.cli.analyze import analyze, analyze_file
from attentiond.cli.executor import Executor
from attentiond.config import Config, load_config
from attentiond.studies.results import digests
from attentiond.studies.sheet import rows_of
from benchmarks.daemon import write_video
from drivers.footage import UnreadableFootage, read_footage
from drivers.sim.film import Film
from drivers.sim.film_scorer import reported_in, score
from drivers.sim.rig import Rig
from tests.shell import COMMAND, attentiond

SERIAL = Executor(jobs=1)
OTHER = load_config(None, ["weights.faces=1"])


def blank(path, level=90):
    path.parent.mkdir(parents=True, exist_ok=True)
    made = write_video(path.with_name("made.mp4"), [np.full((48, 64, 3), level, np.uint8)] * 3, (64, 48), fps=5)
    return made.rename(path)


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def last_people(folder):
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return sorted([one for one in events if one["topic"] == "people"][-1]["people"], key=lambda person: person["box"])


def test_a_folder_is_done_in_parallel_with_names_kept_apart_and_past_a_bad_file(tmp_path):
    study = tmp_path / "study"
    good = [blank(study / name) for name in ("a/séance 1.MOV", "b/Séance 1.mp4")]
    (study / "a" / "broken.mp4").write_bytes(b"no video")
    (study / "a" / "._séance 1.MOV").write_bytes(b"a Mac's leavings")
    (study / "notes.txt").write_text("no recording")
    (tmp_path / "empty").mkdir()
    folders = [study / "out" / name for name in ("séance 1", "Séance 1-2")]
    for _ in range(2):  # the second time, the results lie among the inputs
        done = attentiond("analyze", study, tmp_path / "empty", "--out", study / "out", "--jobs", 2)
        assert (done.returncode, done.stdout.splitlines()) == (1, list(map(str, folders)))
        broken, empty = done.stderr.splitlines()
        assert "broken.mp4" in broken
        assert "no video, image or sound" in empty
    assert sorted((study / "out").iterdir()) == sorted(folders)
    assert [summary(folder)["input"] for folder in folders] == list(map(str, good))


def test_joined_tables_tell_two_inputs_of_one_name_apart(tmp_path):
    paths = [blank(tmp_path / who / "video.mp4") for who in ("ann", "ben")]
    folders = analyze(paths, tmp_path / "out", Config(), SERIAL)
    titles = [{row["recording"] for row in rows_of(folder / "fixations.csv")} for folder in folders]
    assert titles == [{"video.mp4"}, {"video.mp4 (video-2)"}]


def test_only_what_changed_is_done_again(tmp_path):
    path, out = blank(tmp_path / "a.mp4"), tmp_path / "out"

    def redone(config=OTHER, **flags):
        before = (out / "a" / "events.jsonl").stat().st_ino
        assert list(analyze([path], out, config, SERIAL, **flags)) == [out / "a"]
        return (out / "a" / "events.jsonl").stat().st_ino != before

    analyze_file(path, out, Config())
    assert [redone(Config()), redone(), redone(), redone(force=True)] == [False, True, False, True]
    assert [redone(video=True), redone(), redone(observer=True), redone()] == [True, False, True, True]
    assert not (out / "a" / "annotated.mp4").exists()  # it showed another analysis
    blank(path, 200)
    assert redone()
    (out / "a" / "report.html").unlink()
    assert redone()
    (out / "a" / "summary.json").write_text(json.dumps(summary(out / "a") | {"version": "0.0.1"}))
    assert redone()


def test_nothing_of_the_users_is_overwritten(tmp_path):
    path, out = blank(tmp_path / "a.mp4"), tmp_path / "out"
    (out / "a-3").mkdir(parents=True)
    (out / "a-2").mkdir()
    theirs = {"a": "a file", "a-2/summary.json": "[1]", "a-3/report.html": "a page", "a-3/notes.txt": "notes"}
    for name, text in theirs.items():
        (out / name).write_text(text)
    assert analyze_file(path, out, Config()) == out / "a-3"
    (out / "a-3" / "fixations.csv").write_text("corrected")
    assert analyze_file(path, out, OTHER) == out / "a-3"
    theirs |= {"a-3/report.kept-1.html": theirs.pop("a-3/report.html"), "a-3/fixations.kept-1.csv": "corrected"}
    assert {name: (out / name).read_text() for name in theirs} == theirs
    assert len(list(out.glob("*/*.kept-*"))) == 2
    assert next(rows_of(out / "a-3" / "fixations.csv"))["config"] == summary(out / "a-3")["config_id"]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("moves", [0, 4, 10])
def test_a_kill_while_results_are_replaced_loses_none_and_mixes_none(moves, tmp_path, monkeypatch):
    path, out, replace, moved = blank(tmp_path / "a.mp4"), tmp_path / "out", Path.replace, []
    folder = analyze_file(path, out, Config(), video=True)

    def dying(file, target):
        if len(moved) == moves:
            raise Killed
        moved.append(replace(file, target))

    monkeypatch.setattr(Path, "replace", dying)
    with pytest.raises(Killed):
        analyze_file(path, out, OTHER)
    monkeypatch.undo()
    monkeypatch.delattr(Analysis, "write")  # nothing has to be done again
    assert analyze_file(path, out, OTHER) == folder
    found = digests(folder)
    del found["summary.json"]
    assert found == summary(folder)["files"]
    assert summary(folder)["config"]["weights"]["faces"] == 1


def test_a_name_taken_by_another_command_meanwhile_is_left_to_it(tmp_path, monkeypatch):
    ours, theirs, write = blank(tmp_path / "1" / "a.mp4"), blank(tmp_path / "2" / "a.mp4"), Analysis.write

    def overtaken(*arguments):
        monkeypatch.undo()
        analyze_file(theirs, tmp_path / "out", Config())
        write(*arguments)

    monkeypatch.setattr(Analysis, "write", overtaken)
    assert analyze_file(ours, tmp_path / "out", Config()).name == "a-2"
    assert summary(tmp_path / "out" / "a")["input"] == str(theirs)


def test_a_fault_of_our_own_on_one_file_does_not_stop_the_rest(tmp_path, monkeypatch):
    paths, write = [blank(tmp_path / name) for name in ("a.mp4", "b.mp4")], Analysis.write
    monkeypatch.setattr(Analysis, "write", lambda one, *rest: 1 / 0 if one.path == paths[0] else write(one, *rest))
    failure, folder = analyze(paths, tmp_path / "out", Config(), SERIAL)
    assert isinstance(failure, UnreadableFootage)
    assert "a.mp4: ZeroDivisionError" in str(failure)
    assert list((tmp_path / "out").iterdir()) == [folder]


def test_a_terminal_shows_progress(tmp_path):
    screen, terminal = pty.openpty()
    command = [*COMMAND, "analyze", blank(tmp_path / "a.mp4"), "--out", tmp_path / "out"]
    subprocess.run(["stty", "cols", "80", "rows", "24"], stdin=terminal, check=True)
    assert subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, text=True).stdout == f"{tmp_path}/out/a\n"
    os.close(terminal)
    assert b"%|" in os.read(screen, 4096)
    os.close(screen)


def test_a_rotated_4k_video_of_uneven_rate_gives_upright_source_pixels_and_its_own_times(short_clip, tmp_path):
    times_ms, image = [0, 40, 100, 300, 340, 500], next(read_footage(short_clip)).image
    stored = cv2.rotate(cv2.resize(image, (2880, 2160)), cv2.ROTATE_90_CLOCKWISE)
    with av.open(str(path := tmp_path / "phone.mp4"), "w") as container:
        stream = container.add_stream("libx264", options={"preset": "ultrafast"})
        stream.height, stream.width, stream.codec_context.time_base = *stored.shape[:2], Fraction(1, 1000)
        stream.set_display_rotation(90)
        for ms in times_ms:
            frame = av.VideoFrame.from_ndarray(stored, format="bgr24")
            frame.pts, frame.time_base = ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    folder = analyze_file(path, tmp_path, Config(), observer=True, video=True)
    faces_px = 4.5 * np.array(Film(0, 1.5, Rig(mount="base")).faces_px)
    centers = [(x + w / 2, y + h / 2) for x, y, w, h in (person["box"] for person in last_people(folder))]
    assert np.array(centers) == pytest.approx(faces_px, abs=60)
    frames = list(read_footage(folder / "annotated.mp4"))
    assert [1000 * frame.t for frame in frames] == pytest.approx(times_ms, abs=1)
    change = cv2.absdiff(frames[-1].image, cv2.resize(image, (1280, 960))).max(axis=2)
    x, y, w, _ = (round(side * 1280 / 2880) for side in last_people(folder)[0]["box"])
    assert np.median(change) < 10 < np.median(change[y, x : x + w])


def test_a_camcorders_oblong_pixels_are_made_square(tmp_path):
    with av.open(str(path := tmp_path / "camcorder.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=25)
        stream.width, stream.height, stream.codec_context.sample_aspect_ratio = 144, 108, Fraction(4, 3)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((108, 144, 3), np.uint8), format="bgr24")))
        container.mux(stream.encode())
    assert next(read_footage(path)).image.shape == (108, 192, 3)


def test_the_annotated_video_keeps_the_sound(tmp_path):
    voice = Path(__file__).parents[2] / "drivers" / "sim" / "sound" / "voice_1.flac"
    path = blank(tmp_path / "a.mp4")
    folder = analyze_file(path, tmp_path, load_config(None, [f"microphone.source={voice}"]), video=True)
    with av.open(str(folder / "annotated.mp4")) as ours, av.open(str(voice)) as theirs:
        assert ours.duration == pytest.approx(theirs.duration, abs=200_000)
        assert max(np.abs(frame.to_ndarray()).max() for frame in ours.decode(audio=0)) > 0.05


def test_the_observer_finds_the_episode_in_a_film_and_measures_both_people_alike(tmp_path):
    film = Film(3, 12.5, Rig(width=960, height=540, mount="base", fps=8))
    video = write_video(tmp_path / "film.mp4", islice(film.frames(), 64), (960, 540), fps=8)
    folder = analyze_file(video, tmp_path, Config(), observer=True)
    counts = score(film.episodes, reported_in(folder, film.faces_px, film.toys_px))
    assert counts["episodes"] == counts["found"] == counts["reported"] == counts["right_initiator"] == 1
    assert [person["gaze_coverage"] > 0.9 for person in summary(folder)["people"]] == [True, True]
    assert '"robot"' not in (events := (folder / "events.jsonl").read_text())
    assert not {json.loads(line)["topic"] for line in events.splitlines()} & {"gaze", "fixation", "joint_attention"}
