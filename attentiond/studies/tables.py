"""A recording's tables, written from topic maps as they go by, so that none is ever held whole."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Protocol

from attentiond.studies import fixations
from attentiond.studies.cast import OBJECT_COLUMNS, PEOPLE_COLUMNS, Cast
from attentiond.studies.looks import CONTACT_COLUMNS, TARGET_COLUMNS, Looks
from attentiond.studies.sheet import TIMED, Row, Sheet
from attentiond.studies.stamp import Stamp
from attentiond.topics import Fields

FORMAT_VERSION = 1
COLUMNS = {
    "fixations": (*TIMED, *fixations.COLUMNS),
    "gaze_targets": (*TIMED, *TARGET_COLUMNS),
    "eye_contact": (*TIMED, *CONTACT_COLUMNS),
    "joint_attention": (*TIMED, "participants", "initiator", "target_kind", "target_id", "cue", "joined_s"),
    "utterances": (*TIMED, "speaker", "addressee", "addressee_id", "referents", "confidence"),
    "people": PEOPLE_COLUMNS,
    "objects": OBJECT_COLUMNS,
}


class _Table(Protocol):
    def hear(self, topic: str, fields: Fields) -> None: ...

    def end(self, t: float) -> None: ...


class Tables:
    def __init__(self, folder: Path, recording: str, stamp: Stamp) -> None:
        mark = {"recording": recording, "format": FORMAT_VERSION, "version": stamp.version, "config": stamp.config_id}
        with ExitStack() as files:
            self._sheets = sheets = {
                name: files.enter_context(closing(Sheet(folder / f"{name}.csv", columns, mark)))
                for name, columns in COLUMNS.items()
            }
            self.close = files.pop_all().close
        self._cast = cast = Cast()
        self._tables: tuple[_Table, ...] = (
            cast,
            Looks(sheets["gaze_targets"], sheets["eye_contact"], cast, stamp.observer),
            (fixations.PeoplesFixations if stamp.observer else fixations.RobotFixations)(sheets["fixations"], cast),
            _Episodes(sheets["joint_attention"], cast),
            _Utterances(sheets["utterances"], cast),
        )

    def hear(self, topic: str, fields: Fields) -> None:
        for table in self._tables:
            table.hear(topic, fields)

    def end(self, duration_s: float) -> list[Row]:
        """Finish what is still going on, and return each person's coverage."""
        for table in self._tables:
            table.end(duration_s)
        people = list(self._cast.people(duration_s))
        for name, rows in (("people", people), ("objects", self._cast.objects())):
            for row in rows:
                self._sheets[name].write(row)
        return people


class _Episodes:
    """Those between people, and those of the robot's exchanges that got as far as an acknowledgement."""

    def __init__(self, sheet: Sheet, cast: Cast) -> None:
        self._sheet, self._cast = sheet, cast
        self._start_t, self._leads = 0.0, False
        self._known: Fields = {}
        self._joined_t: float | None = None

    def hear(self, topic: str, fields: Fields) -> None:
        if topic == "episode":
            names = [f"person {number}" for number in fields["participants"]]
            initiator = fields["initiator"] and f"person {fields['initiator']}"
            self._write(names, initiator, fields["target"], fields)
        elif topic == "joint_attention":
            self._follow(fields)

    def _follow(self, fields: Fields) -> None:
        t, state = fields["t"], fields["state"]
        if state == "WAIT" or (self._joined_t is not None and state != "AJA"):
            self.end(t)
        if state == "WAIT":
            return
        if not self._known:
            self._start_t = t
        self._known |= {key: fields[key] for key in ("state", "partner", "target", "cue") if fields[key] is not None}
        if state in ("SHARE", "VS"):
            self._leads = state == "SHARE"
        elif state == "AJA" and self._joined_t is None:
            self._joined_t = t

    def end(self, t: float) -> None:
        known, joined_t, self._known, self._joined_t = self._known, self._joined_t, {}, None
        if joined_t is not None:
            partner = self._cast.label("person", known.get("partner"))
            target = {"kind": "object", "id": known.get("target"), "name": None}
            times = {"start_t": self._start_t, "joined_t": joined_t, "end_t": t, "cue": known.get("cue")}
            self._write(["robot", partner], "robot" if self._leads else partner, target, times)

    def _write(self, participants: list[str], initiator: str | None, target: Fields, episode: Fields) -> None:
        details = {
            "participants": " + ".join(participants),
            "initiator": initiator,
            "target_kind": target["kind"],
            "target_id": target["id"],
            "cue": episode["cue"],
            "joined_s": float(episode["joined_t"]),
        }
        label = self._cast.label(target["kind"], target["id"], target["name"])
        # Two people can share two things at once, as when one is held up while they look at another.
        tier = self._sheet.free_tier(f"{details['participants']} share", episode["start_t"])
        self._sheet.annotate(tier, episode["start_t"], episode["end_t"], label, details)


class _Utterances:
    def __init__(self, sheet: Sheet, cast: Cast) -> None:
        self._sheet, self._cast = sheet, cast
        self._unfinished: dict[int, Fields] = {}

    def hear(self, topic: str, fields: Fields) -> None:
        if topic == "utterance":
            self._unfinished[fields["id"]] = fields
            if fields["final"]:
                self._write(self._unfinished.pop(fields["id"]))

    def end(self, t: float) -> None:
        for fields in self._unfinished.values():
            self._write(fields)

    def _write(self, fields: Fields) -> None:
        speaker = "somebody" if fields["speaker"] is None else f"person {fields['speaker']}"
        whom = fields["addressee"] if fields["addressee_id"] is None else f"person {fields['addressee_id']}"
        referents = (self._cast.label(each["kind"], each["id"], each["name"]) for each in fields["referents"])
        details = {key: fields[key] for key in ("speaker", "addressee", "addressee_id", "confidence")}
        details["referents"] = " + ".join(referents)
        self._sheet.annotate(f"{speaker} speaks", fields["start_t"], fields["end_t"], f"to {whom}", details)
