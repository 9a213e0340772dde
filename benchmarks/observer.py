"""`analyze --observer` on simulated films of two people and four toys, as video files given to the real command."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from attentiond.cli.executor import ALL_CORES, Executor
from attentiond.crops import Crop, Pyramid
from attentiond.faces.gaze import MAX_HEAD_DEG, from_head
from attentiond.faces.head_pose import Angles
from attentiond.faces.reader import FaceReader
from attentiond.models import ModelStore
from attentiond.observing.evenly import PROFILE_DEG
from benchmarks.daemon import write_video
from benchmarks.faces import FIRST_TEST_PERSON, read_image, read_rows
from benchmarks.scenarios import FIRST_SEED
from drivers.sim.film import CAMCORDER, Film
from drivers.sim.film_scorer import reported_in, score
from drivers.sim.intervals import wilson

SEEDS = range(FIRST_SEED, FIRST_SEED + 8)
SECONDS = 45.0


def measure(data: Path, seeds: range = SEEDS, executor: Executor = ALL_CORES) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        films = executor.map(partial(one_film, Path(folder)), seeds)
    total: Counter[str] = Counter()
    for film in films:
        total.update(film)
    return {
        "trials": len(films),
        **{key: total[key] for key in ("episodes", "reported", "found")},
        "recall": total["found"] / total["episodes"],
        "precision": total["found"] / total["reported"],
        "intervals": {
            "recall": wilson(total["found"], total["episodes"]),
            "precision": wilson(total["found"], total["reported"]),
        },
        "right_initiator": total["right_initiator"] / total["found"],
        "right_cue": total["right_cue"] / total["found"],
        "gaze_coverage": total["gaze_coverage"] / len(films),
        **eyes_in_profile(data),
    }


def one_film(folder: Path, seed: int) -> dict[str, float]:
    film = Film(seed, SECONDS)
    video = write_video(
        folder / f"{seed}.mp4", film.frames(), (CAMCORDER.width, CAMCORDER.height), round(CAMCORDER.fps)
    )
    command = [sys.executable, "-m", "attentiond", "analyze", video, "--observer", "--jobs", "1", "--out", folder]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    results = folder / video.stem
    people = json.loads((results / "summary.json").read_text())["people"]
    counts = score(film.episodes, reported_in(results, film.faces_px, film.toys_px))
    return {**counts, "gaze_coverage": sum(person["gaze_coverage"] for person in people) / len(film.faces_px)}


def eyes_in_profile(data: Path) -> dict[str, float]:
    """Real people who look at markers, and whose heads are turned too far for a robot to read their eyes.

    The median error of the gaze, from the eyes and from the head alone, on the people whom nothing was fitted to.
    """
    reader, errors = FaceReader(ModelStore()), []
    reader.eyes_up_to_deg = PROFILE_DEG
    held_out = (row for row in read_rows(data / "head_poses/labels.csv") if int(row["person"]) >= FIRST_TEST_PERSON)
    for row in (row for row in held_out if abs(int(row["tilt_deg"])) <= 30 and abs(int(row["pan_deg"])) >= 45):
        picture = Pyramid(read_image(data / "head_poses" / row["file"]))
        found = reader.search(picture, Crop(picture.width / 2, picture.height / 2, picture.width))
        sighting = reader.confirm(picture, max(found, key=lambda each: each.logit)) if found else None
        if sighting and abs((face := sighting.face).head_yaw_deg) > MAX_HEAD_DEG:
            by_head = from_head(Angles(face.head_yaw_deg, face.head_pitch_deg, face.head_sigma_deg))
            if face.gaze_sigma_deg < by_head.sigma_deg:
                readings = (face.gaze_yaw_deg, face.gaze_pitch_deg, *by_head[:2])
                errors.append(np.subtract(readings, (-int(row["pan_deg"]), int(row["tilt_deg"])) * 2))
    names = (f"real_profile_{angle}_error_{cue}_deg" for cue in ("eyes", "head") for angle in ("yaw", "pitch"))
    return {"real_profiles": len(errors), **dict(zip(names, np.median(np.abs(errors), axis=0).tolist(), strict=True))}
