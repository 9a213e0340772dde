"""Shows a recording on the bus and the dashboard. It has no actors and no devices, and takes no orders."""

from collections import deque
from dataclasses import fields, replace
from typing import NoReturn

import trio

from actors.bus import Bus
from actors.dashboard.feed import Feed, Sight
from actors.dashboard.live import FRAMES_KEPT, STALE_TURN_DEG
from attentiond.commands import COMMANDS, Command, State, Status
from attentiond.errors import AttentiondError
from attentiond.memory.sketch import Sketch
from attentiond.messages.control import Health
from attentiond.recordings.channels import CameraView, Picture
from attentiond.recordings.panels import Map, Moving, Patch, Patches, Shares
from attentiond.recordings.reader import Entry, Recording
from attentiond.view import View

MOVES_MOTORS = "gaze"
"""Clients drive heads and bases by this topic, and cannot tell a recording from a daemon."""
SAME_FRAME_S = 1e-6
_UNTOLD = Health(0.0, (), False, 0.0, 0, 0, 0, 0, 0.0, 0)


class Player:
    def __init__(self, recording: Recording, bus: Bus, feed: Feed, with_gaze: bool = False) -> None:
        self._recording, self._bus, self._feed, self._with_gaze = recording, bus, feed, with_gaze
        self._camera = recording.config().camera
        self._pictures: deque[Entry] = deque(maxlen=FRAMES_KEPT)
        self._sketch: Sketch | None = None
        self._moving: Entry | None = None
        self._patches: tuple[Patch, ...] = ()
        self._segmented: View | None = None
        bus.handlers |= {kind: _refuse for kind in COMMANDS.values() if kind not in (State, Status)}

    def health(self) -> Health:
        """As it was recorded."""
        told = self._feed.newest.get("health", {})
        return replace(_UNTOLD, **{field.name: told[field.name] for field in fields(Health) if field.name in told})

    async def play(self, start_t: float = 0.0, speed: float = 1.0) -> None:
        began = None
        for entry in self._recording.entries():
            if entry.now < start_t:
                await trio.lowlevel.checkpoint()
                continue
            began = began or trio.current_time()
            await trio.sleep_until(began + (entry.now - start_t) / speed)
            with self._recording.decoding():
                self._show(entry)
        if began is None and start_t:
            raise AttentiondError(f"the recording ends at {self._recording.duration_s:.1f} s, before --start")

    def _show(self, entry: Entry) -> None:
        if entry.is_topic:
            message = entry.fields()
            self._feed.publish(entry.channel, message)
            if self._with_gaze or entry.channel != MOVES_MOTORS:
                self._bus.publish(entry.channel, message)
        elif entry.channel == Picture.NAME:
            self._pictures.append(entry)
        elif entry.channel == Shares.NAME:
            self._feed.publish("weights", entry.content(Shares).model_dump())
        elif entry.channel == Map.NAME:
            self._sketch = entry.content(Map).sketch()
        elif entry.channel == Moving.NAME:
            self._moving = entry
        elif entry.channel == Patches.NAME:
            self._patches, self._segmented = entry.content(Patches).patches, None
        elif entry.channel == CameraView.NAME and self._feed.watched:
            self._show_frame(entry.t, entry.content(CameraView).view(self._camera))

    def _show_frame(self, t: float, view: View) -> None:
        self._segmented = self._segmented or view
        if view.turn_from(self._segmented) > STALE_TURN_DEG:
            self._patches = ()
        # The marks belong on the frame that they came from, which the recorder may have left out.
        picture = next((each for each in self._pictures if abs(each.t - t) < SAME_FRAME_S), None)
        if picture or not self._pictures:
            image = picture.content(Picture).image() if picture else None
            moving = (
                self._moving.content(Moving).moving() if self._moving and self._moving.t > t - SAME_FRAME_S else None
            )
            self._feed.show(Sight(t, view, image, self._sketch, self._patches, moving))


def _refuse(command: Command) -> NoReturn:
    raise AttentiondError("this is a replay, which answers only status and state")
