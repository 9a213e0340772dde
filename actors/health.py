"""Watches the live loop's messages, and says how it is doing."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from actors.inbox import Inbox
from actors.ring import Ring
from actors.scheduler import DeadlineWatch
from attentiond.devices import Audio, Frame
from attentiond.effort import Effort
from attentiond.messages.control import Health, Mishap
from attentiond.messages.movements import Fixation, Gaze
from attentiond.messages.percepts import Percept

FaultSource = Callable[[], Iterable[str]]
"""Says what is wrong now, in words. It is asked on the trio thread, five times a second."""

SILENT_AFTER_S = 1.5
FAULT_SHOWN_S = 10.0
"""A passing fault stays in `health` this long, so that a client which polls sees it."""
CLOCK_STEP_S = 0.5
"""NTP slews a clock by far less between two looks at it."""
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
        self._audio_gaps = self._audio_outages = 0
        self._frame_times: deque[float] = deque(maxlen=30)
        self._frames = self._restarts = 0
        self._shed: tuple[str, ...] = ()
        self._counts: dict[str, int] = {}
        self._passing_t: dict[str, float] = {}
        self._wall_offset_s = time.time() - time.monotonic()

    def hear(self, message: object, now: float) -> None:
        match message:
            case Frame():
                if now - self._heard_t[Frame] > SILENT_AFTER_S:
                    self._frame_times.clear()
                    self._heard_t[Percept] = now  # it has had nothing to see
                self._frames += 1
                self._frame_times.append(message.t)
            case Audio():
                if self._audio_serial not in (None, message.serial - 1):
                    self._audio_gaps += 1
                    self._audio_outages += now - self._heard_t[Audio] > SILENT_AFTER_S
                self._audio_serial = message.serial
            case Fixation():
                self._deadline.decided(now)
            case Effort():
                self._shed = message.shed
            case Mishap():
                self._passing_t[message.words] = now
                self._restarts += message.error is not None
        if type(message) in WATCHED:
            self._heard_t[type(message)] = now

    def health(self, now: float, stopped: bool, reported: Iterable[str]) -> Health:
        silent = [kind for kind, t in self._heard_t.items() if now - t > SILENT_AFTER_S]
        faults = [WATCHED[kind] for kind in silent if not (kind is Percept and Frame in silent)]
        self._passing_t = {fault: t for fault, t in self._passing_t.items() if now - t < FAULT_SHOWN_S}
        self._passing_t |= dict.fromkeys(self._new_faults(), now)
        recent = self._frame_times
        flowing = len(recent) > 1 and recent[-1] > recent[0] and Frame not in silent
        return Health(
            t=now,
            faults=tuple(dict.fromkeys((*faults, *reported, *self._passing_t))),
            stopped=stopped,
            camera_fps=round((len(recent) - 1) / (recent[-1] - recent[0]), 1) if flowing else 0.0,
            frames=self._frames,
            frames_dropped=self._dropped(Frame),
            sound_gaps=self._audio_gaps + self._dropped(Audio),
            overflows=sum(inbox.overflows for inbox in self._inboxes.values()),
            max_decision_gap_s=round(self._deadline.max_gap_s, 3),
            deadlines_missed=self._deadline.missed,
            restarts=self._restarts,
            shed=self._shed,
        )

    def _new_faults(self) -> Iterator[str]:
        counts = {f"the {name} queue overflowed": inbox.overflows for name, inbox in self._inboxes.items()}
        counts["a decision missed its deadline"] = self._deadline.missed
        # An outage was shown while it lasted, and is over when the sound is back.
        counts["some sound was lost"] = self._audio_gaps - self._audio_outages + self._dropped(Audio)
        yield from (fault for fault, times in counts.items() if times > self._counts.get(fault, 0))
        self._counts = counts
        before_s, self._wall_offset_s = self._wall_offset_s, time.time() - time.monotonic()
        if abs(self._wall_offset_s - before_s) > CLOCK_STEP_S:
            yield "the wall clock was stepped: t_unix has jumped, and t has not"

    def _dropped(self, kind: type) -> int:
        return sum(ring.dropped for ring in self._routes.get(kind, ()) if isinstance(ring, Ring))
