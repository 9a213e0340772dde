"""Watches the live loop's messages, and says how it is doing."""

import math
from collections import deque
from collections.abc import Mapping, Sequence

from actors.inbox import Inbox
from actors.ring import Ring
from actors.scheduler import DeadlineWatch
from attentiond.devices import Audio, Frame
from attentiond.messages.control import Health
from attentiond.messages.intentions import GazeBehaviour
from attentiond.messages.movements import Fixation, Gaze
from attentiond.messages.percepts import Percept

SILENT_AFTER_S = 1.5
FAULT_SHOWN_S = 10.0
"""A passing fault stays in `health` this long, so that a client which polls sees it."""
WATCHED: dict[type, str] = {
    Frame: "the camera sends no pictures",
    Audio: "the microphone sends no sound",
    Percept: "perception sees nothing",
    Gaze: "the head does not answer",
}


class HealthMonitor:
    def __init__(
        self, inboxes: Mapping[str, Inbox], routes: Mapping[type, Sequence[Inbox | Ring]], hearing: bool
    ) -> None:
        self._inboxes, self._routes = inboxes, routes
        self._deadline = DeadlineWatch()
        self._heard_t = {kind: 0.0 for kind in WATCHED if hearing or kind is not Audio}
        self._audio_serial: int | None = None
        self._audio_gaps = 0
        self._frame_times: deque[float] = deque(maxlen=30)
        self._frames = 0
        self._stopped = False
        self._counted: dict[str, tuple[int, float]] = {}

    def hear(self, message: object, now: float) -> None:
        if type(message) in WATCHED:
            self._heard_t[type(message)] = now
        match message:
            case Frame():
                self._frames += 1
                self._frame_times.append(now)
            case Audio():
                self._audio_gaps += self._audio_serial not in (None, message.serial - 1)
                self._audio_serial = message.serial
            case Fixation():
                self._deadline.decided(now)
            case GazeBehaviour():
                self._stopped = message.stopped

    def health(self, now: float) -> Health:
        silent = [kind for kind, t in self._heard_t.items() if now - t > SILENT_AFTER_S]
        faults = [WATCHED[kind] for kind in silent if not (kind is Percept and Frame in silent)]
        counts = {f"the {name} queue overflowed": inbox.overflows for name, inbox in self._inboxes.items()}
        counts["a decision missed its deadline"] = self._deadline.missed
        sound_gaps = self._audio_gaps + self._dropped(Audio)
        counts["some sound was lost"] = sound_gaps
        for fault, times in counts.items():
            if times > self._counted.get(fault, (0, -math.inf))[0]:
                self._counted[fault] = times, now
        faults += [fault for fault, (_, t) in self._counted.items() if now - t < FAULT_SHOWN_S]
        recent = self._frame_times
        flowing = len(recent) > 1 and recent[-1] > recent[0] and Frame not in silent
        return Health(
            t=now,
            faults=tuple(faults),
            stopped=self._stopped,
            camera_fps=round((len(recent) - 1) / (recent[-1] - recent[0]), 1) if flowing else 0.0,
            frames=self._frames,
            frames_dropped=self._dropped(Frame),
            sound_gaps=sound_gaps,
            overflows=sum(inbox.overflows for inbox in self._inboxes.values()),
            max_decision_gap_s=round(self._deadline.max_gap_s, 3),
            deadlines_missed=self._deadline.missed,
        )

    def _dropped(self, kind: type) -> int:
        return sum(ring.dropped for ring in self._routes.get(kind, ()) if isinstance(ring, Ring))
