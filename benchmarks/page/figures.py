"""Stored figures as the templates see them. What has not been measured is NaN, and so stays unmeasured in any sum."""

import math
import warnings
from fnmatch import fnmatch
from typing import Any, Self


class Unmeasured(float):
    """Stands for a figure, or for all of a benchmark's."""

    __iter__ = None  # or Python would iterate for ever through `__getitem__`

    def __getitem__(self, key: str) -> Self:
        return self

    def like(self, pattern: str) -> list[float]:
        return [self]


UNMEASURED = Unmeasured("nan")


class Estimate(float):
    interval: list[float]
    """At 95%."""


class Figures:
    def __init__(self, name: str, values: dict[str, Any]) -> None:
        self._name, self._values = name, values

    def __getitem__(self, key: str) -> Any:
        """A missing key only warns, since a slip in a template must not end a long run. The tests fail on it."""
        if key not in self._values:
            warnings.warn(f"{self._name} has no figure named {key}", stacklevel=1)
        value = self._values.get(key)
        if isinstance(value, dict):
            return Figures(f"{self._name}.{key}", value)
        if interval := self._values.get("intervals", {}).get(key):
            value = Estimate(value)
            value.interval = interval
        return UNMEASURED if value is None else value

    def like(self, pattern: str) -> list[float]:
        """All whose keys match, with `*` for any letters and a dot between levels."""
        first, _, rest = pattern.partition(".")
        found = [self[key] for key in self._values if fnmatch(key, first)]
        if rest:
            found = [value for each in found if isinstance(each, Figures) for value in each.like(rest)]
        return found or [UNMEASURED]


def most(values: list[float]) -> float:
    return UNMEASURED if any(map(math.isnan, values)) else max(values)


def least(values: list[float]) -> float:
    return UNMEASURED if any(map(math.isnan, values)) else min(values)


def show(value: float, form: str = ".2f", unit: str = "") -> str:
    return "not measured" if math.isnan(value) else f"{value:z{form}}{unit}"


def with_interval(value: float, form: str = ".2f", unit: str = "") -> str:
    if not isinstance(value, Estimate):
        return show(value, form, unit)
    return f"{show(value, form, unit)} ({'–'.join(show(end, form) for end in value.interval)})"
