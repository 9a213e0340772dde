"""Where two series of decisions part ways."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attentiond.geometry import Direction
from attentiond.topics import Fields

SAME_LOOK_DEG = 5.0
"""As for a thing to count as fixated."""


class Decision(NamedTuple):
    t: float
    kind: str
    azimuth_deg: float
    elevation_deg: float
    target: int | None
    mode: str
    reason: str

    @classmethod
    def of(cls, fixation: Fields) -> "Decision":
        return cls(*(fixation[name] for name in cls._fields))

    def is_like(self, other: "Decision") -> bool:
        """Ids and reasons do not count, since each run numbers what it sees in its own order."""
        apart_deg = Direction(*self[2:4]).angle_to(Direction(*other[2:4]))
        return self.kind == other.kind and apart_deg <= SAME_LOOK_DEG

    def __str__(self) -> str:
        return f"{self.kind} at {self.azimuth_deg:.0f}°, {self.elevation_deg:.0f}°: {self.reason}"


class Change(NamedTuple):
    start_t: float
    end_t: float
    before: Decision
    after: Decision


def changes(before: Sequence[Decision], after: Sequence[Decision], end_t: float) -> list[Change]:
    """Each spell in which the two look at different things. A decision stands until the next one."""
    found: list[Change] = []
    for spell in _spells(before, after, end_t):
        if spell.before.is_like(spell.after):
            continue
        last = found[-1] if found and found[-1].end_t == spell.start_t else None
        if last and last.before.is_like(spell.before) and last.after.is_like(spell.after):
            found[-1] = last._replace(end_t=spell.end_t)
        else:
            found.append(spell)
    return found


def _spells(before: Sequence[Decision], after: Sequence[Decision], end_t: float) -> Iterator[Change]:
    olds, news = ({decision.t: decision for decision in series} for series in (before, after))
    times = sorted(t for t in olds.keys() | news.keys() if t < end_t)
    old = new = None
    for t, next_t in zip(times, (*times[1:], end_t), strict=False):
        old, new = olds.get(t, old), news.get(t, new)
        if old and new:
            yield Change(t, next_t, old, new)
