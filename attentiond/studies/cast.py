"""Who and what a recording holds, where they were, and for how much of it each person could be measured."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from attentiond.geometry import Box
from attentiond.studies.sheet import Row
from attentiond.topics import Fields

MEASURES = {"face": "head_yaw_deg", "gaze": "looking_at", "eye_contact": "eye_contact", "speaking": "speaking"}
"""And the field that is nil where each cannot be measured."""
FRESH_S = 0.7
"""A face that was last found longer ago is only remembered."""
PEOPLE_COLUMNS = ("person", "first_s", "last_s", "x_px", "y_px", *(f"{name}_coverage" for name in MEASURES))
OBJECT_COLUMNS = ("object", "color", "name", "first_s", "last_s", "x_px", "y_px")


def measured(person: Fields, key: str) -> object:
    """A field of a person's, or None where it is not a measurement of the present."""
    return person.get(key) if person["box"] and person["age_s"] <= FRESH_S else None


@dataclass(slots=True)
class _Member:
    first_t: float
    last_t: float = 0.0
    color: str | None = None
    name: str | None = None
    frames: int = 0
    pixel: tuple[float, float] | None = None
    """The mean centre of its box."""
    measured_s: Counter[str] = field(default_factory=Counter)

    def seen(self, t: float, fields: Fields) -> None:
        self.last_t, self.color, self.name = t, self.color or fields.get("color"), fields["name"]
        if fields["box"]:
            self.frames += 1
            x, y = Box(*fields["box"]).center
            mean_x, mean_y = self.pixel or (x, y)
            self.pixel = mean_x + (x - mean_x) / self.frames, mean_y + (y - mean_y) / self.frames

    def whereabouts(self) -> Row:
        x, y = map(round, self.pixel) if self.pixel else (None, None)
        return {"first_s": float(self.first_t), "last_s": float(self.last_t), "x_px": x, "y_px": y}


class Cast:
    """Of the objects, only those that a table names are kept: clutter comes and goes without end."""

    def __init__(self) -> None:
        self._people: dict[int, _Member] = {}
        self._objects: dict[int, _Member] = {}
        self._listed: dict[int, Fields] = {}
        self._frame: Fields = {"t": 0.0, "people": ()}

    def hear(self, topic: str, fields: Fields) -> None:
        if topic == "people":
            self.end(fields["t"])
            self._frame = fields
            for person in fields["people"]:
                if person["id"] not in self._people:
                    self._people[person["id"]] = _Member(fields["t"])
                self._people[person["id"]].seen(fields["t"], person)
        elif topic == "objects":
            self._listed = {thing["id"]: thing for thing in fields["objects"]}
            for number in self._listed.keys() & self._objects.keys():
                self._objects[number].seen(fields["t"], self._listed[number])

    def end(self, t: float) -> None:
        """A frame counts for as long as it is shown, which in a phone's video varies."""
        for person in self._frame["people"]:
            names = (name for name, key in MEASURES.items() if measured(person, key) is not None)
            self._people[person["id"]].measured_s.update(dict.fromkeys(names, t - self._frame["t"]))

    def label(self, kind: str, number: int | None, name: str | None = None) -> str:
        """What the tables call a target."""
        if number is None:
            return name or ("elsewhere" if kind == "place" else kind)
        if kind == "object" and number not in self._objects:
            self._objects[number] = _Member(self._frame["t"], self._frame["t"])
            if number in self._listed:
                self._objects[number].seen(self._frame["t"], self._listed[number])
        return f"{kind} {number}"

    def people(self, duration_s: float) -> Iterator[Row]:
        for number, member in sorted(self._people.items()):
            shares = {f"{name}_coverage": round(member.measured_s[name] / (duration_s or 1.0), 3) for name in MEASURES}
            yield {"person": number, **member.whereabouts(), **shares}

    def objects(self) -> Iterator[Row]:
        for number, member in sorted(self._objects.items()):
            yield {"object": number, "color": member.color, "name": member.name, **member.whereabouts()}
