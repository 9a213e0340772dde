"""Processor time on the signing clips, beside the stitched peer stack in the same run."""

import json
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import cv2

from actors.offline import OfflineRunner
from actors.warm_up import warm_up
from attentiond.cli.analyze import analyze_file
from attentiond.config import Config
from attentiond.faces.search import SearchPlan
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.movements import Fixation
from attentiond.messages.percepts import Percept
from attentiond.seeing.channels import feature_channels
from attentiond.seeing.retina import Retina
from attentiond.seeing.saliency import proto_objects
from attentiond.view import View
from benchmarks import tracking
from benchmarks.daemon import Daemon, write_video
from drivers.footage import read_footage

FULL_HD = 1920, 1080


def measure(data: Path) -> dict[str, float]:
    clips = sorted((data / "videos" / "signing").glob("*.mp4"))
    config = Config()
    warm_up(config)
    peers = _peers(data.parent / "peers" / "stitched.py", clips)
    images = [frame.image for clip in clips for frame in read_footage(clip)]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        analyze_ms = _cpu_ms(lambda: [analyze_file(clip, out, config) for clip in clips]) / len(images)
        live = _live(write_video(out / "all.mp4", images, (640, 480)))
        sizes = _cost_of_size(images[:200], out, config)
    view, weights = View.ahead(640, 480), AttentionalSet.of(config.weights, config.valences)
    some = images[::4]
    saliency_ms = _cpu_ms(
        lambda: [proto_objects(feature_channels(Retina.of(i).small), None, view, weights) for i in some]
    )
    tracked = tracking.measure(data)
    return {
        **{f"peer_{name}_ms": ms for name, ms in peers.items()},
        "analyze_ms": analyze_ms,
        "analyze_share_of_peer": analyze_ms / peers["mesh_and_pose"],
        **live,
        "live_share_of_peer": live["live_ms"] / peers["mesh_and_pose"],
        "saliency_ms": saliency_ms / len(some),
        "saliency_share_of_peer": saliency_ms / len(some) / peers["fine_grained"],
        "tracking_mean_iou": tracked["mean_iou"],
        "tracking_ms": tracked["cpu_ms"],
        "tracking_share_of_peer": tracked["cpu_ms"] / peers["csrt"],
        **sizes,
        **_refresh_rates(clips, config),
    }


def _cpu_ms(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def _peers(script: Path, clips: list[Path]) -> dict[str, float]:
    command = ["uv", "run", "--quiet", "--script", script, *clips]
    costs: dict[str, float] = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    return costs


def _live(video: Path) -> dict[str, float]:
    """The daemon on the clips joined end to end, with a client that reads every topic."""
    with Daemon("--camera", video) as daemon:
        samples, resident, steps_shed, first_unix = [], 0, 0, None
        for unix, message in daemon.messages():
            if message["topic"] == "fixation":
                first_unix = first_unix or unix
            elif message["topic"] == "health" and message["camera_fps"] and daemon.process.poll() is None:
                samples.append((daemon.cpu_s(), message["frames"], message["frames_dropped"]))
                steps_shed = max(steps_shed, len(message["shed"]))
                resident = max(resident, daemon.process.memory_info().rss)
    (first_s, first_frames, dropped_at_first), (last_s, last_frames, dropped) = samples[0], samples[-1]
    return {
        "live_ms": 1000 * (last_s - first_s) / (last_frames - first_frames - (dropped - dropped_at_first)),
        "live_steps_shed": steps_shed,
        "live_frames_dropped": dropped,
        "resident_mb": resident / 1e6,
        "first_decision_s": (first_unix or 0.0) - daemon.launched_unix,
    }


def _cost_of_size(images: list, out: Path, config: Config) -> dict[str, float]:
    """What the same wide picture costs more at 1080p than at 640x360, beside what its decoding and scaling do."""
    loop_ms, decoding_ms = [], []
    for size in ((640, 360), FULL_HD):
        video = write_video(out / f"{size[1]}.mp4", (cv2.resize(image[:360], size) for image in images), size)
        loop_ms.append(min(_cpu_ms(lambda video=video: _play(video, config)) for _ in range(3)))
        decoding_ms.append(min(_cpu_ms(lambda video=video: _decode_and_scale(video)) for _ in range(3)))
    return {
        "full_hd_adds_ms": (loop_ms[1] - loop_ms[0]) / len(images),
        "full_hd_decoding_and_scaling_add_ms": (decoding_ms[1] - decoding_ms[0]) / len(images),
    }


def _decode_and_scale(video: Path) -> None:
    for frame in read_footage(video):
        cv2.resize(frame.image, (640, 360), interpolation=cv2.INTER_AREA)


def _play(video: Path, config: Config, *listeners: Callable[[object], None]) -> float:
    runner = OfflineRunner(config, None, listeners)
    for frame in read_footage(video):
        runner.post(frame, frame.t)
        runner.run_until(frame.t + 0.02)
    return runner.now


def _refresh_rates(clips: list[Path], config: Config) -> dict[str, float]:
    """From when the signer is first fixated, and so has become the partner."""
    counts: Counter[str] = Counter()
    seconds, whole_frame = 0.0, SearchPlan.whole_frame
    searched_t: list[float] = []

    def noting_searches(plan: SearchPlan, t: float, dt: float, view: View) -> object:
        crop = whole_frame(plan, t, dt, view)
        searched_t.extend([t] if crop else [])
        return crop

    for clip in clips:
        heard: list[object] = []
        with patch.object(SearchPlan, "whole_frame", noting_searches):
            end_t = _play(clip, config, heard.append)
        start_t = next(
            message.t for message in heard if isinstance(message, Fixation) and message.focus.kind == "person"
        )
        seconds += end_t - start_t
        counts.update(search_hz=sum(t >= start_t for t in searched_t))
        searched_t.clear()
        for percept in (message for message in heard if isinstance(message, Percept) and message.t >= start_t):
            body = any(person.body for person in percept.people)
            counts.update(face_hz=bool(percept.people), body_hz=body, saliency_hz=percept.proto_objects is not None)
    return {name: times / seconds for name, times in counts.items()}
