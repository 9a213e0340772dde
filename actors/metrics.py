"""Deadlines, latencies and drops, in Prometheus's text format."""

from collections import deque
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from actors.scheduler import DEADLINE_S
from attentiond.messages.control import Health, Mishap
from attentiond.messages.movements import Fixation
from attentiond.messages.percepts import Motion, Percept
from attentiond.messages.sounds import Sounds

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
LATENESS_S = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
LATENCY_S = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1.0)
GAPS_S = (0.1, 0.21, 0.25, 0.3, 0.4, DEADLINE_S, 1.0)


class Metrics(Collector):
    def __init__(self) -> None:
        self._health: Health | None = None
        self._registry = registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)

        def histogram(name: str, about: str, buckets_s: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(name, about, labels, "attentiond", unit="seconds", registry=registry, buckets=buckets_s)

        self._lateness = histogram("motor_tick_lateness", "How long after its time a servo tick began", LATENESS_S)
        self.commands: Mapping[str, int] = {}
        """The bus's count of each outcome."""
        self._mishaps = Counter("mishaps", "Passing faults", ["part"], "attentiond", registry=registry)
        self._gaps = histogram("decision_gap", "From one fixation decision to the next", GAPS_S)
        latency = histogram("latency", "From a capture to what was made of it", LATENCY_S, "result")
        self._latencies = {kind: latency.labels(kind.__name__.lower()) for kind in (Motion, Percept, Sounds)}
        self._decided_t: float | None = None
        self._unobserved: deque[tuple[Histogram, float]] = deque(maxlen=1000)
        """They are counted together, at each decision, which costs far less than one at a time."""

    def document(self) -> tuple[bytes, str]:
        """The body of /metrics, and its type. Any thread may ask: what comes from `health` is up to 1 s old."""
        return generate_latest(self._registry), CONTENT_TYPE

    def ticked(self, late_s: float) -> None:
        """Any thread may say so."""
        self._unobserved.append((self._lateness, late_s))

    def hear(self, message: object, now: float) -> None:
        match message:
            case Motion() | Percept() | Sounds():
                self._unobserved.append((self._latencies[type(message)], now - message.t))
            case Fixation():
                if self._decided_t is not None:
                    self._gaps.observe(now - self._decided_t)
                self._decided_t = now
                while self._unobserved:
                    histogram, seconds = self._unobserved.popleft()
                    histogram.observe(seconds)
            case Health():
                self._health = message
            case Mishap():
                self._mishaps.labels(message.part).inc()

    def collect(self) -> Iterator[Metric]:
        if (health := self._health) is None:
            return
        for family, name, about, value in (
            (GaugeMetricFamily, "faults", "How many things are wrong now", len(health.faults)),
            (GaugeMetricFamily, "stopped", "1 between stop and resume", health.stopped),
            (GaugeMetricFamily, "camera_fps", "Frames a second from the camera", health.camera_fps),
            (CounterMetricFamily, "deadlines_missed", "Decisions over 500 ms apart", health.deadlines_missed),
            (CounterMetricFamily, "frames", "Frames from the camera", health.frames),
            (CounterMetricFamily, "frames_dropped", "Frames that vision had no time for", health.frames_dropped),
            (CounterMetricFamily, "sound_gaps", "Breaks in the sound", health.sound_gaps),
            (CounterMetricFamily, "queue_overflows", "Messages that a full queue refused", health.overflows),
            (CounterMetricFamily, "restarts", "Parts that raised and were set going again", health.restarts),
        ):
            yield family(f"attentiond_{name}", about, value=value)
        commands = CounterMetricFamily("attentiond_commands", "Clients' commands", labels=["outcome"])
        for outcome, count in self.commands.items():
            commands.add_metric([outcome], count)
        yield commands
