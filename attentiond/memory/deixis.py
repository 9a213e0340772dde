"""What a gaze or a finger is aimed at.

One camera gives no depth, so each candidate is tried at every range that its size and the floor allow, and scored by
the model of human attention and by the angle at which the ray misses it there. Two rivals stand against them: something
in a part of the ray's arc that the robot has not seen, and nothing at all.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import TYPICAL_DISTANCE_M, Direction
from attentiond.memory import grid
from attentiond.messages.memories import EgocentricMap, Person, Referent, Thing, WorkingMemory
from attentiond.messages.percepts import ProtoObject
from attentiond.prediction.manipulation import fitted_gains
from attentiond.ray import Ray, unit

RANGES_M = np.geomspace(0.5, 7.0, 28)
USUAL_SIZE_M, LOG_SIZE_SIGMA = 0.14, 0.38
"""Of the things that people show each other."""
KNOWN_LOG_RANGE_SIGMA = 0.15
FACE_SALIENCY = 0.65
"""About what the saliency map gives a face in a photograph, beside 1 for the most conspicuous thing."""
FLOOR_SIGMA_M = 0.15
NEARBY_M, NEARBY_SHARE = 1.0, 0.5
"""People mostly refer to things in the space that they share: within this, and this share of their distance."""
AT_HAND_M = 0.35

UNSEEN_PER_DEG2 = 2.5e-4
"""How thickly conspicuous things stand, as a person sees them, where the robot has not looked."""
NOTHING_PER_DEG2 = {"gaze": 2e-5, "pointing": 3e-6}
"""People often look at nothing, and seldom point at it."""
ARC_M = np.geomspace(0.45, 4.0, 10)
FAN = np.array(((0, 0), (1.2, 0), (-1.2, 0), (0, 1.2), (0, -1.2)))
"""Rays around the measured one, in sigmas, that stand for its error."""
UNRELATED = 0.2
"""The weight left to a candidate that a second ray, such as the gaze of somebody who points, does not bear out."""


class Candidate(NamedTuple):
    """Something that can be referred to."""

    referent: Referent
    saliency: float
    range_m: float
    log_range_sigma: float


def _candidates(memory: WorkingMemory) -> Iterator[Candidate]:
    yield from map(candidate_of, memory.things)
    yield from map(candidate_of, memory.people)
    for region in memory.regions:
        range_m = math.hypot(*region.offset_m(memory.view)) if region.position_m else None
        yield place_candidate(region.center(memory.view), range_m, region.name)


def candidate_of(one: Person | Thing) -> Candidate:
    if isinstance(one, Person):
        referent = Referent("person", one.id, one.name, one.course.direction, 0.0)
        return Candidate(referent, FACE_SALIENCY, one.rough_distance_m, KNOWN_LOG_RANGE_SIGMA)
    referent = Referent("object", one.id, one.name, one.course.direction, 0.0)
    return Candidate(referent, one.conspicuity**2, likely_range_m(one), LOG_SIZE_SIGMA)


def place_candidate(direction: Direction, range_m: float | None, name: str | None = None) -> Candidate:
    referent = Referent("place", None, name, direction, 0.0)
    if range_m:
        return Candidate(referent, 1.0, range_m, KNOWN_LOG_RANGE_SIGMA)
    return Candidate(referent, 1.0, TYPICAL_DISTANCE_M, 2 * LOG_SIZE_SIGMA)


def likely_range_m(thing: Thing | ProtoObject) -> float:
    return USUAL_SIZE_M / math.radians(max(thing.size_deg))


class Candidates:
    """All that can be referred to, and the places where each may be, worked out when the first ray asks."""

    def __init__(self, memory: WorkingMemory, only: Sequence[Candidate] = ()) -> None:
        self._memory, self._only = memory, only
        self._attentions = {person.id: person.attention for person in memory.people}
        self._lines: dict[int, Array] = {}

    @cached_property
    def all(self) -> list[Candidate]:
        return list(self._only or _candidates(self._memory))

    @cached_property
    def ids(self) -> Array:
        return np.array([candidate.referent.id or 0 for candidate in self.all])

    @cached_property
    def points_m(self) -> Array:
        """By candidate and range."""
        units = np.reshape([candidate.referent.direction.xyz() for candidate in self.all], (-1, 1, 3))
        points_m: Array = units * RANGES_M[:, None]
        if (view := self._memory.view).off_origin:  # a thing lies along the camera's ray, and not the origin's
            for own_m, one in zip(points_m, self.all, strict=True):
                if one.referent.kind == "object":
                    ray = unit(view.point_in(one.referent.direction) - view.position_m)
                    own_m[:] = view.position_m + ray * RANGES_M[:, None]
        return points_m

    @cached_property
    def ranges(self) -> Array:
        """The chance of each of those points."""
        ranges_m, sigmas = np.reshape([candidate[2:] for candidate in self.all], (-1, 2)).T[..., None]
        likely = np.exp(-0.5 * (np.log(RANGES_M / ranges_m) / sigmas) ** 2)
        step = math.log(RANGES_M[1] / RANGES_M[0])
        likely *= _above(self.points_m, self._memory.map.gist.floor_m)
        # Not normalised where a size fits no range at all: that is no thing to show.
        ranges: Array = likely / np.maximum(likely.sum(1, keepdims=True), 0.5 * sigmas / step)
        return ranges

    @cached_property
    def priors(self) -> Array:
        """How much each place of each candidate draws the eye: Tamura's model at these points, less its gaze map."""
        held = {one.showing.id for one in self._attentions.values() if one.showing}
        faces = np.array([one.referent.kind == "person" for one in self.all])[:, None]
        in_hand = np.array([one.referent.id in held for one in self.all])[:, None]
        priors: Array = self._salient * fitted_gains().factor(faces, in_hand)
        return priors

    @cached_property
    def _salient(self) -> Array:
        salient: Array = np.array([candidate.saliency for candidate in self.all])[:, None] * self.ranges
        return salient

    def priors_for(self, whose: int) -> Array:
        """With the gaze map of the others. A person's own gaze is the evidence, and so is no part of their prior."""
        lines: Array | float = 0.0
        for who, one in self._attentions.items():
            if who != whose and one.gaze and (one.contact or 0.0) < 0.5:
                if who not in self._lines:
                    self._lines[who] = _fit(one.gaze, self.points_m)
                lines = np.maximum(lines, self._lines[who])
        priors: Array = (self.priors + self._salient * fitted_gains().gaze * lines) * (self.ids != whose)[:, None]
        return priors


@dataclass(frozen=True, slots=True)
class Guess:
    best: Referent
    """The likeliest candidate or, with none, the likeliest place along the ray."""
    chances: dict[int, float]
    """For each candidate that has an id."""
    unseen: float
    """The chance that the target is where the robot has not looked."""
    unseen_at: Direction | None
    nothing: float


def follow(ray: Ray, whose: int, candidates: Candidates, ego_map: EgocentricMap, also: Ray | None = None) -> Guess:
    points_m = candidates.points_m
    scores = (drawn_to(ray, whose, candidates) * _borne_out(points_m, also) * density(ray, points_m)).sum(1)

    arc_m, shares = _arc(ray, ego_map.gist.floor_m)
    hidden = shares * ego_map.unseen[grid.cells_of(arc_m)] * _borne_out(arc_m, also)
    unseen = UNSEEN_PER_DEG2 * float(hidden.sum())
    nothing = NOTHING_PER_DEG2[ray.kind]
    total = float(scores.sum()) + unseen + nothing
    chances = (scores / total).tolist()
    top = int(scores.argmax()) if len(scores) else None
    if top is not None and scores[top] > nothing:
        best = candidates.all[top].referent._replace(confidence=chances[top])
    else:
        best = Referent("place", None, None, _mean_direction(arc_m, shares), 0.0)
    return Guess(
        best=best,
        chances={
            one.referent.id: chance for one, chance in zip(candidates.all, chances, strict=True) if one.referent.id
        },
        unseen=unseen / total,
        unseen_at=_mean_direction(arc_m, hidden) if unseen > 0 else None,
        nothing=nothing / total,
    )


def drawn_to(ray: Ray, whose: int, candidates: Candidates) -> Array:
    """The prior for each place of each candidate, for the person from whom the ray starts."""
    prior: Array = candidates.priors_for(whose) * _wanted(candidates.points_m, ray)
    return prior


def density(ray: Ray, points_m: Array) -> Array:
    """How likely the measured ray is, for each square degree, if it is aimed at each point."""
    return _fit(ray, points_m) / (2 * math.pi * ray.across_sigma_deg * ray.along_sigma_deg)


def _fit(ray: Ray, points_m: Array) -> Array:
    """Like a Gaussian, with longer tails: Student's t with three degrees of freedom."""
    return (1 + ray.misfit(points_m) / 3) ** -2.5


def _borne_out(points_m: Array, also: Ray | None) -> Array | float:
    return 1.0 if also is None else (UNRELATED + _fit(also, points_m)) / (UNRELATED + 0.5)


def _wanted(points_m: Array, ray: Ray) -> Array:
    squared_m2 = ((points_m - ray.origin_m) ** 2).sum(-1)
    nearby_m = NEARBY_M + NEARBY_SHARE * math.hypot(*ray.origin_m)
    wanted: Array = np.minimum(squared_m2 / AT_HAND_M**2, 1.0) / (1 + (squared_m2 / nearby_m**2) ** 2)
    return wanted


def _above(points_m: Array, floor_m: float) -> Array:
    above: Array = np.exp(-0.5 * (np.minimum(points_m[..., 2] - floor_m, 0.0) / FLOOR_SIGMA_M) ** 2)
    return above


def _arc(ray: Ray, floor_m: float) -> tuple[Array, Array]:
    """Points along the ray and beside it, and each one's share of the chance of holding the target."""
    directions = ray.direction + np.radians(FAN * (ray.across_sigma_deg, ray.along_sigma_deg)) @ ray.error_axes()
    points_m = (ray.origin_m + directions[:, None] * ARC_M[:, None]).reshape(-1, 3)
    shares = np.tile(ARC_M, len(FAN)) * _wanted(points_m, ray) * _above(points_m, floor_m) + 1e-9
    return points_m, shares / shares.sum()


def _mean_direction(points_m: Array, weights: Array) -> Direction:
    return Direction.of(weights @ (points_m / np.linalg.norm(points_m, axis=1, keepdims=True)))
