"""Clients stamp what they measured with the wall clock, which may be stepped, or be another machine's."""

import time
from typing import Any, Self

from pydantic import PrivateAttr

from attentiond.validation import Number, Table

MAX_AGE_S = 1.0
"""The longest latency that the daemon allows for. An older stamp, like one from the future, is a wrong clock."""


class Stamped(Table):
    """The wall clock is read once, on arrival, and only the stamp's age goes further."""

    t_unix: Number | None = None
    """When it was so, by the wall clock. One from the future, or over a second old, is ignored."""
    _age_s: float | None = PrivateAttr(None)

    def model_post_init(self, context: Any) -> None:
        if self.t_unix is not None and 0 <= (age_s := time.time() - self.t_unix) <= MAX_AGE_S:
            self._age_s = age_s

    def aged(self, age_s: float) -> Self:
        """As if it had come this long after its stamp. For a rerun, which has no wall clock."""
        copy = self.model_copy()
        copy._age_s = age_s
        return copy

    def happened_t(self, now: float, usual_age_s: float = 0.0) -> float:
        """By the daemon's clock, for a command that has just arrived."""
        return now - (usual_age_s if self._age_s is None else self._age_s)
