"""What each person looks or points at, for a camera that stands still and so can learn how far away things are.

One look says little about a thing's range, and things at different ranges often lie on one line in the picture. But
two people see a thing from two places, and their lines of gaze cross at it. So each person's looks at each thing are
kept as evidence on its range, which sharpens the reading of everybody's later looks.

Where one person looks now has no weight in where another does: that would find joint attention by assuming it.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction
from attentiond.memory.deixis import AT_HAND_M, RANGES_M, Candidates, density
from attentiond.messages.memories import Referent
from attentiond.ray import Ray

NEARBY_M = 2.0
"""People who are busy with things mostly look at those within this distance."""
PERSON_WEIGHT = 1.4
"""At any distance, beside 1 for a wholly conspicuous thing nearby."""
ELSEWHERE_PER_DEG2 = 4e-5
ELSEWHERE_M = 1.5
SHARPER = 0.75
"""A ray's sigmas allow for a camera that has just turned."""
LIKELY = 0.2
"""A look counts as evidence on each thing that has at least this chance."""
DOUBT_S, FLOOR = 1.0, 0.3
"""Evidence starts from this much looking that favours no range, so that one look rules none out."""
REMEMBERS_S = 60.0
MOVED_DEG = 4.0


@dataclass(slots=True)
class _Range:
    direction: Direction
    looks: dict[int, tuple[float, Array]] = field(default_factory=dict)
    """By person: seconds of looking, and the likelihood of each range summed over them."""

    def likelihood(self) -> Array:
        """A person errs the same way on each look, so however long they look, they count as one witness."""
        likelihood = np.ones(len(RANGES_M))
        for looked_s, summed in self.looks.values():
            likelihood *= (summed + FLOOR * DOUBT_S) / (looked_s + DOUBT_S)
        return likelihood

    def note(self, whose: int, likelihood: Array, seconds: float, present: list[int]) -> None:
        self.looks = {who: looks for who, looks in self.looks.items() if who in present}
        (looked_s, summed), kept = self.looks.get(whose, (0.0, 0 * likelihood)), math.exp(-seconds / REMEMBERS_S)
        self.looks[whose] = kept * looked_s + seconds, kept * summed + seconds * likelihood


class Targets:
    """Shared by all the people of a recording."""

    def __init__(self) -> None:
        self._ranges: dict[int, _Range] = {}

    def follow(self, ray: Ray, whose: int, candidates: Candidates, dt: float) -> Referent:
        """The likeliest target, or a nameless place along the ray. The look counts as evidence for `dt` seconds."""
        referents, ids = [one.referent for one in candidates.all], candidates.ids.tolist()
        self._ranges = {
            one.id: known
            for one in referents
            if one.id and (known := self._ranges.get(one.id)) and known.direction.angle_to(one.direction) < MOVED_DEG
        }
        across_deg, along_deg = SHARPER * ray.across_sigma_deg, SHARPER * ray.along_sigma_deg
        fits = density(replace(ray, across_sigma_deg=across_deg, along_sigma_deg=along_deg), candidates.points_m)
        scores = (self._priors(ray, candidates) * fits).sum(1) * (candidates.ids != whose)
        chances = scores / (scores.sum() + ELSEWHERE_PER_DEG2)
        for one, fit, chance in zip(referents, fits, chances.tolist(), strict=True):
            if chance > LIKELY and one.kind == "object" and one.id:
                known = self._ranges.setdefault(one.id, _Range(one.direction))
                known.note(whose, fit / fit.max(), dt * chance, ids)
        if scores.max(initial=0.0) < ELSEWHERE_PER_DEG2:
            return Referent("place", None, None, Direction.of(ray.origin_m + ELSEWHERE_M * ray.direction), 0.0)
        return referents[int(scores.argmax())]._replace(confidence=float(chances.max()))

    def _priors(self, ray: Ray, candidates: Candidates) -> Array:
        """For each candidate, at each range."""
        squared_m2 = ((candidates.points_m - ray.origin_m) ** 2).sum(-1)
        wanted = np.minimum(squared_m2 / AT_HAND_M**2, 1.0) / (1 + (squared_m2 / NEARBY_M**2) ** 2)
        wanted *= np.array([one.saliency for one in candidates.all])[:, None]
        wanted[[one.referent.kind == "person" for one in candidates.all]] = PERSON_WEIGHT
        priors: Array = candidates.ranges * wanted
        for prior, number in zip(priors, candidates.ids.tolist(), strict=True):
            if number in self._ranges:
                learnt = prior * self._ranges[number].likelihood()
                prior[:] = learnt * prior.sum() / (learnt.sum() + 1e-12)
        return priors
