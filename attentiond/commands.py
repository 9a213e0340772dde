"""The commands that clients send, and how they are checked. docs/protocol.md explains them."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, WrapValidator, model_validator

from attentiond.config import Mode, Valences, Weights
from attentiond.errors import AttentiondError, suggest
from attentiond.stamps import Stamped
from attentiond.unpacking import unpack_command
from attentiond.validation import (
    AnyCase,
    Azimuth,
    ColorName,
    Elevation,
    Integer,
    Name,
    Number,
    PixelBox,
    Position,
    Table,
    quote,
    validate,
)

Seconds = Annotated[Number, Field(gt=0, le=3600)]
Odometer = Annotated[Number, Field(ge=-1e9, le=1e9)]
Uncopied = WrapValidator(lambda given, check: given if isinstance(given, memoryview) else check(given))
"""Lets bytes be a view of the message that they came in."""


class Command(Table):
    """The fields of a command, less its name."""


class Status(Command):
    """Replies with the fields of `health`, and `run_id`."""


class State(Command):
    """Replies with `topics`: the newest message of each."""


class LookAt(Command):
    """Hold the gaze on one of: a direction, a position, an id or a name. No surprise interrupts."""

    azimuth_deg: Azimuth | None = None
    """Give either angle, or both."""
    elevation_deg: Elevation | None = None
    """Positive up."""
    position_m: Position | None = None
    """In the base frame."""
    id: Integer | None = None
    """Of a person or an object, which is then followed."""
    name: Name | None = None
    """From a `label`, or of a region."""
    hold_s: Seconds = 3.0
    """How long the gaze stays there."""

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        angle = self.elevation_deg if self.azimuth_deg is None else self.azimuth_deg
        if sum(target is not None for target in (angle, self.position_m, self.id, self.name)) != 1:
            raise ValueError("give one of: azimuth_deg and elevation_deg, position_m, id, or name")
        if self.position_m == (0, 0, 0):
            raise ValueError("position_m is the robot's own")
        return self


class DirectAttention(LookAt):
    """[Bring a person's attention](behaviour.md#directing-attention) to a target, given as for `look_at`."""

    person: Integer | None = None
    """Whose attention. By default the partner's, or else that of whoever attends most to the robot."""
    timeout_s: Seconds = 15.0
    """When to give up."""
    hold_s: Seconds = 1.0
    """How long the gaze then stays on the target."""


class Release(Command):
    """End a `look_at`, a `search` or a `direct_attention`."""


class Search(Command):
    """Look for a thing of some colour, and hold the gaze on it."""

    color: ColorName
    """A [colour](configuration.md#weights)."""
    timeout_s: Seconds = 10.0
    """When to give up."""
    hold_s: Seconds = 3.0
    """How long the gaze stays on what is found."""


class SetWeights(Weights, Command):
    """Change the [weights](configuration.md#weights) and valences that are given.

    The others stay as they are: the defaults here are those of the config.
    """

    valences: Valences = Field(default_factory=Valences)
    """How much a surprise of each kind matters."""


class SetMode(Command):
    """Choose the robot's manners. It also does what `release` does."""

    mode: Mode
    """See [modes](behaviour.md#modes)."""
    id: Integer | None = None
    """The person to `follow`."""

    @model_validator(mode="after")
    def _id_for_follow(self) -> Self:
        if (self.mode == "follow") != (self.id is not None):
            raise ValueError("the mode 'follow' takes a person's id, and no other mode does")
        return self


class SetLabel(Command):
    """Name a person or an object, by `id` or by `box`. Names last for the run; at most 64."""

    name: Name
    """Up to 100 characters."""
    id: Integer | None = None
    """Of the person or the object."""
    box: PixelBox | None = None
    """In the newest picture. One that holds neither becomes a named region."""

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if (self.id is None) == (self.box is None):
            raise ValueError("give one of: id, or box")
        return self


class RobotSpeaking(Stamped, Command):
    """Keep the robot from [hearing its own voice](client.md#a-robot-that-talks).

    It expires, so that no client can deafen the robot.
    """

    speaking: StrictBool = True
    """False when it has stopped."""
    hold_s: Annotated[Number, Field(gt=0, le=60)] = 5.0
    """How long its voice sounds."""


class ReportHeadPose(Stamped, Command):
    """Say where a [head that a client moves](other-robots.md#a-head) really points."""

    pan_deg: Azimuth
    """Positive to the left."""
    tilt_deg: Elevation | None = None
    """Positive up."""


class ReportBasePose(Stamped, Command):
    """Say how the [base](other-robots.md#a-base-that-moves) stands, in any frame that is fixed to the room."""

    yaw_deg: Odometer
    """Positive to the left."""
    position_m: Annotated[tuple[Odometer, ...], Field(min_length=2, max_length=3)] | None = None
    """x and y, and perhaps z."""


class PushFrame(Stamped, Command):
    """[Push a picture](other-robots.md#pushed-frames)."""

    image: Annotated[bytes, Field(strict=True, repr=False), Uncopied]
    """A JPEG, a PNG, or raw BGR."""
    width: Annotated[Integer, Field(gt=0)] | None = None
    """For raw BGR."""
    height: Annotated[Integer, Field(gt=0)] | None = None
    """For raw BGR."""


class Reward(Command):
    """Tell a robot that is [learning to follow gaze](learning.md#on-a-robot) how an attempt went."""

    size: Annotated[Literal["large", "small", "none"], AnyCase]
    """Large for the thing that was meant, small for any other, none for coming back with nothing."""
    attempt: Integer | None = None
    """Its id. By default, the newest."""


class Stop(Command):
    """Brake the head, and keep it still until `resume`."""


class Resume(Command):
    """Let the head move again."""


COMMANDS: dict[str, type[Command]] = {
    "status": Status,
    "state": State,
    "look_at": LookAt,
    "direct_attention": DirectAttention,
    "release": Release,
    "search": Search,
    "set_weights": SetWeights,
    "set_mode": SetMode,
    "label": SetLabel,
    "robot_speaking": RobotSpeaking,
    "head_pose": ReportHeadPose,
    "base_pose": ReportBasePose,
    "frame": PushFrame,
    "reward": Reward,
    "stop": Stop,
    "resume": Resume,
}


def parse_command(payload: bytes | memoryview) -> Command:
    fields = unpack_command(payload)
    if not isinstance(fields, dict) or not isinstance(fields.get("command"), str):
        raise AttentiondError(f"a command must be a map with a name under 'command', not {quote(fields)}")
    name = fields.pop("command").lower()
    if name not in COMMANDS:
        raise AttentiondError(f"unknown command {quote(name)}: {suggest(name[:40], COMMANDS)}")
    return validate(COMMANDS[name], fields, name)
