"""Body perception, on simulated and on real people.

Simulated people give the truth, one frame each, with faces found in the pixels. Nothing was tuned on these seeds.
Real people come from Intel's sample videos, in which nobody points at anything. They did inform the thresholds.
"""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, Image
from attentiond.bodies.body import Body, Pointing
from attentiond.bodies.reader import BodyReader
from attentiond.devices import HeadPose
from attentiond.faces.face import Face
from attentiond.faces.still import find_people
from attentiond.geometry import Box, Direction, wrap_deg
from attentiond.models import ModelStore
from attentiond.view import View
from benchmarks.faces import read_video, track
from drivers.sim.camera import SimulatedCamera
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.person import PALM_M
from drivers.sim.people.posture import LEFT, RIGHT, UP, Skeleton, unit
from drivers.sim.rig import Rig
from drivers.sim.scenarios.layout import OUT_OF_VIEW_SHARE, Layout
from drivers.sim.world import World

POINTERS, OTHERS = 200, 50
"""People for each kind of pointing, and for each other action."""
DISTANCES_M = ((1.0, 1.5), (1.5, 2.5), (2.5, 4.0))
AIM_SIGMA_DEG = 3.0
"""Of the robot's head, about the face."""
SHUTTER_S = 1.2
"""By which time every gesture is complete."""
FACE_PATCH_M = 0.6
SURE = 0.8
REAL_HZ = 15.0


class Shot(NamedTuple):
    image: Image
    view: View
    face: Face | None


class Stage:
    """One person in a room, with the robot looking at their face."""

    def __init__(self, seed: int, distance_m: float, rig: Rig | None = None, **looks: object) -> None:
        self.rng = np.random.default_rng(seed)
        self.world = World(self.rng, rig or Rig())
        self.distance_m, self.azimuth_deg = distance_m, self.rng.uniform(-30, 30)
        self.feet_m = self.world.room.on_floor(self.azimuth_deg, distance_m)
        self.person = self.world.add_person(self.feet_m, replace(Appearance.random(self.rng), **looks))
        self.things_m: list[Array] = []
        """The first is pointed at."""

    def beside(self, bearing_deg: float, away_m: float, height_m: float) -> Array:
        """A point near the person. A bearing of 0 is toward the robot, and 90 is to the right of its picture."""
        return self.feet_m + Direction(self.azimuth_deg + 180 + bearing_deg, 0).vector() * away_m + UP * height_m

    def shoot(self, aside_deg: tuple[float, float] = (0.0, 0.0)) -> Shot:
        """Only the patch around the face is searched, which saves most of a benchmark's time."""
        world, face_m = self.world, self.person.center_m(SHUTTER_S)
        world.servos.write(HeadPose(0.0, *Direction.of(face_m).moved(*aside_deg)))
        image = SimulatedCamera(world, self.rng).capture(SHUTTER_S)
        view = world.rig.view(world.servos.direction(SHUTTER_S))
        side_px = FACE_PATCH_M * view.focal_px / math.hypot(*face_m)
        patch = Box.around(*view.project(face_m), side_px, side_px)
        left, top = max(math.floor(patch.x), 0), max(math.floor(patch.y), 0)
        for face in find_people(patch.crop(image)):
            return Shot(image, view, replace(face, box=face.box._replace(x=face.box.x + left, y=face.box.y + top)))
        return Shot(image, view, None)

    @property
    def skeleton(self) -> Skeleton:
        return Skeleton(self.person.appearance, self.person.posture(SHUTTER_S))

    def palm_m(self, side: int) -> Array:
        return self.skeleton.arm(side)[2] + PALM_M * self.skeleton.fingerward(side)


def _point(stage: Stage) -> None:
    stage.person.point_at(stage.things_m[0])
    if stage.rng.uniform() < 0.5:
        stage.person.shift_gaze(stage.things_m[0], stage.rng.uniform(0.4, 0.8))


def point_among_things(stage: Stage) -> None:
    """As in the `pointing` scenario: at one of five things on the floor, on tables and on stands."""
    layout = Layout(stage.world, stage.person)
    things = [layout.place(stage.rng.uniform() >= OUT_OF_VIEW_SHARE), *(layout.place_anywhere() for _ in range(4))]
    stage.things_m = [thing.center_m(0.0) for thing in things]
    _point(stage)


def point_anywhere(stage: Stage) -> None:
    """From the floor to a high shelf, and from a little behind the person to straight at the robot."""
    stage.things_m = [stage.beside(*stage.rng.uniform((-100, 0.8, 0.05), (100, 2.5, 1.8)))]
    _point(stage)


def stand(stage: Stage) -> None:
    stage.person.turn_to(stage.azimuth_deg + 180 + stage.rng.uniform(-70, 70))


def walk(stage: Stage) -> None:
    bearing_deg = stage.rng.choice((-1, 1)) * stage.rng.uniform(45, 80)
    stage.person.turn_to(stage.azimuth_deg + 180 + bearing_deg)
    stage.person.walk_to(stage.beside(bearing_deg, 2.0, 0.0), stage.rng.uniform(0.5, 1.2))


def carry(stage: Stage) -> int:
    side = int(stage.rng.choice((LEFT, RIGHT)))
    stage.person.carry(stage.world.add_thing(stage.feet_m), side)
    return side


def show(stage: Stage) -> None:
    stage.person.hold_up(carry(stage))


@dataclass
class Trial:
    stage: Stage
    view: View
    body: Body | None

    @property
    def pointing(self) -> Pointing | None:
        return self.body and self.body.pointing

    @property
    def side(self) -> int:
        return self.stage.skeleton.posture.reach.side


def trials(reader: BodyReader, act: Callable[[Stage], object], first_seed: int, count: int) -> Iterator[Trial]:
    """People at 1 to 4 m. Those whose face is not found are left out: that is the face benchmark's business."""
    for seed, distance_m in enumerate(np.linspace(1, 4, count).tolist(), first_seed):
        stage = Stage(seed, distance_m)
        act(stage)
        image, view, face = stage.shoot(stage.rng.normal(0, AIM_SIGMA_DEG, 2))
        if face:
            yield Trial(stage, view, reader.read(image, view, face))


def errors_deg(pointing: Pointing, target_m: Array) -> tuple[float, float]:
    """By how much a ray misses a point, across and along. The camera is at the origin."""
    direction, wanted = np.array(pointing.direction), unit(target_m - pointing.origin_m)
    normal = unit(np.cross(pointing.origin_m, direction))
    along = math.atan2(wanted @ np.cross(normal, direction), wanted @ direction)
    return abs(math.degrees(math.asin(wanted @ normal))), abs(math.degrees(along))


def errors_sigmas(pointing: Pointing, target_m: Array) -> tuple[float, float]:
    across_deg, along_deg = errors_deg(pointing, target_m)
    return across_deg / pointing.across_sigma_deg, along_deg / pointing.along_sigma_deg


def score_pointing(everyone: list[Trial]) -> dict[str, float]:
    def detected(keep: Callable[[Stage], bool]) -> float:
        return fmean(trial.pointing is not None for trial in everyone if keep(trial.stage))

    rays = [(trial.stage, trial.pointing) for trial in everyone if trial.pointing]
    figures = {
        "people": len(everyone),
        "detected": len(rays) / len(everyone),
        "detected_sure": sum(ray.confidence > SURE for _, ray in rays) / len(everyone),
        "detected_light_skin": detected(lambda stage: stage.person.appearance.skin_tone < 0.5),
        "detected_dark_skin": detected(lambda stage: stage.person.appearance.skin_tone >= 0.5),
        "detected_long_sleeves": detected(lambda stage: stage.person.appearance.long_sleeves),
    }
    for near_m, far_m in DISTANCES_M:
        band = [trial for trial in everyone if near_m <= trial.stage.distance_m <= far_m]
        errors = [errors_deg(trial.pointing, trial.stage.things_m[0]) for trial in band if trial.pointing]
        figures[f"{near_m}_to_{far_m}_m_detected"] = len(errors) / len(band)
        for axis, degrees in zip(("across", "along"), np.transpose(errors), strict=True):
            figures[f"{near_m}_to_{far_m}_m_{axis}_median_deg"] = median(degrees)
            figures[f"{near_m}_to_{far_m}_m_{axis}_p90_deg"] = np.percentile(degrees, 90)
    scores = np.transpose([errors_sigmas(ray, stage.things_m[0]) for stage, ray in rays])
    for (axis, sigmas), most in itertools.product(zip(("across", "along"), scores, strict=True), (1, 2)):
        figures[f"{axis}_within_{most}_sigma"] = fmean(sigmas < most)
    return figures


def chooses_right_thing(trial: Trial) -> bool:
    """Given the true place of every thing, which the robot does not have."""
    misses = trial.pointing and [math.hypot(*errors_sigmas(trial.pointing, m)) for m in trial.stage.things_m]
    return bool(misses) and misses[0] == min(misses)


def score_showing(everyone: list[Trial]) -> dict[str, float]:
    pixels, depths_m, honest = [], [], []
    for trial in everyone:
        palm_m = trial.stage.palm_m(trial.side)
        for hand in [hand for hand in trial.body.hands if hand.raised][:1] if trial.body else []:
            pixels.append(math.dist(trial.view.project(np.array(hand.center_m)), trial.view.project(palm_m)))
            depths_m.append(abs(math.hypot(*hand.center_m) - math.hypot(*palm_m)))
            honest.append(depths_m[-1] < hand.sigma_m)
    return {
        "show_hand_median_px": median(pixels),
        "show_hand_p90_px": np.percentile(pixels, 90),
        "show_hand_depth_median_m": median(depths_m),
        "show_hand_depth_within_1_sigma": fmean(honest),
    }


def score_yaw(everyone: list[Trial]) -> dict[str, float]:
    pairs = [
        (wrap_deg(trial.stage.skeleton.posture.body_yaw_deg - trial.stage.azimuth_deg - 180), trial.body)
        for trial in everyone
        if trial.body and trial.body.yaw_deg is not None
    ]
    return {
        "yaw_rms_deg": math.sqrt(fmean((body.yaw_deg - true_deg) ** 2 for true_deg, body in pairs)),
        "yaw_rms_deg_of_always_0": math.sqrt(fmean(true_deg**2 for true_deg, _ in pairs)),
        "yaw_within_1_sigma": fmean(abs(body.yaw_deg - true_deg) < body.yaw_sigma_deg for true_deg, body in pairs),
    }


def measure_simulated(reader: BodyReader) -> dict[str, float]:
    among = list(trials(reader, point_among_things, 10_000, POINTERS))
    anywhere = list(trials(reader, point_anywhere, 11_000, POINTERS))
    figures = {"among_things_right_thing": fmean(map(chooses_right_thing, among))}
    for name, everyone in (("among_things", among), ("anywhere", anywhere)):
        figures |= {f"{name}_{key}": value for key, value in score_pointing(everyone).items()}
    others = {
        act.__name__: list(trials(reader, act, 12_000 + 100 * index, OTHERS))
        for index, act in enumerate((stand, walk, carry, show))
    }
    for name, everyone in others.items():
        figures[f"{name}_false_pointing"] = fmean(trial.pointing is not None for trial in everyone)
        figures[f"{name}_false_pointing_sure"] = fmean(
            bool(t.pointing and t.pointing.confidence > SURE) for t in everyone
        )
        figures[f"{name}_hand_raised"] = fmean(bool(t.body and any(h.raised for h in t.body.hands)) for t in everyone)
    figures |= score_showing(others["show"]) | score_yaw(others["stand"])
    return {f"simulated_{name}": value for name, value in figures.items()}


class Reading(NamedTuple):
    t: float
    body: Body | None
    cpu_ms: float


def _timed(reader: BodyReader, t: float, image: Image, view: View, face: Face) -> Reading:
    start = time.process_time()
    return Reading(t, reader.read(image, view, face), 1000 * (time.process_time() - start))


def read_clip(reader: BodyReader, path: Path) -> list[list[Reading]]:
    """The readings of each person in a clip, whenever the tracker reports their face, at up to `REAL_HZ`."""

    def frames() -> Iterator[tuple[float, Image]]:
        ticks = itertools.groupby(read_video(path), key=lambda frame: round(frame[0] * REAL_HZ - 0.25))
        return (next(frames) for _, frames in ticks)

    people: dict[int, list[Reading]] = {}
    for (t, image), report in zip(frames(), track(frames()).reports, strict=True):
        view = View.ahead(image.shape[1], image.shape[0])
        for each in report:
            people.setdefault(each.track, []).append(_timed(reader, t, image, view, each.face))
    return list(people.values())


def longest_pointing_s(readings: list[Reading]) -> float:
    """Each reading stands until the next, and the last for one period."""
    ends = [reading.t for reading in readings[1:]] + [readings[-1].t + 1 / REAL_HZ]
    runs = itertools.groupby(
        zip(readings, ends, strict=True), key=lambda pair: bool(pair[0].body and pair[0].body.pointing)
    )
    return max((sum(end - reading.t for reading, end in run) for points, run in runs if points), default=0.0)


def measure_real(reader: BodyReader, data: Path) -> dict[str, float]:
    figures = {}
    for name, folder in (("signing", "videos/signing"), ("other_clips", "videos")):
        people = [person for path in sorted((data / folder).glob("*.mp4")) for person in read_clip(reader, path)]
        readings = [reading for person in people for reading in person]
        figures |= {
            f"{name}_readings": len(readings),
            f"{name}_body_found": fmean(reading.body is not None for reading in readings),
            f"{name}_readings_with_pointing": sum(bool(each.body and each.body.pointing) for each in readings),
            f"{name}_longest_pointing_s": max(map(longest_pointing_s, people)),
            f"{name}_cpu_ms": fmean(reading.cpu_ms for reading in readings),
        }
    return figures


def measure_cost(reader: BodyReader) -> dict[str, float]:
    start = time.process_time()
    BodyReader(ModelStore())
    figures = {"load_cpu_s": time.process_time() - start}
    for (width, height), points in itertools.product(((640, 480), (1920, 1080)), (False, True)):
        stage = Stage(0, 2.0, Rig(width, height))
        if points:
            stage.person.point_at(stage.beside(60, 2.0, 1.0))
        shot = stage.shoot()
        name = f"simulated_{height}p_{'pointing' if points else 'idle'}_cpu_ms"
        figures[name] = median(_timed(reader, 0.0, *shot).cpu_ms for _ in range(21))
    return figures


def measure(data: Path) -> dict[str, float]:
    reader = BodyReader(ModelStore())
    return measure_simulated(reader) | measure_real(reader, data) | measure_cost(reader)
