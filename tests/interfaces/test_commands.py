"""`analyze`, `run`, `sim` and `models`, from the shell."""

import json
import shutil
import signal
import subprocess
import sys

import cv2
import pytest

from attentiond.models import SHA256, ModelStore
from benchmarks.daemon import Daemon
from tests.shell import ANY_PORTS, attentiond, complaint


def events(folder, topic):
    return [
        event
        for event in map(json.loads, (folder / "events.jsonl").read_text().splitlines())
        if event["topic"] == topic
    ]


def test_analyze_writes_events_and_a_heatmap_that_is_hottest_on_the_face(clip, tmp_path):
    assert attentiond("analyze", clip, "--out", tmp_path).returncode == 0
    folder = tmp_path / clip.stem
    people = events(folder, "people")
    assert [message["t"] for message in people] == pytest.approx([frame / 15 for frame in range(30)], abs=1e-3)
    (person,) = people[-1]["people"]
    assert json.loads((folder / "summary.json").read_text())["most_attended"][0]["id"] == person["id"]
    change = cv2.absdiff(cv2.imread(str(folder / "heatmap.png")), cv2.VideoCapture(str(clip)).read()[1]).sum(2)
    x, y, w, h = map(round, person["box"])
    assert change[y : y + h, x : x + w].mean() > 5 * change.mean()


def test_analyze_keeps_inputs_of_one_name_apart_and_goes_on_past_a_bad_one(clip, tmp_path):
    photo = tmp_path / f"{clip.stem}.PNG"
    photo.write_bytes(cv2.imencode(".png", cv2.VideoCapture(str(clip)).read()[1])[1].tobytes())
    out = tmp_path / "out"
    assert "gone.mp4: no such file" in complaint(
        attentiond("analyze", clip, tmp_path / "gone.mp4", photo, clip, "--out", out)
    )
    assert sorted(folder.name for folder in out.iterdir()) == [clip.stem, f"{clip.stem}-2"]
    assert len(events(out / f"{clip.stem}-2", "people")[-1]["people"]) == 1


def test_a_broken_video_leaves_the_earlier_results_whole(clip, tmp_path):
    video, out = shutil.copy(clip, tmp_path / "visit.mp4"), tmp_path / "out"
    attentiond("analyze", video, "--out", out)
    before = (out / "visit" / "events.jsonl").read_bytes()
    video.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    assert "visit.mp4 after" in complaint(attentiond("analyze", video, "--out", out))
    assert (out / "visit" / "events.jsonl").read_bytes() == before
    assert [folder.name for folder in out.iterdir()] == ["visit"]


def test_run_plays_a_file_at_its_own_pace_and_ends_with_it(clip):
    with Daemon("--camera", clip) as daemon:
        messages = daemon.client.subscribe("fixation", "people")
        heard = list(iter(lambda: messages.receive(timeout_s=1.5), None))
        assert daemon.process.wait(10) == 0
        assert any("look: person" in line for line in daemon.process.stdout)
    assert [message["t"] for message in heard if message["topic"] == "people"][-1] == pytest.approx(29 / 15, abs=0.1)
    assert [message for message in heard if message["topic"] == "fixation"][-1]["kind"] == "person"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_daemon_cleanly(number):
    with Daemon() as daemon:
        next(daemon.client.subscribe("people"))
        daemon.process.send_signal(number)
        assert daemon.process.wait(10) == 0
        assert daemon.process.stderr.read() == ""
        assert json.loads(daemon.process.stdout.readlines()[-1])["event"] == "stopped"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("run", *ANY_PORTS, "--camera", "nowhere.mp4"), "nowhere.mp4: no such file"),
        (("run", *ANY_PORTS, "--camera", "97"), "cannot open the camera 97"),
        (("run", "--config", "nowhere.toml"), "nowhere.toml"),
        (("run", "--duration", "nan"), "positive number"),
        (("run", "--set", "camera.hfov=3"), "hfov_deg"),
        (("sim", "walkby"), "did you mean 'walk-by'"),
        (("analyze", "clip.mp4"), "--out"),
        (("fly",), "fly"),
    ],
)
def test_bad_input_gets_one_line(arguments, words):
    assert words in complaint(attentiond(*arguments))


def test_sim_prints_metrics_as_json():
    report = json.loads(attentiond("sim", "walk-by", "--trials", 2, "--seed", 5, "--json").stdout)
    assert report["metrics"]["fixated"] == 1
    assert (report["simulated"], len(report["results"])) == (True, 2)


def test_a_corrupt_model_is_named_and_can_be_repaired_from_a_hub(clip, tmp_path):
    name, hub = next(iter(SHA256)), ModelStore()
    hub.load(name)
    settings = ("--set", f"models.folder={tmp_path}", "--set", f"models.url={hub.folder.as_uri()}")
    assert attentiond("models", *settings).returncode == 0
    (tmp_path / name).write_bytes(b"half a network")
    line = complaint(attentiond("analyze", clip, "--out", tmp_path / "out", *settings))
    assert f"{name} is corrupt" in line
    assert attentiond("models", "--repair", *settings).returncode == 0
    assert (tmp_path / name).read_bytes() == hub.load(name)


def test_nothing_is_left_to_compile_after_the_warm_up():
    program = """
import gc, numba
from actors.warm_up import warm_up
from attentiond.cli.sim import in_room, offline_trial
from attentiond.config import Config

def compiled():
    kernels = (one for one in gc.get_objects() if type(one) is numba.core.registry.CPUDispatcher)
    return {(k.__name__, str(s)) for k in kernels if "attentiond" in k.py_func.__module__ for s in k.signatures}

warm_up(in_room(Config(), audible=True))
before = compiled()
offline_trial("sudden-motion", in_room(Config()), 0)
offline_trial("pointing", in_room(Config()), 0)
offline_trial("startle", in_room(Config(), audible=True), 0)
print(len(before), compiled() - before)
"""
    count, late = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split(
        maxsplit=1
    )
    assert int(count) > 5
    assert late.strip() == "set()"
