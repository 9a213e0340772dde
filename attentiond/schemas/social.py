"""The topics that tell of people, and of the robot's dealings with them."""

from typing import Literal

from attentiond.interaction.tables import Emission, State
from attentiond.messages.conversation import Addressee
from attentiond.messages.directing import Behaviour, Progress
from attentiond.messages.intentions import Situation
from attentiond.messages.memories import Engagement
from attentiond.messages.rhythms import Movement
from attentiond.schemas.shapes import Box, Directed, Message, Shape

Cue = Literal["gaze", "pointing", "showing"]


class Target(Shape):
    kind: Literal["robot", "person", "object", "place"]
    """When nothing matches, a `place` with no name and a confidence of 0, in the likeliest direction along the ray."""
    id: int | None
    """Of a person or an object."""
    name: str | None
    """A client's `label`, or a region's name."""
    confidence: float
    """From 0 to 1."""
    azimuth_deg: float | None
    """From the base. The `robot` has no direction."""
    elevation_deg: float | None
    """Positive up."""


class Person(Directed):
    id: int
    """Kept while the robot looks away."""
    name: str | None
    """A client's `label`."""
    box: Box | None
    """Of the face. Nil while the robot looks elsewhere, and then so is all that is read from the face and body."""
    age_s: float
    """Since the face was last measured."""
    distance_m: float | None
    """From the head's axes. It takes the face for an average adult's."""
    head_yaw_deg: float | None
    """0 when facing the camera; positive toward image right."""
    head_pitch_deg: float | None
    """0 when facing the camera; positive up."""
    head_sigma_deg: float | None
    """The uncertainty of those two."""
    gaze_yaw_deg: float | None
    """Head and eyes together, counted as the head's is."""
    gaze_pitch_deg: float | None
    """Head and eyes together, counted as the head's is."""
    gaze_sigma_deg: float | None
    """The uncertainty of those two."""
    eye_contact: bool | None
    """With the robot's face. Nil when the eyes cannot be read, as on faces under 26 px."""
    looking_at: Target | None
    """What lies along their gaze."""
    pointing_at: Target | None
    """What lies along their arm, while they point."""
    showing: Target | None
    """What they hold up."""
    speaking: bool | None
    """Nil with no microphone, while the robot speaks, and while a voice can be neither placed nor seen."""
    engagement: Engagement
    """How they stand toward the robot."""
    engagement_level: float
    """From 0 to 1: how much they have lately attended to the robot."""


class People(Message):
    """Each frame."""

    people: list[Person]
    """Everybody who is known, in view or not."""


class Presence(Message):
    """When somebody comes, engages or goes."""

    id: int
    """The person's."""
    event: Literal["entered", "engaged", "left"]
    """What has happened."""


class JointAttention(Message):
    """On change."""

    state: State
    """The robot's, in the [state machine](behaviour.md#the-state-machine)."""
    emission: Emission
    """What the robot does with its gaze."""
    partner: int | None
    """A person's id."""
    partner_state: State | None
    """The partner's likeliest state."""
    target: int | None
    """The id of what is shared."""
    cue: Cue | None
    """How the partner picked it out."""
    situation: Situation
    """Who is there."""
    mode: str
    """The robot's [manners](behaviour.md#modes)."""


class Referent(Target):
    cue: Cue
    """How the speaker picked it out."""


class Utterance(Message):
    """While somebody speaks, and a last time when they have ended. See [conversation](behaviour.md#conversation)."""

    id: int
    """The same for one turn's speech, with its pauses."""
    start_t: float
    """When the speech began."""
    end_t: float
    """When it was last heard."""
    speaker: int | None
    """A person's id. Nil for a voice with no face."""
    azimuth_deg: float | None
    """Of the voice."""
    addressee: Addressee
    """Left and right are of the speaker, as the robot sees them."""
    addressee_id: int | None
    """Nil unless it is a known person."""
    referents: list[Referent]
    """Up to three things that were pointed at, shown or looked at meanwhile, likeliest first."""
    confidence: float
    """In the addressee, from 0 to 1."""
    final: bool
    """Whether this is the last message with this id."""


class Turn(Message):
    """On change. See [conversation](behaviour.md#conversation)."""

    state: Literal["theirs", "open", "robot"]
    """Who has the floor. `theirs` includes pauses, and `robot` lasts while `robot_speaking` holds."""
    may_speak: bool
    """True when a turn for the robot or the group has ended, and after 2 s in which nobody spoke."""
    reason: str
    """In words. The wording may change."""
    utterance: int | None
    """The id of the one that holds the floor or, when it is open, of the one that just ended."""
    speaker: int | None
    """Of that utterance."""
    addressee: Addressee | None
    """Of that utterance."""
    next_speaker: int | None
    """The person who is expected to answer."""


class Directing(Message):
    """At each step of a [`direct_attention`](behaviour.md#directing-attention)."""

    event: Progress
    """What has happened."""
    person: int
    """Whose attention is directed."""
    target: int | None
    """The id of what they are to look at, if it has one."""
    attempts: int
    """How many turns of the head toward the target have been begun."""
    behaviour: Behaviour | None
    """What the robot tries."""
    chance: float | None
    """While trying, that the behaviour will work. On success, that they really look there."""


class Synchrony(Message):
    """Five times a second with a partner, and once with every field nil when there no longer is one.

    [Behaviour](behaviour.md#keeping-time-with-a-partner) says when else a field is nil.
    """

    id: int | None
    """The partner or, with none, the person whom the robot looks at."""
    synchrony: float | None
    """The greater of the next two."""
    head_synchrony: float | None
    """From 0, for a head that keeps still or moves with no rhythm, to 1."""
    hand_synchrony: float | None
    """The same, for a raised hand."""
    movement: Movement | None
    """A hand's `wave` is sideways, and its `beat` up and down."""
    rate_hz: float | None
    """Cycles a second."""
    phase_deg: float | None
    """At `t`, from −180 to 180. 0 is the top of the movement, or its right end in the picture."""
