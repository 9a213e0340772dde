"""What is known about one person's upper body in one picture. Points are in the robot's base frame."""

from dataclasses import dataclass

Point = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Pointing:
    """The ray of an outstretched arm or forearm."""

    origin_m: Point
    """The shoulder of a straight arm, or the elbow of a bent one."""
    direction: Point
    """A unit vector."""
    across_sigma_deg: float
    """The error out of the plane that holds the camera and the ray, which the picture shows directly."""
    along_sigma_deg: float
    """The error within that plane, toward or away from the camera, which has to be inferred."""
    confidence: float
    """That this is a pointing gesture at all, from 0.5 to 1. Above 0.8, an index finger was seen."""
    camera_m: Point = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Hand:
    center_m: Point
    """Of the palm or the grip. It projects to the right pixel, even where its depth is rough."""
    sigma_m: float
    """The error along the line of sight."""
    raised: bool
    """Held up or out, as when showing something or pointing, and not hanging or resting."""


@dataclass(frozen=True, slots=True)
class Body:
    yaw_deg: float | None
    """Of the shoulders: 0 when they face the camera, and positive toward image right."""
    yaw_sigma_deg: float | None
    hands: tuple[Hand, ...]
    """Those that can be seen."""
    pointing: Pointing | None
    tucked_in: bool = False
    """Whether both arms keep close to the body."""
