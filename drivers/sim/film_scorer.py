"""Scores the tables that `analyze --observer` wrote for a simulated film, against the film's truth."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from attentiond.studies.sheet import rows_of
from drivers.sim.film import TrueEpisode

Pixel = tuple[float, float]

LEAST_OVERLAP = 0.5
"""Of the time that the two episodes span together."""
SAME_PLACE_PX = 40.0


class Reported(NamedTuple):
    """With people and toys as the film numbers them, or None where there is none in that place."""

    participants: frozenset[int | None]
    initiator: int | None
    toy: int | None
    cue: str
    start_t: float
    end_t: float


def reported_in(folder: Path, faces_px: Sequence[Pixel], toys_px: Sequence[Pixel]) -> list[Reported]:
    people = {f"person {row['person']}": _which(row, faces_px) for row in rows_of(folder / "people.csv")}
    toys = {row["object"]: _which(row, toys_px) for row in rows_of(folder / "objects.csv")}
    return [
        Reported(
            frozenset(people[name] for name in row["participants"].split(" + ")),
            people.get(row["initiator"]),
            toys.get(row["target_id"]),
            row["cue"],
            float(row["start_s"]),
            float(row["end_s"]),
        )
        for row in rows_of(folder / "joint_attention.csv")
    ]


def score(truth: Sequence[TrueEpisode], reported: Sequence[Reported]) -> dict[str, int]:
    """An episode is found by one report at most, which must have both people, the toy and most of the time right."""
    matches = [(true, found) for true in truth if (found := next((r for r in reported if _finds(r, true)), None))]
    return {
        "episodes": len(truth),
        "reported": len(reported),
        "found": len(matches),
        "right_initiator": sum(true.initiator == found.initiator for true, found in matches),
        "right_cue": sum(true.cue == found.cue for true, found in matches),
    }


def _finds(reported: Reported, true: TrueEpisode) -> bool:
    starts, ends = (reported.start_t, true.start_t), (reported.end_t, true.end_t)
    in_time = min(ends) - max(starts) > LEAST_OVERLAP * (max(ends) - min(starts))
    return in_time and reported.toy == true.toy and reported.participants == {0, 1}


def _which(row: Mapping[str, str], places_px: Sequence[Pixel]) -> int | None:
    if not row["x_px"]:
        return None
    apart_px = [math.dist((float(row["x_px"]), float(row["y_px"])), place) for place in places_px]
    return apart_px.index(min(apart_px)) if min(apart_px) < SAME_PLACE_PX else None
