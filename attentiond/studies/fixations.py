"""The table of fixations: the robot's or, for an observer, each person's."""

from attentiond.studies.cast import Cast, measured
from attentiond.studies.sheet import Sheet
from attentiond.topics import Fields

COLUMNS = ("person", "target_kind", "target_id", "azimuth_deg", "elevation_deg", "reason")
SHORTEST_S = 0.2
"""A person's gaze that stays for less was on its way somewhere."""


class RobotFixations:
    """From one gaze shift to the next."""

    def __init__(self, sheet: Sheet, cast: Cast) -> None:
        self._sheet, self._cast = sheet, cast
        self._open: tuple[Fields, str] | None = None

    def hear(self, topic: str, fields: Fields) -> None:
        if topic == "fixation" and (self._open is None or fields["mode"] == "saccade"):
            self.end(fields["t"])
            self._open = fields, self._cast.label(fields["kind"], fields["target"])

    def end(self, t: float) -> None:
        if self._open:
            first, label = self._open
            details = _details(first["kind"], first["target"], first) | {"reason": first["reason"]}
            self._sheet.annotate("robot fixates", first["t"], t, label, details)


class PeoplesFixations:
    """For as long as a gaze keeps its direction. Its target is the last one told, which rests on the most frames."""

    def __init__(self, sheet: Sheet, cast: Cast) -> None:
        self._sheet, self._cast = sheet, cast
        self._open: dict[int, Fields] = {}

    def hear(self, topic: str, fields: Fields) -> None:
        if topic == "people":
            now = {person["id"]: person for person in fields["people"] if measured(person, "looking_at")}
            for number, last in self._open.items():
                since_t = now[number]["gaze_since_t"] if number in now else fields["t"]
                if since_t != last["gaze_since_t"]:
                    self._write(last, since_t)
            self._open = now

    def end(self, t: float) -> None:
        for last in self._open.values():
            self._write(last, t)

    def _write(self, person: Fields, end_t: float) -> None:
        number, start_t, target = person["id"], person["gaze_since_t"], person["looking_at"]
        if end_t - start_t >= SHORTEST_S:
            label = self._cast.label(target["kind"], target["id"], target["name"])
            details = _details(target["kind"], target["id"], target) | {"person": number}
            self._sheet.annotate(f"person {number} fixates", start_t, end_t, label, details)


def _details(kind: str, target: int | None, where: Fields) -> Fields:
    return {"target_kind": kind, "target_id": target} | {key: where[key] for key in ("azimuth_deg", "elevation_deg")}
