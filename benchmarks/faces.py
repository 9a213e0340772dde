"""Face perception on real pictures.

The data: EyeCrowd (Jiang, Xu and Zhao 2014), Pointing'04 (Gourier, Hall and Crowley 2004), the Face Research Lab
London Set (DeBruine and Jones 2017), OTB "David" (Wu, Lim and Yang 2013), Intel's sample videos and Poly Haven.
"""

import csv
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.crops import Pyramid
from attentiond.faces.face import Face
from attentiond.faces.still import find_people
from attentiond.faces.tracker import FaceTracker, TrackedFace
from attentiond.geometry import Box
from attentiond.models import ModelStore
from attentiond.view import View
from drivers.footage import read_footage

MIN_HEAD_PX = 24
YAW_TOLERANCE_DEG = 15
FIRST_TEST_PERSON = 8
DAVID_FPS = 30
EMPTY_ROOM_STRIDE = 25
EMPTY_ROOM_CHANGE = 0.01
MOTION_SIZE = (160, 120)
MOTION_NOISE, MOTION_FULL = 6, 40
"""Changes of grey level that count as no motion, and as full motion."""


class Head(NamedTuple):
    box: Box
    pose: str
    """frontal, profile or back."""
    occluded: bool


def read_image(path: Path) -> Image:
    image = cv2.imread(str(path))
    if image is None:
        raise FileNotFoundError(path)
    return image


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_video(path: Path) -> Iterator[tuple[float, Image]]:
    return ((frame.t, frame.image) for frame in read_footage(path))


def crowd_heads(data: Path) -> dict[Path, list[Head]]:
    """The labelled heads of each photograph, in the sorted order of their names."""
    heads = defaultdict(list)
    for row in read_rows(data / "crowd_faces/faces.csv"):
        pose = next(pose for pose in ("frontal", "profile", "back") if row[pose] == "1")
        box = Box(*(float(row[key]) for key in "xywh"))
        heads[data / "crowd_faces/images" / row["image"]].append(Head(box, pose, row["occluded"] == "1"))
    return dict(sorted(heads.items()))


def score_crowd(faces: list[Face], heads: list[Head]) -> Counter[str]:
    """A head is found, and a face is true, when the face's centre lies in the head's box.

    A face is `single` if it can also be given a head of its own, so a second face on one head is not.
    """
    tally = Counter(faces=len(faces))
    for head in heads:
        if head.box.w >= MIN_HEAD_PX and not head.occluded:
            tally[head.pose] += 1
            tally[f"{head.pose}_found"] += any(head.box.contains(*face.box.center) for face in faces)
    free = {head.box for head in heads}
    choices = [[head.box for head in heads if head.box.contains(*face.box.center)] for face in faces]
    for boxes in sorted(choices, key=len):
        tally["true"] += bool(boxes)
        if own := next((box for box in boxes if box in free), None):
            free.remove(own)
            tally["single"] += 1
    return tally


def measure_crowds(data: Path) -> dict[str, float]:
    """The verifier was fitted to the 1st, 3rd... photographs. `held_out` is the others."""
    tallies, seconds = [], []
    for path, heads in crowd_heads(data).items():
        image, start = read_image(path), time.process_time()
        faces = find_people(image)
        seconds.append(time.process_time() - start)
        tallies.append(score_crowd(faces, heads))
    figures = {"crowd_cpu_s": fmean(seconds)}
    for name, part in (("crowd_held_out", tallies[1::2]), ("crowd_all", tallies)):
        total = sum(part, Counter[str]())
        figures |= {
            f"{name}_recall_frontal": total["frontal_found"] / total["frontal"],
            f"{name}_recall_profile": total["profile_found"] / total["profile"],
            f"{name}_precision": total["true"] / total["faces"],
            f"{name}_precision_duplicates_false": total["single"] / total["faces"],
        }
    return figures


def measure_empty_rooms(data: Path) -> dict[str, float]:
    """A frame shows the room empty when it hardly differs from the first one (model-labelled)."""
    clip = read_video(data / "videos/one-by-one-person-detection.mp4")
    frames = [image for _, image in islice(clip, 0, None, EMPTY_ROOM_STRIDE)]
    room = frames[0].astype(int)
    empty = [image for image in frames if np.mean(np.abs(image - room) > MOTION_FULL) < EMPTY_ROOM_CHANGE]
    return {
        "empty_room_frames": len(empty),
        "empty_room_faces": sum(len(find_people(image)) for image in empty),
        "panorama_faces": sum(len(find_people(read_image(path))) for path in (data / "panoramas").glob("*.jpg")),
    }


def largest_face(path: Path) -> Face | None:
    return next(iter(find_people(read_image(path))), None)


def measure_looking(data: Path) -> dict[str, float]:
    """Head yaw and eye contact on people whom nothing was fitted to. A missed face counts as a wrong yaw."""
    right, turned = [], []
    for row in read_rows(data / "head_poses/labels.csv"):
        if int(row["person"]) >= FIRST_TEST_PERSON and abs(int(row["tilt_deg"])) <= 30:
            face, label_deg = largest_face(data / "head_poses" / row["file"]), -int(row["pan_deg"])
            yaw_deg = face.head_yaw_deg if face else None
            right.append(yaw_deg is not None and abs(yaw_deg - label_deg) <= YAW_TOLERANCE_DEG)
            if abs(label_deg) >= 30:
                turned.append(bool(face and face.eye_contact))
    contact = {}
    for row in read_rows(data / "portraits/labels.csv"):
        face = largest_face(data / "portraits" / row["file"])
        contact[int(row["person"]), row["expression"]] = bool(face and face.eye_contact)
    return {
        "head_yaw_within_15_deg": fmean(right),
        "eye_contact_turned_heads": fmean(turned),
        "eye_contact_portraits_held_out": fmean(seen for (person, _), seen in contact.items() if person % 2 == 0),
        "eye_contact_portraits_all": fmean(contact.values()),
    }


@dataclass
class Run:
    """What the tracker reported on each frame of a clip, and the CPU time that it took."""

    times: list[float] = field(default_factory=list)
    reports: list[list[TrackedFace]] = field(default_factory=list)
    cpu_ms: list[float] = field(default_factory=list)

    def tracks(self) -> list[list[TrackedFace]]:
        """The reports of each track, the most often reported first."""
        tracks = defaultdict(list)
        for report in self.reports:
            for each in report:
                tracks[each.track].append(each)
        return sorted(tracks.values(), key=len, reverse=True)


def track(frames: Iterable[tuple[float, Image]]) -> Run:
    """Track a fixed camera's frames. The partner is the oldest track that was seen in the last second."""
    tracker, run = FaceTracker(ModelStore()), Run()
    last_seen: dict[int, float] = {}
    before: Array | None = None
    for t, image in frames:
        grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), MOTION_SIZE, interpolation=cv2.INTER_AREA)
        change = cv2.absdiff(grey, grey if before is None else before).astype(np.float32)
        motion, before = np.clip((change - MOTION_NOISE) / (MOTION_FULL - MOTION_NOISE), 0, 1), grey
        partner = min((number for number, seen_t in last_seen.items() if t - seen_t < 1), default=None)
        view, start = View.ahead(image.shape[1], image.shape[0]), time.process_time()
        report = tracker.update(t, Pyramid(image), view, motion, partner)
        run.cpu_ms.append(1000 * (time.process_time() - start))
        run.times.append(t)
        run.reports.append(report)
        last_seen |= {each.track: t for each in report}
    return run


def measure_signing(data: Path) -> dict[str, float]:
    runs = [track(read_video(path)) for path in sorted((data / "videos/signing").glob("*.mp4"))]
    gaps_s = [np.diff([0, *(each.t for each in run.tracks()[0]), run.times[-1]]).max() for run in runs]
    cpu_ms = [ms for run in runs for ms in run.cpu_ms]
    return {
        "signing_longest_gap_in_one_track_s": max(gaps_s),
        "signing_other_tracks": sum(len(run.tracks()) - 1 for run in runs),
        "signing_cpu_ms": fmean(cpu_ms),
        "signing_cpu_ms_p99": float(np.percentile(cpu_ms, 99)),
    }


def measure_videos(data: Path) -> dict[str, float]:
    david = sorted((data / "tracking/img").glob("*.jpg"))
    run = track((index / DAVID_FPS, read_image(path)) for index, path in enumerate(david))
    truth = [Box(*row) for row in np.loadtxt(data / "tracking/groundtruth_rect.txt", delimiter=",") - (1, 1, 0, 0)]
    on_david = [
        each
        for box, report in zip(truth, run.reports, strict=True)
        for each in report
        if box.contains(*each.face.box.center)
    ]
    figures: dict[str, float] = {
        "david_tracks": len({each.track for each in on_david}),
        "david_longest_gap_s": np.diff([0, *(each.t for each in on_david), run.times[-1]]).max(),
        "david_reports_elsewhere": sum(map(len, run.reports)) - len(on_david),
    }
    for path in sorted((data / "videos").glob("*.mp4")):
        figures[f"tracks_in_{path.stem}"] = len(track(read_video(path)).tracks())
    return figures


def measure(data: Path) -> dict[str, float]:
    parts = measure_crowds, measure_empty_rooms, measure_looking, measure_signing, measure_videos
    return {name: value for part in parts for name, value in part(data).items()}
