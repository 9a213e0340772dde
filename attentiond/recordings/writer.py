"""Writes a recording, in small chunks that can each be read without the rest."""

import json
import math
import os
import re
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from mcap.well_known import MessageEncoding, SchemaEncoding
from mcap.writer import Writer
from pydantic_core import to_json

from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.devices import Audio, Frame
from attentiond.errors import AttentiondError
from attentiond.memory.sketch import sketch_of
from attentiond.messages.control import Request
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.messages.percepts import Motion, Percept
from attentiond.recordings import channels, panels
from attentiond.recordings.channels import FORMAT, METADATA, NS_PER_S, Channel
from attentiond.recordings.configs import recorded_sections
from attentiond.recordings.index import SpooledIndex
from attentiond.recordings.orders import order_of
from attentiond.recordings.reader import is_mcap
from attentiond.schemas import TOPIC_TYPES
from attentiond.schemas.shapes import Shape, schema_of
from attentiond.topics import Fields

KINDS: tuple[type[Channel], ...] = (
    channels.Picture,
    channels.SoundBlock,
    channels.CameraView,
    channels.HeadReading,
    channels.BaseReading,
    channels.Order,
    panels.Patches,
    panels.Moving,
    panels.Shares,
    panels.Map,
)


@dataclass(frozen=True, slots=True)
class Plan:
    """Where to record, and what besides the topics, the poses and the commands."""

    path: Path
    pictures: bool = False
    sound: bool = False
    overwrite: bool = False

    def target(self) -> Path:
        """In a folder, the file is named for the time. Raises if it may not be made, and changes nothing."""
        path = self.path.expanduser()
        if path.is_dir():
            path /= time.strftime("%Y-%m-%dT%H%M%S.mcap")
        if not path.parent.is_dir():
            raise AttentiondError(f"cannot record to {path}: there is no folder {path.parent}")
        if path.exists() and not self.overwrite:
            raise AttentiondError(f"{path} exists: give another name or a folder, or add --overwrite")
        if path.exists() and not (is_mcap(path) or (path.is_file() and not path.stat().st_size)):
            raise AttentiondError(f"{path} is not a recording, and so --overwrite leaves it alone")
        return path


class RecordingWriter:
    """`now` is the daemon's time when a message was heard. Used from one thread at a time; raises OSError."""

    def __init__(self, plan: Plan, config: Config) -> None:
        self.path = plan.target()
        self._start_ns = time.time_ns()
        self._memory: WorkingMemory | None = None
        self._pictures, self._mapped_t = plan.pictures, -math.inf
        self._channels: dict[str, int] = {}
        # Described now, since that holds the GIL for longer than the running loop can spare it.
        described: list[tuple[str, str, type[Shape]]] = [(kind.NAME, kind.SCHEMA, kind) for kind in KINDS]
        described += [(topic, f"attentiond.{kind.__name__}", kind) for topic, kind in TOPIC_TYPES.items()]
        self._schemas = {name: (title, to_json(schema_of(kind) | {"title": title})) for name, title, kind in described}
        about = {"format": FORMAT, "version": version("attentiond"), "start_unix_ns": self._start_ns}
        about["config"] = json.dumps(recorded_sections(config))

        real = self.path.resolve()
        mode = 0o600 if plan.pictures or plan.sound else 0o666
        try:
            with ExitStack() as undo:
                if plan.overwrite:
                    real.unlink(missing_ok=True)
                self._file = open(real, "xb", opener=partial(os.open, mode=mode))  # noqa: SIM115
                undo.callback(real.unlink)
                undo.callback(self._file.raw.close)
                self._mcap = Writer(self._file)
                self._mcap.start()
                self._mcap.add_metadata(METADATA, {key: str(value) for key, value in about.items()})
                self.flush()
                self._index = SpooledIndex(self._mcap, real.parent)
                undo.pop_all()
        except OSError as error:
            raise AttentiondError(f"cannot record to {self.path}: {error.strerror}") from error

    def publish(self, topic: str, fields: Fields, now: float) -> None:
        if topic == "health":  # a fault may name a camera, whose address may be its password
            fields = fields | {"faults": [re.sub(r"://\S+", "://***", fault) for fault in fields["faults"]]}
        self._add(topic, fields, now, fields["t"], fields["seq"])

    def hear(self, message: object, now: float) -> None:
        def add(content: Channel, t: float, sequence: int = 0) -> None:
            self._add(content.NAME, content, now, t, sequence)

        match message:
            case Frame(t=t):
                add(channels.Picture.of(message, self._unix_ns(t)), t)
            case Audio(t=t):
                add(channels.SoundBlock.of(message, self._unix_ns(t)), t, message.serial)
            case Gaze(head=pose):
                add(channels.HeadReading.of(pose), pose.t)
            case BaseHistory():
                add(channels.BaseReading.of(message), message.times[-1])
            case WorkingMemory(t=t):
                self._memory = message
                if t - self._mapped_t >= panels.MAP_EVERY_S:
                    self._mapped_t = t
                    add(panels.Map.of(sketch_of(message)), t)
                add(channels.CameraView.of(t, message.view), t)
            case Request():
                add(order_of(message.command, self._memory), now)
            case Percept(t=t, proto_objects=found) if found is not None:
                add(panels.Patches.of(found), t)
            case Motion(t=t, moving=moving) if moving is not None and self._pictures:
                add(panels.Moving.of(moving), t)
            case AttentionalSet():
                add(panels.Shares.of(message), now)

    def flush(self) -> None:
        """What has been added so far will outlive the process."""
        self._mcap.flush()  # type: ignore[no-untyped-call]

    def close(self) -> None:
        """Adds the index, which lets other programs seek."""
        self._mcap.finish()  # type: ignore[no-untyped-call]
        self._file.close()
        self._index.file.close()

    def abandon(self) -> None:
        """Lets go of a file that takes no more."""
        self._file.raw.close()
        self._index.file.raw.close()

    def _unix_ns(self, t: float) -> int:
        """Counted from the start, so that a step of the wall clock cannot disorder the file."""
        return self._start_ns + round(t * NS_PER_S)

    def _add(self, name: str, content: object, now: float, t: float, sequence: int) -> None:
        if name not in self._channels:
            title, schema = self._schemas.get(name, ("", b""))
            schema_id = self._mcap.register_schema(title, SchemaEncoding.JSONSchema, schema) if schema else 0
            self._channels[name] = self._mcap.register_channel(name, MessageEncoding.JSON, schema_id)
        data = to_json(content, inf_nan_mode="null", fallback=lambda number: number.item())
        self._mcap.add_message(self._channels[name], self._unix_ns(now), data, self._unix_ns(t), sequence % 2**32)
