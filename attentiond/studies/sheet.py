"""CSV files that ELAN can import and that no spreadsheet will run."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

Row = Mapping[str, object]

TIMED = ("tier", "start_s", "end_s", "duration_s", "annotation")
NOT_MEASURABLE = "not measurable"

_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")
"""Where a cell may begin, even for a spreadsheet that splits at semicolons or tabs."""


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case float():
            return f"{value:.3f}"
    return _FORMULA.sub("'", str(value))


def rows_of(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


class Sheet:
    """Each row ends with the stamp, so that it keeps it when the tables of a study are joined."""

    def __init__(self, path: Path, columns: Sequence[str], stamp: Row) -> None:
        self._file = path.open("w", encoding="utf-8", errors="backslashreplace", newline="")
        self._writer, self._stamp = csv.DictWriter(self._file, (*columns, *stamp)), stamp
        self._writer.writeheader()
        self._ends: dict[str, float] = {}

    def write(self, row: Row) -> None:
        self._writer.writerow({column: cell(value) for column, value in {**row, **self._stamp}.items()})

    def annotate(self, tier: str, start_t: float, end_t: float, annotation: str, details: Row) -> None:
        """ELAN allows no overlap within a tier, and nothing without a length."""
        start_t, end_t = max(round(float(start_t), 3), self._ends.get(tier, 0.0)), round(float(end_t), 3)
        if end_t > start_t:
            self._ends[tier] = end_t
            # These columns never need quotes, which not every importer understands.
            plain = " ".join(re.sub('[,;"]', " ", annotation).split())
            self.write(dict(zip(TIMED, (tier, start_t, end_t, end_t - start_t, plain), strict=True)) | dict(details))

    def free_tier(self, tier: str, start_t: float) -> str:
        """The tier itself or, if a row of it lasts beyond `start_t`, a numbered one beside it."""
        names = (tier if number == 1 else f"{tier} ({number})" for number in count(1))
        return next(name for name in names if self._ends.get(name, 0.0) <= round(max(start_t, 0.0), 3))

    def close(self) -> None:
        self._file.close()


class Tier:
    """Writes a row whenever its annotation changes. It has no gaps: until it is told, nothing is measurable."""

    def __init__(self, sheet: Sheet, name: str, whose: Row) -> None:
        self._sheet, self._name, self._whose = sheet, name, whose
        self._run = _Run(0.0, NOT_MEASURABLE, {})

    def say(self, t: float, annotation: str | None, details: Row | None = None) -> None:
        """The details of a row are those of its first moment."""
        if (annotation or NOT_MEASURABLE) != self._run.annotation:
            self.end(t)
            self._run = _Run(t, annotation or NOT_MEASURABLE, details or {})

    def end(self, t: float) -> None:
        start_t, annotation, details = self._run
        measurable = annotation != NOT_MEASURABLE
        self._sheet.annotate(self._name, start_t, t, annotation, {**self._whose, "measurable": measurable, **details})


class _Run(NamedTuple):
    start_t: float
    annotation: str
    details: Row
