"""Shows a recording on the bus and the dashboard. It has no actors and no devices, and takes no orders."""

from collections import deque
from dataclasses import fields, replace
from typing import NoReturn

import trio

from actors.bus import Bus
from actors.dashboard.feed import Feed, Sight
from actors.dashboard.live import FRAMES_KEPT
from attentiond.commands import COMMANDS, Command, State, Status
from attentiond.errors import AttentiondError
from attentiond.messages.control import Health
from attentiond.recordings.channels import CameraView, Picture
from attentiond.recordings.reader import Entry, Recording

MOVES_MOTORS = "gaze"
"""Clients drive heads and bases by this topic, and cannot tell a recording from a daemon."""
SAME_FRAME_S = 1e-6
_UNTOLD = Health(0.0, (), False, 0.0, 0, 0, 0, 0, 0.0, 0)


class Player:
    def __init__(self, recording: Recording, bus: Bus, feed: Feed, with_gaze: bool = False) -> None:
        self._recording, self._bus, self._feed, self._with_gaze = recording, bus, feed, with_gaze
        self._camera = recording.config().camera
        self._pictures: deque[Entry] = deque(maxlen=FRAMES_KEPT)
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
        elif entry.channel == CameraView.NAME and self._feed.watched:
            # The marks belong on the frame that they came from.
            taken = (each for each in self._pictures if abs(each.t - entry.t) < SAME_FRAME_S)
            image = next((each.content(Picture).image() for each in taken), None)
            if image is not None or not self._pictures:
                self._feed.show(Sight(entry.t, entry.content(CameraView).view(self._camera), image))


def _refuse(command: Command) -> NoReturn:
    raise AttentiondError("this is a replay, which answers only status and state")
