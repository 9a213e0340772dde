"""Judges the robot by where its head truly points, and keeps count of what the daemon says."""

from collections import deque
from collections.abc import Generator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from attentiond.arrays import Array
from attentiond.geometry import Direction
from drivers.sim.world import TICK_S, World

FIXATION_DEG = 5.0
FIXATION_S = 0.3
RESTING_DEG_S = 10.0
MAX_RECORDS = 4096
"""Of messages and of captures. A trial needs far fewer, and an endless scenario must not grow."""


class Target(Protocol):
    """A thing, or a person's face."""

    def center_m(self, t: float) -> Array: ...


class Message(NamedTuple):
    t: float
    topic: str
    fields: Mapping[str, Any]


class Order(NamedTuple):
    """A command, as a client of the bus would send it."""

    fields: Mapping[str, Any]


class Watch:
    """Whether, since the watch began, the head has fixated a target."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.error_deg = 180.0
        self.fixating = False
        """The head has now been on the target for `FIXATION_S` or more."""
        self.first_t: float | None = None
        """When the head arrived for its first fixation."""
        self.ticks: set[int] = set()
        """The ticks of all its fixations, each counted from the head's arrival."""
        self._arrival: int | None = None

    @property
    def fixated(self) -> bool:
        return self.first_t is not None

    def update(self, world: World) -> None:
        tick = round(world.t / TICK_S)
        self.error_deg = world.off_axis_deg(self.target.center_m(world.t))
        if self.error_deg > FIXATION_DEG:
            self._arrival, self.fixating = None, False
            return
        if self._arrival is None:
            self._arrival = tick
        if tick - self._arrival >= round(FIXATION_S / TICK_S):
            self.ticks.update((tick,) if self.fixating else range(self._arrival, tick + 1))
            self.fixating = True
            if self.first_t is None:
                self.first_t = self._arrival * TICK_S


def first_fixation(world: World, targets: Sequence[Target], limit_s: float) -> Generator[None, None, Watch | None]:
    """Wait for the head to fixate one of the targets. It must arrive within the limit, counted from now."""
    watches = [Watch(target) for target in targets]

    def fixated() -> bool:
        for watch in watches:
            watch.update(world)
        return any(watch.fixated for watch in watches)

    yield from world.until(fixated, limit_s + FIXATION_S)
    return next((watch for watch in watches if watch.fixated), None)


def time_to_arrive_s(watch: Watch | None, cue_t: float, limit_s: float) -> float:
    """A head that never arrived counts as the limit."""
    return limit_s if watch is None or watch.first_t is None else watch.first_t - cue_t


class Scorer:
    def __init__(self, world: World) -> None:
        self._world = world
        self._watches: list[Watch] = []
        self.messages: deque[Message] = deque(maxlen=MAX_RECORDS)
        self.capture_times: deque[float] = deque(maxlen=MAX_RECORDS)
        self.unsent: deque[Order] = deque(maxlen=MAX_RECORDS)
        """Commands that the runner has yet to take to the daemon."""
        self.gaze_shifts = 0
        """How often the head has come to rest more than `FIXATION_DEG` from where it last came to rest."""
        self._rest = self._previous = world.head

    def watch(self, target: Target) -> Watch:
        self._watches.append(Watch(target))
        return self._watches[-1]

    def send(self, command: str, **fields: Any) -> None:
        """Play the client. The daemon has the command by the next frame, and its reply is not kept."""
        self.unsent.append(Order({"command": command, **fields}))

    def tick(self) -> None:
        for watch in self._watches:
            watch.update(self._world)
        head = self._world.head
        if head.angle_to(self._previous) < RESTING_DEG_S * TICK_S and head.angle_to(self._rest) > FIXATION_DEG:
            self.gaze_shifts += 1
            self._rest = head
        self._previous = head

    def time_share(self, *watches: Watch, since_t: float = 0.0) -> float:
        """The share of the time until now that was spent fixating any of these."""
        first, last = round(since_t / TICK_S), round(self._world.t / TICK_S)
        return len({tick for watch in watches for tick in watch.ticks if tick > first}) / (last - first)

    def heard(self, topic: str) -> list[Message]:
        return [message for message in self.messages if message.topic == topic]

    def first_aim_t(self, target: Target, within_deg: float, since_t: float, rivals: Sequence[Target]) -> float | None:
        """The time of the first `fixation` message that aims near where the target then is, and no rival is nearer."""
        for t, _, fields in self.heard("fixation"):
            aim = Direction(fields["azimuth_deg"], fields["elevation_deg"])
            error_deg, *others_deg = (aim.angle_to(Direction.of(each.center_m(t))) for each in (target, *rivals))
            if t >= since_t and error_deg <= min([within_deg, *others_deg]):
                return t
        return None

    def max_decision_gap_s(self) -> float:
        """The longest silence from the first `fixation` message until now; with no such message, the whole trial."""
        times = [message.t for message in self.heard("fixation")] or [0.0]
        return max(later - earlier for earlier, later in zip(times, [*times[1:], self._world.t], strict=True))
