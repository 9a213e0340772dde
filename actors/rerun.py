"""Runs the actors again on a recording's sensor data, with the offline runner."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from actors.hearing import Hearing
from actors.offline import OfflineRunner
from actors.wiring import WIRING
from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.devices import Frame, Head, HeadPose
from attentiond.errors import AttentiondError
from attentiond.messages.control import Ended, Reply, Request
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Gaze, HeadHistory
from attentiond.recordings.changes import Decision
from attentiond.recordings.channels import BaseReading, HeadReading, Order, Picture, SoundBlock
from attentiond.recordings.orders import command_of
from attentiond.recordings.reader import Entry, Recording
from attentiond.topics import Fields, Topics

DRAIN_S = 0.01
"""For the end of the recording to get through the actors."""


class Survey:
    """What must be known of a recording before it is rerun. It takes one pass through the file."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.config = recording, recording.config()
        self.channels: Counter[str] = Counter()
        self.decisions: list[Decision] = []
        """Those that were made live."""
        self.poses: list[HeadPose] = []
        with recording.decoding():
            for entry in recording.entries():
                self.channels[entry.channel] += 1
                if entry.channel == "fixation":
                    self.decisions.append(Decision.of(entry.fields()))
                elif entry.channel == HeadReading.NAME:
                    pose = entry.content(HeadReading).pose()
                    if not self.poses or pose.t > self.poses[-1].t:
                        self.poses.append(pose)
        self.end_t = recording.duration_s
        if Picture.NAME not in self.channels:
            raise AttentiondError(
                f"{recording.path} holds no pictures, and so cannot be rerun: record with "
                "'attentiond run --record FILE.mcap --record-pictures', and --record-sound for the microphones"
            )


class RecordedHead(Head):
    """Goes where the head went, whatever it is told, since that is where the pictures were taken from."""

    def __init__(self, poses: Sequence[HeadPose]) -> None:
        self._history = HeadHistory(tuple(poses))

    def read(self, t: float) -> HeadPose:
        return replace(self._history.at(t), t=t)

    def write(self, goal: HeadPose) -> None:
        return None


class RecordedHearing(Hearing):
    """The motors that it hears were driven by the live run, whatever the rerun would have them do."""

    speeds_deg_s = 0.0, 0.0

    def step(self, message: object, now: float) -> Iterator[object]:
        heard = replace(message, speeds_deg_s=self.speeds_deg_s) if isinstance(message, Gaze) else message
        return super().step(heard, now)


class Rerun:
    """Each reading arrives when it did live, and none is dropped."""

    def __init__(self, survey: Survey, config: Config, progress: Callable[[float], object] = lambda t: None) -> None:
        self.decisions: list[Decision] = []
        self.utterances: list[Fields] = []
        """The final message of each."""
        self.refusals: list[tuple[float, str]] = []
        """The commands that were not carried out: when, and why."""
        self._survey, self._config = survey, config
        self._topics, self._base = Topics(), BaseHistory()
        self._memory: WorkingMemory | None = None
        self._hearing = hearing = RecordedHearing(config)
        wiring = [replace(stage, actor=lambda _: hearing) if stage.actor is Hearing else stage for stage in WIRING]
        self._runner = OfflineRunner(config, RecordedHead(survey.poses) if survey.poses else None, [self._hear], wiring)
        for entry in survey.recording.entries():
            if entry.now > survey.end_t:  # the file is still being written
                break
            if entry.channel == "gaze" or not entry.is_topic:
                self._runner.run_until(entry.now)
                with survey.recording.decoding():
                    message = self._message_in(entry)
                if message is not None:
                    self._runner.post(message, entry.now)
                progress(entry.now)
        self._runner.post(Ended(survey.end_t), survey.end_t)
        self._runner.run_until(survey.end_t + DRAIN_S)

    def _message_in(self, entry: Entry) -> object:
        old, new = self._survey.config, self._config
        match entry.channel:
            case "gaze":
                gaze = entry.fields()
                self._hearing.speeds_deg_s = float(gaze["pan_speed_deg_s"]), float(gaze["tilt_speed_deg_s"])
            case Picture.NAME:
                t = _captured_t(entry, old.camera.latency_ms, new.camera.latency_ms)
                return Frame(t, entry.content(Picture).image())
            case SoundBlock.NAME if new.microphone.in_use:
                block, placed = entry.content(SoundBlock), len(new.microphone.positions_m)
                if placed not in (0, block.number_of_channels):
                    had = f"the recording has {block.number_of_channels} microphones"
                    raise AttentiondError(f"{had}, but microphone.positions_m places {placed}")
                t = _captured_t(entry, old.microphone.latency_ms, new.microphone.latency_ms)
                return block.audio(t, entry.sequence)
            case BaseReading.NAME:
                self._base = entry.content(BaseReading).added_to(self._base)
                return self._base
            case Order.NAME:
                order = entry.content(Order)
                try:
                    return Request((order.command.encode(),), command_of(order, self._memory))
                except AttentiondError as error:
                    self.refusals.append((entry.now, f"{order.command}: {error}"))
        return None

    def _hear(self, message: object) -> None:
        if isinstance(message, WorkingMemory):
            self._memory = message
        elif isinstance(message, Reply) and message.error:
            self.refusals.append((self._runner.now, f"{message.envelope[0].decode()}: {message.error}"))
        for topic, fields in self._topics.of(message):
            if topic == "fixation" and self._runner.now <= self._survey.end_t:
                self.decisions.append(Decision.of(fields))
            elif topic == "utterance" and fields["final"]:
                self.utterances.append(fields)


def _captured_t(entry: Entry, old_latency_ms: float, new_latency_ms: float) -> float:
    return min(entry.t + (old_latency_ms - new_latency_ms) / 1000, max(entry.now, entry.t))
