"""The commands that clients send, and how they are checked. docs/protocol.md explains them."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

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


class Command(Table):
    """The fields of a command, less its name."""


class Status(Command):
    """How healthy the daemon is."""


class State(Command):
    """The newest message of every topic."""


class LookAt(Command):
    """Hold the gaze on a direction, a position, a person or object by id, or a named thing."""

    azimuth_deg: Azimuth | None = None
    elevation_deg: Elevation | None = None
    position_m: Position | None = None
    id: Integer | None = None
    name: Name | None = None
    hold_s: Seconds = 3.0

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        angle = self.elevation_deg if self.azimuth_deg is None else self.azimuth_deg
        if sum(target is not None for target in (angle, self.position_m, self.id, self.name)) != 1:
            raise ValueError("give one of: azimuth_deg and elevation_deg, position_m, id, or name")
        if self.position_m == (0, 0, 0):
            raise ValueError("position_m is the robot's own")
        return self


class DirectAttention(LookAt):
    """Bring a person's attention to a target, which is given as for `look_at`, and then hold the gaze on it."""

    person: Integer | None = None
    timeout_s: Seconds = 15.0
    hold_s: Seconds = 1.0


class Release(Command):
    """End a `look_at`, a `search` or a `direct_attention`."""


class Search(Command):
    """Look for a thing of some colour, and hold the gaze on it."""

    color: ColorName
    timeout_s: Seconds = 10.0
    hold_s: Seconds = 3.0


class SetWeights(Weights, Command):
    """Change the weights and valences that are given, and leave the others."""

    valences: Valences = Field(default_factory=Valences)


class SetMode(Command):
    """Choose the robot's manners."""

    mode: Mode
    id: Integer | None = None

    @model_validator(mode="after")
    def _id_for_follow(self) -> Self:
        if (self.mode == "follow") != (self.id is not None):
            raise ValueError("the mode 'follow' takes a person's id, and no other mode does")
        return self


class SetLabel(Command):
    """Name a person or an object by id, or whatever is in a box of the newest picture."""

    name: Name
    id: Integer | None = None
    box: PixelBox | None = None

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if (self.id is None) == (self.box is None):
            raise ValueError("give one of: id, or box")
        return self


class RobotSpeaking(Stamped, Command):
    """Say that the robot's own voice sounds for this long, or has stopped. It expires, so no client can deafen it."""

    speaking: StrictBool = True
    hold_s: Annotated[Number, Field(gt=0, le=60)] = 5.0


class ReportHeadPose(Stamped, Command):
    """Where the head that a client moves really points."""

    pan_deg: Azimuth
    tilt_deg: Elevation | None = None


class ReportBasePose(Stamped, Command):
    """How the base stands, in any frame that is fixed to the room."""

    yaw_deg: Odometer
    position_m: Annotated[tuple[Odometer, ...], Field(min_length=2, max_length=3)] | None = None


class PushFrame(Stamped, Command):
    """A JPEG or a PNG, or raw BGR of this width and height."""

    image: Annotated[bytes, Field(strict=True, repr=False)]
    width: Annotated[Integer, Field(gt=0)] | None = None
    height: Annotated[Integer, Field(gt=0)] | None = None


class Reward(Command):
    """Tell a robot that is learning to follow gaze how its newest attempt went."""

    size: Annotated[Literal["large", "small", "none"], AnyCase]
    attempt: Integer | None = None


class Stop(Command):
    """Halt the head until `resume`."""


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
