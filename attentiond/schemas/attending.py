"""The topics that tell where the robot looks, what it has noticed, and how it is doing."""

from typing import Literal

from attentiond.messages.intentions import Kind, Modality
from attentiond.messages.movements import Mode
from attentiond.schemas.shapes import Box, Directed, Message, Shape


class Fixation(Message, Directed):
    """Each decision: at least five a second, and at once on a surprise or a command."""

    kind: Kind
    """What is looked at."""
    target: int | None
    """The id of a person or an object."""
    mode: Mode
    """`saccade` on the first decision of a shift, then `pursuit` or `hold`."""
    reason: str
    """In words. The wording may change."""


class Gaze(Message, Directed):
    """50 times a second, with a head or without. The direction is the line of sight, which jumps, as eyes do."""

    pan_deg: float
    """Where the head is. With no head, 0."""
    tilt_deg: float
    """Where the head is. With no head, 0."""
    pan_goal_deg: float
    """What the servo is told, within its limits."""
    tilt_goal_deg: float
    """What the servo is told, within its limits."""
    pan_speed_deg_s: float
    """Of the goal."""
    tilt_speed_deg_s: float
    """Of the goal."""
    remainder_azimuth_deg: float
    """The line of sight less the head: for animated eyes, or a base, to take up."""
    remainder_elevation_deg: float
    """The same, upward."""


class Object(Directed):
    id: int
    """The same for as long as it is remembered."""
    name: str | None
    """A client's `label`."""
    box: Box | None
    """Nil out of view."""
    age_s: float
    """Since it was last measured."""
    color: str
    """The name of the nearest colour."""
    saliency: float
    """Under the attentional set in force."""


class Objects(Message):
    """Each frame.

    Up to 48 things are remembered in all, so an id in another topic may be of one that has no pointer just now.
    """

    objects: list[Object]
    """The deictic pointers: at most five."""


class Source(Shape):
    id: int
    """The same while the source is tracked. Unrelated to people's and objects' ids."""
    azimuth_deg: float | None
    """Nil with one microphone, or with several of unknown geometry."""
    level_db: float
    """In dBFS, less the steady noise."""
    speech: bool
    """Whether it is a voice that speaks now."""
    age_s: float
    """Since it was last heard. A source is kept through a pause of 0.8 s."""


class Sound(Message):
    """About ten times a second while there is [any](how-it-works.md#hearing), and once with no sources when it ends."""

    sources: list[Source]
    """Up to three, strongest first."""
    onset_t: float | None
    """When a sudden loud sound began, for 0.6 s after it."""


class Surprise(Message, Directed):
    """When one passes its valence."""

    modality: Modality
    """A `gesture` is motion within reach of a known person. A `voice` is one from out of view."""
    bits: float
    """How unexpected it was."""


class Search(Message):
    """When a `search` begins or ends."""

    color: str
    """As the command gave it."""
    event: Literal["started", "found", "not_found", "cancelled"]
    """What has happened."""
    target: int | None
    """The id of what was found."""


class Health(Message):
    """Each second and on change, live. Counts are from the start."""

    healthy: bool
    """Whether there is no fault."""
    faults: list[str]
    """[What is wrong](service.md#faults), in words."""
    stopped: bool
    """From a `stop` until a `resume`."""
    camera_fps: float
    """Over the last 30 frames. 0 while none come."""
    frames: int
    """That the camera has sent."""
    frames_dropped: int
    """That perception had no time for."""
    sound_gaps: int
    """Breaks in the sound: those of the device, and each block that hearing had no time for."""
    overflows: int
    """Events and commands that found a queue full."""
    max_decision_gap_s: float
    """The longest time between two decisions."""
    deadlines_missed: int
    """Gaps of more than 500 ms."""
    restarts: int
    """How often a part of the daemon has failed, and was set going again."""
    shed: list[str]
    """What perception has cut down on, in order, because the machine cannot keep pace. Empty at full effort."""
