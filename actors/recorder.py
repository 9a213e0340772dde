"""Records a live run. The loop only puts references in a queue, and a thread of the recorder's own does the rest."""

import math
import threading
from collections import deque

import structlog

from actors.health import FAULT_SHOWN_S
from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.devices import Audio, Clock, Frame
from attentiond.messages.control import Request
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.memories import Recollection, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.messages.percepts import Motion, Percept
from attentiond.recordings.writer import Plan, RecordingWriter
from attentiond.topics import Fields

WAKE_EVERY_S = 0.1
"""The thread looks for itself, so that the loop need not wake it."""
FLUSH_EVERY_S = 0.35
"""With a wake and the pictures that may wait, this is what a kill can lose."""
MAX_WAITING = 2048
"""About five seconds of messages."""
MAX_PICTURES, MAX_PICTURE_BYTES = 16, 64 * 2**20
"""That may wait. So on a slow machine pictures are left out, and the rest is not held up by them."""
STALLED_AFTER_S = 1.0
CLOSE_WITHIN_S = 5.0
"""A disk that has hung is left behind."""

log = structlog.get_logger()


class Recorder:
    """`hear`, `publish` and `faults` are for the trio thread, and return at once."""

    def __init__(self, plan: Plan, config: Config, clock: Clock) -> None:
        self._writer, self._clock = RecordingWriter(plan, config), clock
        self.path = self._writer.path
        self.dropped = 0
        wanted = {Gaze: config.head.driver != "none", Frame: plan.pictures, Motion: plan.pictures, Audio: plan.sound}
        self._kinds = {
            WorkingMemory,
            Recollection,
            Percept,
            AttentionalSet,
            BaseHistory,
            Request,
            *filter(wanted.get, wanted),
        }
        self._waiting: deque[tuple[float, object]] = deque()
        self._pictures_put = self._pictures_written = 0
        """Each is counted by one thread."""
        self._left_out = -math.inf, ""
        """When it last happened, and why."""
        self._failure: str | None = None
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    def hear(self, message: object) -> None:
        if type(message) in self._kinds:
            self._put(message)

    def publish(self, topic: str, fields: Fields) -> None:
        self._put((topic, fields))

    def faults(self) -> tuple[str, ...]:
        if self._failure:
            return (self._failure,)
        left_out_t, why = self._left_out
        if self._clock() - left_out_t < FAULT_SHOWN_S:
            return (why,)
        if self._clock() - self._oldest_t() > STALLED_AFTER_S:
            return ("the recording is more than a second behind",)
        return ()

    def close(self) -> None:
        if not self._ending.is_set():
            self._ending.set()
            self._thread.join(CLOSE_WITHIN_S)
            if problem := self._failure or (self._thread.is_alive() and "the recording's end could not be written"):
                log.warning(problem, file=str(self.path))
            else:
                (log.warning if self.dropped else log.info)("recorded", file=str(self.path), left_out=self.dropped)

    def _oldest_t(self) -> float:
        try:
            return self._waiting[0][0]
        except IndexError:
            return math.inf

    def _put(self, message: object) -> None:
        if self._failure:
            return
        now, room = self._clock(), len(self._waiting) < MAX_WAITING
        if room and isinstance(message, Frame):
            pictures = self._pictures_put - self._pictures_written
            room = pictures < min(MAX_PICTURES, MAX_PICTURE_BYTES / message.image.nbytes)
            self._pictures_put += room
        if room:
            self._waiting.append((now, message))
        else:
            self._leave_out("the recorder does not keep up, and leaves messages out")

    def _leave_out(self, fault: str) -> None:
        self.dropped += 1
        self._left_out = self._clock(), fault

    def _work(self) -> None:
        try:
            self._write_until_closed()
            self._writer.close()
        except Exception as error:
            cause = error.strerror if isinstance(error, OSError) else f"it failed with {type(error).__name__}"
            self._failure = f"the recording has stopped: {cause}"
            self._writer.abandon()
            self._waiting.clear()

    def _write_until_closed(self) -> None:
        flushed_t, ending = -math.inf, False
        while not ending:
            ending = self._ending.wait(WAKE_EVERY_S)
            while self._waiting:
                now, message = self._waiting.popleft()
                self._write(message, now)
                self._pictures_written += isinstance(message, Frame)
                if now - flushed_t >= FLUSH_EVERY_S:
                    flushed_t = now
                    self._writer.flush()

    def _write(self, message: object, now: float) -> None:
        try:
            if isinstance(message, tuple):
                self._writer.publish(message[0], message[1], now)
            else:
                self._writer.hear(message, now)
        except OSError:
            raise
        except Exception as error:  # what follows an odd message is what people will want to see
            self._leave_out(f"the recorder failed on a message with {type(error).__name__}, and left it out")
