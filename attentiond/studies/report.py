"""One self-contained HTML page about a recording, made from its tables. Its size does not grow with the length."""

import base64
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import cycle, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import jinja2

from attentiond.arrays import Image
from attentiond.studies.results import REPORT
from attentiond.studies.sheet import NOT_MEASURABLE, rows_of

SLOTS = 1000
"""Across the timeline."""
MOST_PEOPLE, MOST_THINGS, MOST_ROWS = 8, 6, 200
PICTURE_PX = 1280
TICKS_S = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600)
OWN_COLORS = {
    "red": "#d62f2f",
    "orange": "#f08a1d",
    "yellow": "#e8cf2a",
    "green": "#2fa84a",
    "blue": "#2563eb",
    "purple": "#9333c9",
    "brown": "#8c5a35",
}
PALETTE = ("#14456b", "#7fd1d8", "#f2b1c4", "#6b7a2a", "#b7a5e8", "#0f8b8d", "#e6c9a0", "#7a2848", "#a5d68f")
"""For people, and all else."""
FILLS = {
    NOT_MEASURABLE: "url(#unknown)",
    "elsewhere": "#d9dde3",
    "no eye contact": "#d9dde3",
    "eye contact": "#1f2933",
    "speech": "#52606d",
    "other": "#9aa5b1",
}
TIMELINES = ("joint_attention", "gaze_targets", "eye_contact", "utterances")


class Bar(NamedTuple):
    slot: int
    slots: int
    label: str


def write_report(folder: Path, name: str, summary: Mapping[str, Any], heatmap: Image | None) -> None:
    def rows(table: str) -> Iterator[dict[str, str]]:
        return rows_of(folder / f"{table}.csv")

    duration_s = summary["length_s"] or 1.0
    best = sorted(summary["people"], key=lambda person: -person["face_coverage"])[:MOST_PEOPLE]
    people = {f"person {person['person']}": person for person in summary["people"] if person in best}
    looked_s: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for table, who in (("gaze_targets", None), *([] if summary["observer"] else [("fixations", "robot")])):
        for row in rows(table):
            if (looker := who or f"person {row['person']}") in (*people, "robot"):
                looked_s[looker].update({row["annotation"]: float(row["duration_s"])})
    totals = sum(looked_s.values(), Counter[str]())
    others = [label for label, _ in totals.most_common() if label not in FILLS and label not in people]
    targets = [*people, *others[:MOST_THINGS]]
    objects = {label: row for row in rows("objects") if (label := f"object {row['object']}") in targets}
    fills = _fills(targets, objects) | FILLS
    tables = TIMELINES if summary["observer"] else ("fixations", *TIMELINES)
    lanes = {tier: bars for table in tables for tier, bars in _lanes(rows(table), people, duration_s).items()}
    page = _TEMPLATES.get_template("report.html.j2").render(
        name=name,
        summary=summary,
        config=json.dumps(summary["config"], indent=1, ensure_ascii=False),
        people=people,
        objects=objects,
        lanes=lanes,
        fills=fills,
        legend=[label for label in fills if label in {_styled(bar.label, fills) for b in lanes.values() for bar in b}],
        styled=lambda label: fills[_styled(label, fills)],
        slots=SLOTS,
        ticks=_ticks(duration_s),
        targets=targets,
        looked={who: _shares(looked_s[who], targets) for who in (*people, "robot") if who in looked_s},
        episodes=list(islice(rows("joint_attention"), MOST_ROWS)),
        counts={table: sum(1 for _ in rows(table)) for table in ("joint_attention", "utterances")},
        picture=None if heatmap is None else _picture(heatmap),
    )
    (folder / REPORT).write_text(page, encoding="utf-8", errors="backslashreplace")


def _fills(targets: list[str], objects: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """An object is drawn in its own colour, unless another already is."""
    own, spare, fills = dict(OWN_COLORS), cycle(PALETTE), {}
    for label in targets:
        fills[label] = own.pop(objects[label]["color"] if label in objects else "", "") or next(spare)
    return fills


def _lanes(rows: Iterator[dict[str, str]], people: Mapping[str, object], duration_s: float) -> dict[str, list[Bar]]:
    """Each slot shows what filled the most of it."""
    lanes: dict[str, list[tuple[float, str]]] = {}
    for row in rows:
        words = row["tier"].split()
        if all(f"person {word}" in people for word in words if word.isdecimal()):
            lane = lanes.get(row["tier"]) or lanes.setdefault(row["tier"], [(0.0, "")] * SLOTS)
            start, end = (float(row[key]) / duration_s * SLOTS for key in ("start_s", "end_s"))
            first, last = min(int(start), SLOTS - 1), min(math.ceil(end), SLOTS) - 1
            lane[first + 1 : last] = [(1.0, row["annotation"])] * (last - first - 1)
            for slot in (first, last):
                lane[slot] = max(lane[slot], (min(end, slot + 1) - max(start, slot), row["annotation"]))
    return {tier: list(_bars(lanes[tier])) for tier in sorted(lanes, key=lambda tier: (len(tier), tier))}


def _bars(lane: list[tuple[float, str]]) -> Iterator[Bar]:
    slot = 0
    for label, run in groupby(lane, itemgetter(1)):
        slots = len(list(run))
        if label:
            yield Bar(slot, slots, label)
        slot += slots


def _styled(label: str, fills: Mapping[str, str]) -> str:
    return label if label in fills else "speech" if label.startswith("to ") else "other"


def _shares(seconds: Counter[str], targets: list[str]) -> dict[str, Any]:
    """Of the time in which the gaze could be measured."""
    measured_s = float(seconds.total() - seconds[NOT_MEASURABLE])
    each = [float(seconds[target]) for target in targets]
    cells = [(one_s, one_s / measured_s if measured_s > 1e-6 else None) for one_s in (*each, measured_s - sum(each))]
    return {"cells": cells, "unmeasured_s": seconds[NOT_MEASURABLE]}


def _ticks(duration_s: float) -> list[tuple[float, int]]:
    step_s = next((step_s for step_s in TICKS_S if duration_s / step_s <= 8), TICKS_S[-1])
    return [(100 * t / duration_s, t) for t in range(0, math.ceil(0.96 * duration_s), step_s)]


def _picture(heatmap: Image) -> dict[str, Any]:
    height, width = heatmap.shape[:2]
    jpeg = cv2.imencode(".jpg", cv2.resize(heatmap, fitted(width, height), interpolation=cv2.INTER_AREA))[1]
    return {"jpeg": base64.b64encode(jpeg.tobytes()).decode(), "width": width, "height": height}


def fitted(width: int, height: int) -> tuple[int, int]:
    """The size at which a picture is shown. H.264 holds no side under two pixels."""
    scale = min(PICTURE_PX / max(width, height), 1.0)
    return max(round(width * scale), 2), max(round(height * scale), 2)


def _clock(seconds: float | str) -> str:
    minutes, tenths = divmod(round(10 * float(seconds)), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"clock": _clock, "percent": lambda share: f"{100 * share:.0f}%"}
