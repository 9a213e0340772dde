"""What perception's hearing lane says, and what it is told."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SoundSource:
    id: int
    """The same for as long as the source is tracked. A series of its own, apart from people's and things'."""
    azimuth_deg: float | None
    """None with one microphone, or with several of unknown geometry."""
    level_db: float
    """Relative to full scale, less the steady noise."""
    speech: bool
    saliency: float
    """From 0 to 1."""
    heard_t: float
    """A source is kept through a short pause."""


@dataclass(frozen=True, slots=True)
class Onset:
    """A sudden loud sound. It is told again, with the same `t`, as its direction and loudness become clearer."""

    t: float
    azimuth_deg: float | None
    bits: float


@dataclass(frozen=True, slots=True)
class Sounds:
    """Said while there is any, and once more when there is none."""

    t: float
    sources: tuple[SoundSource, ...]
    """Strongest first."""
    onset: Onset | None


@dataclass(frozen=True, slots=True)
class OwnVoice:
    """The robot speaks until this time."""

    until_t: float
