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


@dataclass(frozen=True, slots=True)
class Voice:
    """Said while somebody speaks, and through the first silence after that or after a gap."""

    t: float
    start_t: float
    """When the speech began, after its last break."""
    end_t: float
    """When it last sounded."""
    silence_s: float
    """Since then, or since the robot's motors were last loud enough to hide it. 0 until it is sure."""
    listening_t: float
    """Since when nothing has been missed, through a gap or the robot's own voice."""
    drowned: bool
    """Whether the motors have just been so loud that one of the directions may be theirs."""
    azimuths_deg: tuple[float, ...]
    """Of the last quarter of a second, strongest first. They are not smoothed, since speakers change quickly."""
    envelope: tuple[tuple[float, float], ...]
    """Times and levels in dB, since the message before."""
    finality: float
    """From -1 to 1: how much the last words before the silence sounded like an ending."""
    beat_missed_t: float
    """When the next syllable is overdue, by the speaker's own rhythm."""
